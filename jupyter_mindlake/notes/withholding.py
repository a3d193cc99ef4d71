"""Keeping back the wiki's pages that were drawn from what is locked by now."""

import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_mindlake.core.errors import LockedNoteError
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.formats import parse
from jupyter_mindlake.notes.front_matter import split_front_matter
from jupyter_mindlake.notes.glances import Glances, SourceLinks, source_links_in
from jupyter_mindlake.notes.links import Resolver, linked_paths
from jupyter_mindlake.notes.locks import Locks, new_locks
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.page_ledger import PageLedger, Standing

if TYPE_CHECKING:
    from jupyter_mindlake.notes.reader import Reader

_SECONDS_A_LISTING_HOLDS = 2
"""One that is out of date can only make a source seem gone, which withholds its page."""
_WITHHELD = "it was drawn from a note that is now locked or gone, and awaits the user's review"


class Withholding:
    def __init__(self, reader: Reader, state: Path) -> None:
        self._reader = reader
        self._ledger = PageLedger(state)
        self._glances = Glances(reader)
        self._imprints = reader.imprints
        self._by_name, self._listed_until = Resolver(()), 0.0

    def locks_on(self, path: str) -> Locks:
        return self._glances.at(path).locks

    def is_the_wiki(self) -> bool:
        """Whether the folder bears our mark. If so, a file in it needs none of its own."""
        return any(self._glances.at(path).role for path in wiki.OWN_FILES)

    def apply(self, note: Note, typed: Mapping[str, Locks] = {}) -> Note:
        """Raises for a page that is withheld, and takes the lines about it from index and log.

        `typed` has the locks on open documents, which may not be saved yet.
        """
        if not note.wiki_role and note.path in wiki.OWN_FILES and self.is_the_wiki():
            note.wiki_role = wiki.OWN_FILES[note.path]
        if note.wiki_role in ("index", "log"):
            return self._without_withheld_lines(note, typed)
        if links := self._resolved(note.path, note.wiki_role, source_links_in(note)):
            standing = self._ledger.read().get(note.path, Standing())
            note.wiki_role, note.sources = "page", standing.actual(links)
            if self._uncleared(note.sources, standing, typed):
                raise LockedNoteError(note.path, _WITHHELD)
        return note

    def reasons(self, page: str) -> list[str]:
        """The sources on whose account a page is withheld."""
        standing = self._ledger.read().get(page, Standing())
        return self._uncleared(standing.actual(self._sources_of(page)), standing, {})

    def clear(self, page: str, text: str, locks: Mapping[str, Locks]) -> None:
        """Record that a page's text draws on these notes, but on nothing from behind the locks."""
        links = self._resolved(page, "page", source_links_in(parse(page, text.encode())))
        body = split_front_matter(text)[1]
        with self._ledger.changing() as pages:
            standing = pages.setdefault(page, Standing())
            cleared = standing.cleared | {source: list(on) for source, on in locks.items()}
            standing.cleared = {source: on for source, on in cleared.items() if on}
            for link in standing.moved.keys() & locks.keys():  # another note has taken the name
                standing.moved[link] = sorted({link, *standing.moved[link]})
            earlier = {s: imprint for s, imprint in standing.imprints.items() if s not in locks}
            standing.imprints = {
                source: earlier.get(source) or self._imprints.take(source, body)
                for source in standing.actual(links)
                if not wiki.is_page(source)
            }

    def release(self, page: str) -> None:
        """The user has reviewed a withheld page, and the assistant may read it as it now is."""
        text = self._reader.read_for_review(page)[0].text
        self.clear(page, text, {source: self.locks_on(source) for source in self.reasons(page)})

    def forget(self, page: str) -> None:
        """A new page owes nothing to a deleted one of the same name."""
        if page in self._ledger.read():
            with self._ledger.changing() as pages:
                pages.pop(page, None)

    def follow_edit(self, source: str, former_inode: str) -> None:
        """An edit of our own replaces the file, but not the note."""
        known = (i.inode for page in self._ledger.read().values() for i in page.imprints.values())
        if former_inode not in known:
            return
        with self._ledger.changing() as pages:
            for standing in pages.values():
                for path, imprint in standing.imprints.items():
                    if imprint.inode == former_inode:
                        standing.imprints[path] = imprint._replace(inode=self._reader.inode(source))

    def follow(self, moves: Mapping[str, str], overwritten: Collection[str]) -> None:
        """Keep pages tied to their sources, when those are renamed and the links are not.

        A source that was `overwritten` may only have been saved, which its imprint can tell.
        """
        paths = [e.path for e in self._reader.walk(wiki.FOLDER) if wiki.is_page(e.path)]
        with self._ledger.changing() as pages:
            for path in paths:
                standing = pages.setdefault(path, Standing())
                in_doubt = {s for s, i in standing.imprints.items() if i.words and s in overwritten}
                renames = {old: new for old, new in moves.items() if old not in in_doubt}
                standing.cleared |= {
                    renames[s]: on for s, on in standing.cleared.items() if s in renames
                }
                standing.imprints = {renames.get(s, s): i for s, i in standing.imprints.items()}
                for link in self._sources_of(path):
                    if not renames.keys().isdisjoint(actual := standing.actual((link,))):
                        standing.moved[link] = [renames.get(source, source) for source in actual]

    def _sources_of(self, page: str) -> tuple[str, ...]:
        glance = self._glances.at(page)
        return self._resolved(page, glance.role, glance.links)

    def _resolved(self, page: str, role: wiki.Role | None, links: SourceLinks) -> tuple[str, ...]:
        if not (any(links) and (role or self.is_the_wiki())):
            return ()
        if links.names and time.monotonic() > self._listed_until:
            self._by_name = Resolver(entry.path for entry in self._reader.walk())
            self._listed_until = time.monotonic() + _SECONDS_A_LISTING_HOLDS
        named = (self._by_name.resolve(name, page, wiki=True) or name for name in links.names)
        return (*links.paths, *named)

    def _uncleared(
        self, sources: tuple[str, ...], standing: Standing, typed: Mapping[str, Locks]
    ) -> list[str]:
        locked = [
            source
            for source in sources
            if new_locks(
                typed.get(source) or self.locks_on(source), standing.cleared.get(source, ())
            )
        ]
        displaced = self._imprints.displaced(standing.imprints, sources) if sources else []
        return list(dict.fromkeys(locked + displaced))

    def _without_withheld_lines(self, listing: Note, typed: Mapping[str, Locks]) -> Note:
        lines = [(line, linked_paths(line, listing.path)) for line in listing.text.split("\n")]
        linked = {path for _, paths in lines for path in paths}
        ledger, shown = self._ledger.read(), {}
        for path in linked:
            standing = ledger.get(path, Standing())
            is_locked = self.locks_on(path) or typed.get(path)
            sources = standing.actual(self._sources_of(path))
            if not (is_locked or self._uncleared(sources, standing, typed)):
                shown[path] = sources
        if len(shown) < len(linked):  # the lines stay, empty, so that line numbers hold
            kept = (line if all(p in shown for p in paths) else "" for line, paths in lines)
            listing = parse(listing.path, "\n".join(kept).encode())
        listing.sources = tuple({*shown, *(s for sources in shown.values() for s in sources)})
        return listing
