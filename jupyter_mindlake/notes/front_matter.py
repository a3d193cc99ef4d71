"""The YAML block at the top of a note."""

import datetime
import itertools
import re
from typing import Any

import yaml
from dateutil import parser as date_parser

from jupyter_mindlake.notes.chats import marks_a_chat
from jupyter_mindlake.notes.locks import (
    front_matter_locks,
    front_matter_unlocks,
    is_lock_line,
    mentions_lock,
    misplaced_block_locks,
    normalize_characters,
)
from jupyter_mindlake.notes.misplaced_metadata import (
    CONFLICT_MARKER,
    find_metadata_blocks,
    list_lines_outside_code,
)
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.wiki import role_in

MAX_CHARACTERS = 64_000
"""A longer block is indexed as text. It can still lock the note."""

_OPENING = re.compile(r"\s*---[ \t]*(?:#.*)?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_JUPYTEXT_FORMATS = re.compile(r"^[ \t]+formats: *['\"]?([^'\"\n]+)", re.MULTILINE)
_FURTHER_LINES = r"(?:(?:[ \t]*(?:#.*)?\n)*+(?:[ \t\]]|-(?=\s)).*\n)*"
_PEOPLE_KEYS = ("people", "person", "author", "authors", "attendees", "participants")
_ISO_DATE = re.compile(r"(?<!\d)(\d{4})[-/._年](\d\d?)[-/._月](\d\d?)(?!\d)")
_COMPACT_DATE = re.compile(r"\A(\d{4})(\d\d)(\d\d)")
_MAX_NESTING = 50
_TOO_SHORT_TO_NEST_DEEPLY = 400


def apply_front_matter(note: Note, text: str) -> int:
    """Fill `note` from the front matter of `text`, and return where the body starts."""
    opening = _OPENING.match(text)
    if not opening:
        return 0
    closing = _CLOSING.search(text, opening.end())
    block = text[opening.end() : closing.start() if closing else None]
    note.locked |= front_matter_locks(block) or marks_a_chat(block)
    note.wiki_role = role_in(block)
    if not closing:
        return 0
    if "jupytext:" in block:
        formats = _JUPYTEXT_FORMATS.search(block)
        note.paired_formats = formats[1] if formats else "ipynb"
    fields = fields_in(block)
    if isinstance(title := fields.get("title"), str):
        note.title = title
    for tag in _values(fields, "tags", "tag"):
        # Obsidian separates tags with spaces too, when each has its mark.
        note.tags.update(name.strip().casefold() for name in tag.split("#") if name.strip())
    note.people.update(name.strip("@[] ").casefold() for name in _values(fields, *_PEOPLE_KEYS))
    written = (fields.get(key) for key in ("date", "created"))
    note.date = next((parse_date(day) for day in written if day and isinstance(day, str)), None)
    return closing.end()


def apply_misplaced_marks(note: Note, text: str, body_start: int = 0) -> None:
    """Apply the marks after `body_start` that restrict access: a lock, a chat's, a wiki page's."""
    if not (mentions_lock(text) or "mindlake:" in text):
        return
    lines = list_lines_outside_code(normalize_characters(text[body_start:]))
    blocks = "".join(find_metadata_blocks(lines))
    note.locked |= misplaced_block_locks(blocks) or marks_a_chat(blocks)
    note.wiki_role = note.wiki_role or role_in(blocks)
    # `locked: false` in front matter overrides a stray line, but not a conflict or a second block.
    if blocks or CONFLICT_MARKER.search(text) or not front_matter_unlocks(text[:body_start]):
        note.locked |= any(map(is_lock_line, lines))


def collect_metadata(text: str) -> str:
    """The front matter of `text`, followed by every misplaced block."""
    block, body = split_front_matter(text)
    return block + "".join(find_metadata_blocks(list_lines_outside_code(body)))


def split_front_matter(text: str) -> tuple[str, str]:
    """The block between the rules, and the body. A block that is never closed takes all."""
    opening = _OPENING.match(text)
    if not opening:
        return "", text
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        return text[opening.end() :], ""
    return text[opening.end() : closing.start()], text[closing.end() :]


def field_span(block: str, key: str) -> tuple[int, int]:
    """The lines of a field, even if the block is not valid. For a missing field, the end."""
    found = re.search(rf"""(?im)^["']?{key}["']?[ \t]*:.*\n{_FURTHER_LINES}""", block)
    return found.span() if found else (len(block), len(block))


def parse_date(written: str) -> datetime.date | None:
    """A date in any usual spelling. One that could be read two ways, like 01/02/2024, is None."""
    if day := iso_date_in(_COMPACT_DATE.sub(r"\1-\2-\3 ", written)):
        return day
    try:
        readings = {
            date_parser.parse(written[:80], default=default, dayfirst=first, ignoretz=True).date()
            # Two defaults show up a missing year.
            for first, default in (
                (True, datetime.datetime.min),
                (False, datetime.datetime(2, 1, 1)),
            )
        }
    except ValueError, OverflowError:
        return None
    return readings.pop() if len(readings) == 1 else None


def iso_date_in(text: str) -> datetime.date | None:
    try:
        return datetime.date(*map(int, m.groups())) if (m := _ISO_DATE.search(text)) else None
    except ValueError:
        return None


def fields_in(block: str) -> dict[str, Any]:
    """By lower-case key. Empty if the block is not valid."""
    try:
        if len(block) > MAX_CHARACTERS or _is_nested_too_deeply(block):
            return {}
        # The base loader leaves every value a string, so `no` and `2024-13-01` are harmless.
        fields = yaml.load(block, yaml.CBaseLoader)
    except yaml.YAMLError, RecursionError:
        return {}
    return {key.casefold(): value for key, value in fields.items()} if type(fields) is dict else {}


def _is_nested_too_deeply(block: str) -> bool:
    """The loader recurses in C, where running out of stack ends the process."""
    if len(block) <= _TOO_SHORT_TO_NEST_DEEPLY:
        return False
    steps = (
        isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        for event in yaml.parse(block, yaml.CBaseLoader)
    )
    return any(depth > _MAX_NESTING for depth in itertools.accumulate(steps))


def _values(fields: dict[str, Any], *keys: str) -> list[str]:
    """The strings under these keys, written as a list or with commas."""
    found: list[Any] = [fields.get(key) for key in keys]
    for _ in range(3):  # an unquoted [[wikilink]] in a list is a list three deep
        items = (item for v in found for item in (v if isinstance(v, list) else [v]))
        found = list(itertools.islice(items, 1000))
    names = (name.strip() for value in found if isinstance(value, str) for name in value.split(","))
    return [name for name in names if name]
