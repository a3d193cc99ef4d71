"""The links between notes."""

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.insights.facts import Link
from jupyter_mindlake.insights.places import place_in, quoted, with_folders
from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, format_of
from jupyter_mindlake.notes.links import Resolver, rewrite_links
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader

_NOT_A_PATH = re.compile(
    r"[A-Za-z][\w+.-]*:\S|//|www\.|[\w.-]+\.(?:com|org|net|edu)\b|.*[{}$<>\\]|[\d\s,.'\"-]*$"
)
_WITH_SPACES = re.compile(r"""\]\(([^()<>"'\s]+ [^()<>"'\n]{1,200})\)""")
_MATHS = re.compile(r"\$\$[^$]+\$\$|\$[^$\n]+\$")


class Mention(NamedTuple):
    place: Place
    target: str
    is_wiki: bool


def mentions_in(note: Note) -> Iterator[Mention]:
    """The links that are meant to lead somewhere in the vault."""
    if format_of(note.path) not in (MARKDOWN, NOTEBOOK):
        return
    for block in note.blocks:
        if block.kind == "prose" and any(mark in block.text for mark in ("](", "[[", "]:", '="')):
            line, seen_to = block.line or 1, 0
            for target, is_wiki in _targets(block.text):
                at = max(block.text.find(target, seen_to), seen_to)
                line, seen_to = line + block.text.count("\n", seen_to, at), at
                yield Mention(place_in(note, block.cell, line), target, is_wiki)


def _targets(text: str) -> list[tuple[str, bool]]:
    found = []

    def keep(target: str, is_wiki: bool) -> str:
        if not _NOT_A_PATH.match(target.strip()):
            found.append((target, is_wiki))
        return target

    rewrite_links(_WITH_SPACES.sub(r"](<\1>)", _MATHS.sub(" ", text)), keep)
    return found


class LinkFollower:
    def __init__(self, reader: Reader, paths: Iterable[str], shut: set[str]) -> None:
        """`paths` are those of the vault, and `shut` those that Mindlake may not look at."""
        self._exists = functools.cache(reader.stamp)
        self._resolver = Resolver([*paths, *shut])
        self._shut = shut

    def follow(self, mention: Mention) -> Link | None:
        """None for a link to something that Mindlake may not look at."""
        source, written = mention.place.path, mention.target
        # Obsidian and site generators leave out the suffix, and count from a root of their own.
        name = written if mention.is_wiki else unquote(written.partition("?")[0])
        target = self._resolver.resolve(written, source, wiki=mention.is_wiki)
        if target is None and format_of(source) is MARKDOWN:
            target = self._resolver.resolve(name.rstrip("/"), source, wiki=True)
        if target in self._shut or (target is None and self._is_out_of_sight(name, source)):
            return None
        return Link(mention.place, quoted(written if mention.is_wiki else unquote(written)), target)

    def _is_out_of_sight(self, name: str, source: str) -> bool:
        """Whether it leads out of the vault, or to what is hidden, locked or not listed."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), name).lstrip("/"))
        if "/." in f"/{beside}" or not self._shut.isdisjoint(with_folders(beside)):
            return True
        return bool(self._exists(beside))
