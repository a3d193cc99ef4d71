"""Telling which files a note's links and code may name, far more quickly than by reading it."""

import json
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from jupyter_mindlake.notes.formats import NOTEBOOK, format_of, may_hold_code
from jupyter_mindlake.notes.notebook import cells_of, load_json, source_of
from jupyter_mindlake.notes.text import decode, tidy

_REST_OF_THE_LINE = rb"(?:[^\n\\]++|\\[^n\n])*+"  # a notebook's lines end in an escape
# A pattern that begins with fixed text is searched for several times as quickly.
_LINKS = [
    re.compile(opening + _REST_OF_THE_LINE)
    for opening in (
        rb"\][(:](?!data:)",
        rb"\[\[",
        rb"=(?:(?<=src=)|(?<=href=))(?!\\?.data:)",
        rb"\\u003[dD](?!\\?.data:)",  # as some JSON writers spell =
    )
]
_JSON_ESCAPES = re.compile(r"\\t|\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*")
_WORD = re.compile(r"\w+")
# A string, a word with a slash in a multi-line string, or a line that imports or is a command.
_MAY_NAME_A_FILE = re.compile(
    r""""[^"\n]*"|'[^'\n]*'|(?<!\S)[\w.-]++/\S+"""
    r"|^[ \t]*+(?:[\w, ]++=[ \t]*)?(?:[!%]|(?:import|from|cd|ls|cat) )(?:.*[(,\\]\n)*.*",
    re.MULTILINE,
)
_LETTERS = re.compile(r"[^\W\d_]+")
# The suffix of a name that is a glob or is computed, as in `*.csv`, `{name}.csv` and `".csv"`.
_OPEN_SUFFIX = re.compile(
    r"""(?:[*?}%$]|\+ ?["']|["'](?=\.))[\w-]{0,80}+(?:\.\w++)*?(\.\w++)(?!\.\w)"""
)


class Hints(NamedTuple):
    """Distinct words, with spaces between them."""

    links: str = ""
    """Those of a file's links, and of whatever follows each on its line."""
    code: str = ""
    """Those of its strings, imports and commands."""


class Clues:
    """Tells from its hints whether a note may refer to any of some paths, in one pass."""

    def __init__(self, paths: Collection[str], new_paths: Iterable[str]) -> None:
        """Only links can come to lead to one of `new_paths`."""
        links, code = set[frozenset[str]](), set[frozenset[str]]()
        for path in (*paths, *new_paths):
            stem = posixpath.splitext(posixpath.basename(path))[0]
            links.update(frozenset(_WORD.findall(_fold(each))) for each in (stem, unquote(stem)))
        for path in paths:
            stem, suffix = posixpath.splitext(_fold(path))
            code.update(frozenset(_LETTERS.findall(each)) for each in stem.split("/"))
            code.add(frozenset([suffix]))
        self._links, self._code = _index_by_rarest_word(links), _index_by_rarest_word(code)

    def match(self, hints: Hints) -> bool:
        has_code_clue = bool(hints.code) and _has_clue(hints.code, self._code)
        return has_code_clue or _has_clue(hints.links, self._links)


def hints_in(path: str, data: bytes) -> Hints:
    links = _links_in(data)
    if b"\0" in data or not links.isascii():  # only the whole file tells its encoding
        links = _links_in(decode(data)[0].replace("\0", "").encode(errors="replace"))
    text = unquote(_JSON_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), links.decode()))
    code = _find_code_words(path, data) if may_hold_code(path) else ()
    return Hints(" ".join(set(_WORD.findall(_fold(text)))), " ".join(code))


def _links_in(data: bytes) -> bytes:
    return b"\n".join(link for pattern in _LINKS for link in pattern.findall(data))


def _find_code_words(path: str, data: bytes) -> set[str]:
    sources = [decode(data)[0]]
    if format_of(path) is NOTEBOOK:
        cells = cells_of(path, load_json(path, sources[0]))
        sources = [source_of(cell) for cell in cells if cell.get("cell_type") == "code"]
    words = set[str]()
    for source in (_fold(tidy(each)) for each in sources):
        is_cell_magic = source.lstrip().startswith("%%")
        named = source if is_cell_magic else "\n".join(_MAY_NAME_A_FILE.findall(source))
        words.update(_LETTERS.findall(named), _OPEN_SUFFIX.findall(source))
        words.update(["-"] if named else [])  # for a path without letters, whose clue is empty
    return words


def _index_by_rarest_word(clues: set[frozenset[str]]) -> dict[str, list[frozenset[str]]]:
    counts = Counter(word for clue in clues for word in clue)
    index: dict[str, list[frozenset[str]]] = {}
    for clue in clues:
        index.setdefault(min(clue, key=counts.__getitem__, default=" "), []).append(clue)
    return index


def _has_clue(hints: str, index: dict[str, list[frozenset[str]]]) -> bool:
    """Whether `hints` holds every word of some clue. A clue without words is in any hints."""
    words = set(hints.split())
    return any(clue <= words for word in (" ", *words) for clue in index.get(word, ()))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
