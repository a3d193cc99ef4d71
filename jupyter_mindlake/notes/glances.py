"""The little that withholding needs to know of a file, kept until the file changes."""

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.notes import pairs, wiki
from jupyter_mindlake.notes.formats import LOCKABLE, format_of
from jupyter_mindlake.notes.front_matter import collect_metadata, field_span
from jupyter_mindlake.notes.links import linked_paths
from jupyter_mindlake.notes.locks import SHUT, Locks, locks_in
from jupyter_mindlake.notes.markdown import WIKILINK
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.walk import Stamp

if TYPE_CHECKING:
    from jupyter_mindlake.notes.reader import Reader


class SourceLinks(NamedTuple):
    """From a page to its sources."""

    paths: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """The targets of wikilinks, which is how Obsidian writes a link in a property."""


class Glance(NamedTuple):
    locks: Locks
    role: wiki.Role | None = None
    links: SourceLinks = SourceLinks()
    partners: tuple[str, ...] = ()
    stamps: Mapping[str, Stamp | None] = {}
    """Of every file that could change the above."""


def source_links_in(page: Note) -> SourceLinks:
    """Found by pattern, so that a slip in the YAML does not release the page."""
    if not (page.wiki_role == "page" or wiki.is_page(page.path)):
        return SourceLinks()
    block = collect_metadata(page.text)
    start, end = field_span(block, "sources")
    # Without our mark, only what is listed as a source counts as one.
    paths = linked_paths(block if page.wiki_role else block[start:end], page.path)
    return SourceLinks(tuple(paths), tuple(WIKILINK.findall(block[start:end])))


class Glances:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._known: dict[str, Glance] = {}

    def at(self, path: str) -> Glance:
        reader = self._reader
        with contextlib.suppress(NoteError):
            path = reader.boundary.resolve(path)
            if format_of(path) not in LOCKABLE:
                return Glance(() if reader.stamp(path) else SHUT)
            known = self._known.get(path)
            if known and all(reader.stamp(p) == stamp for p, stamp in known.stamps.items()):
                for partner in known.partners:
                    reader.boundary.resolve(partner)
                return known
            deciding = (path, *pairs.namesakes(path), *pairs.config_files(path))
            stamps = {each: reader.stamp(each) for each in deciding}
            note = reader.read_for_review(path)[0]
            stamps = {each: reader.stamp(each) for each in note.partners} | stamps
            self._known[path] = Glance(
                locks_in(note), note.wiki_role, source_links_in(note), note.partners, stamps
            )
            return self._known[path]
        return Glance(SHUT)
