"""The marks inside a file that keep it from every index and model.

They are matched loosely: letter case does not matter, and only a clear "no" leaves a mark open.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

from jupyter_mindlake.notes.misplaced_metadata import CONFLICT_MARKER
from jupyter_mindlake.notes.note import Note

Locks = tuple[str, ...]
"""The marks of a note's locked cells, or SHUT."""

SHUT: Locks = ("all",)
"""A note that is locked, or that is gone and so may have been moved somewhere locked."""

_CLEARLY_OPEN = {"false", "no", "off", "0"}
_ZERO_WIDTH = re.compile("[\u200b-\u200f\u2060\ufeff]")
_KEY = r"""["'“‘]?(?:mindlake[._])?locked["'”’]?[ \t]*+"""
_LOCK_KEY = re.compile(
    rf"""(?:^[ \t]*+(?:-[ \t]++)?|[{{,][ \t]*+){_KEY}[:=][ \t]*+["']?([^\s,}}"']*)"""
    # Without the colon, and as the value of our own key.
    r"|^(?:mindlake:[ \t]*+)?locked(?:[ \t]++(\w++))?[ \t]*+$",
    re.IGNORECASE | re.MULTILINE,
)
# Outside front matter the value must be one word, since a sentence can start with "Locked:".
_BLOCK_LOCK_KEY = re.compile(
    rf"""(?:^|[{{,])[ \t]*+{_KEY}[:=][ \t]*+["']?([^\s,}}"']*+)["']?[ \t]*+(?:[,}}#]|$)""",
    re.IGNORECASE | re.MULTILINE,
)
# A line that holds only the lock, possibly in a comment or between delimiters. An indented line
# is a code block, and `= True` is Python.
_LOCK_LINE = re.compile(
    rf""" {{0,3}}(?:(?:<!--|%%|[-+]{{3}}|\{{)[ \t]*+)?{_KEY}"""
    r"""(?:::?[ \t]*+["'“‘]?(?:true|yes|on|1)["'”’]?|=[ \t]*+(?-i:true))"""
    r"[ \t]*+(?:-->|%%|[-+]{3}|\}|#.*)?[ \t]*+",
    re.IGNORECASE,
)
# Cell tags as jupytext, MyST, R Markdown and Quarto write them in a text file: on the line that
# opens the cell, or as an option whose list may run on over the next lines.
_CELL_OPENING = re.compile(
    r"^[ \t]*+(?:(?:\#|--)[ ]?(?:%%|\+)|```|~~~|<!--[ ]?\#|\+\+\+)(?>.*?\btags\"?[ ]*+[:=])(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_TAGS_OPTION = re.compile(
    r"^[ \t]*+(?:(?::|\#\|[ ]*+)tags:[ ]*+(.+)"
    r"|(?:\#\|[ ]*+)?tags:([ ]*+\[.*|(?:[ ]*+\n[ \t#|]*+-[ ].*)++))",
    re.IGNORECASE | re.MULTILINE,
)
_LOCKED_TAG = re.compile(r"(?<![\w-])locked(?![\w-])", re.IGNORECASE)
# As a JSON key or tag, or as a line of a cell's source.
_JSON_LOCK = re.compile(
    r"""(?:["']|\\n)(?:#[ ]?)?(?:mindlake[._])?locked"""
    r"""(?:["']|(?=[ ]?:)|\Z)(?!\s*+:\s*+["']?(?:false|no|off|0)\b)""",
    re.IGNORECASE,
)


def mentions_lock(text: str) -> bool:
    return "locked" in text.lower()


def normalize_characters(text: str) -> str:
    """Undo what hides a lock from a pattern but not from a person, such as a no-break space."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _ZERO_WIDTH.sub("", text))


def front_matter_locks(block: str) -> bool:
    return any(map(_is_lock_value, _list_lock_values(block)))


def front_matter_unlocks(block: str) -> bool:
    """Whether `block` says `locked: false`, as opposed to saying nothing."""
    return not all(map(_is_lock_value, _list_lock_values(block)))


def misplaced_block_locks(block: str) -> bool:
    return any(map(_is_lock_value, _BLOCK_LOCK_KEY.findall(block)))


def is_lock_line(line: str) -> bool:
    return bool(_LOCK_LINE.fullmatch(line))


def has_locked_text_cell(text: str) -> bool:
    if not mentions_lock(text):
        return False
    # A marker would end a list of tags early.
    text = "\n".join(line for line in text.split("\n") if not CONFLICT_MARKER.match(line))
    tag_lists = _CELL_OPENING.findall(text) + ["".join(o) for o in _TAGS_OPTION.findall(text)]
    return any(map(_LOCKED_TAG.search, tag_lists))


def broken_notebook_is_locked(text: str) -> bool:
    """For a notebook that is no longer JSON, as after a merge conflict."""
    return bool(_JSON_LOCK.search(text))


def notebook_is_locked(metadata: object) -> bool:
    for ours in _entries(metadata, "mindlake"):
        marks = _entries(ours, "locked") if isinstance(ours, dict) else [ours]
        if any(map(_is_lock_value, marks)):
            return True
    return False


def has_misplaced_notebook_lock(text: str, cells: list[dict[str, Any]]) -> bool:
    """Whether the valid notebook JSON `text` has a lock under the wrong key or a duplicate key.

    A nested `locked` counts only under `mindlake`: nbgrader and widgets have one of their own.
    """
    if not mentions_lock(text):
        return False
    is_locked = False

    def inspect_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal is_locked
        mapping = dict(pairs)
        for key, value in pairs:
            if value is not mapping[key] or key.casefold().startswith("mindlake"):
                is_locked |= broken_notebook_is_locked(json.dumps({key: value}))
        return mapping

    document = json.loads(text, strict=False, object_pairs_hook=inspect_object)
    return is_locked or any(map(cell_is_locked, [document, document.get("metadata"), *cells]))


def cell_is_locked(metadata: object) -> bool:
    tag_lists = _entries(metadata, "tags") + _entries(metadata, "tag")
    has_tag = any(_LOCKED_TAG.search(str(tags)) for tags in tag_lists)
    return has_tag or any(map(_is_lock_value, _entries(metadata, "locked")))


def cell_mark(cell_id: str | None, source: str) -> str:
    """Tells a cell from the others, whether or not it is locked, and gives none of it away."""
    return hashlib.sha256((cell_id or source).encode()).hexdigest()[:16]


def locks_in(note: Note) -> Locks:
    return tuple(cell.id or "" for cell in note.cells if cell.locked)


def new_locks(now: Locks, before: Sequence[str]) -> list[str]:
    return list(Counter(now) - Counter(before))


def _list_lock_values(block: str) -> list[str]:
    return ["".join(groups) for groups in _LOCK_KEY.findall(normalize_characters(block))]


def _is_lock_value(value: object) -> bool:
    return str(value).casefold() not in _CLEARLY_OPEN


def _entries(mapping: object, name: str) -> list[Any]:
    if not isinstance(mapping, dict):
        return []
    return [value for key, value in mapping.items() if key.casefold() == name]
