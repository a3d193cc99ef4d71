"""Telling the source of a page or an answer from another note that has taken its name.

A new inode proves nothing alone, as git and many editors save by replacing the file.
"""

import functools
import re
import zlib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.notes.walk import Stamp

if TYPE_CHECKING:
    from jupyter_mindlake.notes.reader import Reader

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|\d+|[a-z\u00c0-\u1fff]{4,}")
_WORDS_KEPT = 24
_SHARE_THAT_AN_EDIT_KEEPS = 0.75
_SOURCES_REMEMBERED = 256


class Imprint(NamedTuple):
    """Of a source, as it was when a text drew on it."""

    inode: str
    words: str
    """A sample of those that the text shares with it."""


class Imprints:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._words_at = functools.lru_cache(_SOURCES_REMEMBERED)(self._read_words)

    def take(self, source: str, text: str, excerpt: str | None = None) -> Imprint:
        """`excerpt` is the part of the source that the text's writer was shown, if not all."""
        words = self._words_of(source) if excerpt is None else _words_in(excerpt)
        shared = sorted(words & _words_in(text))
        return Imprint(self._reader.inode(source), " ".join(shared[:_WORDS_KEPT]))

    def replaced(self, imprints: Mapping[str, Imprint]) -> set[str]:
        """The paths at which there is another file now, whatever it holds."""
        return {path for path, then in imprints.items() if self._reader.inode(path) != then.inode}

    def displaced(self, imprints: Mapping[str, Imprint], sources: Collection[str]) -> list[str]:
        """The notes of which neither the file nor the words are among these sources now."""
        inodes = set(map(self._reader.inode, sources))
        return [
            path
            for path, imprint in imprints.items()
            if imprint.inode not in inodes
            and not any(self._is_found_in(source, imprint) for source in (path, *sources))
        ]

    def _is_found_in(self, source: str, imprint: Imprint) -> bool:
        words = imprint.words.split()
        found = self._words_of(source).intersection(words)
        return len(found) >= _SHARE_THAT_AN_EDIT_KEEPS * len(words)

    def _words_of(self, source: str) -> frozenset[str]:
        try:
            return self._words_at(source, self._reader.stamp(source))
        except NoteError:
            return frozenset()

    def _read_words(self, source: str, _cache_key: Stamp | None) -> frozenset[str]:
        note = self._reader.read_for_review(source)[0]
        return _words_in("\n".join(block.text for block in note.blocks))


def _words_in(text: str) -> frozenset[str]:
    """As checksums, since the note may be locked later."""
    words = set(_WORD.findall(text.casefold()))
    return frozenset(f"{zlib.crc32(word.encode()):x}" for word in words)
