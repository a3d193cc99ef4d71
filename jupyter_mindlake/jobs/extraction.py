"""Filling a row of a table from a note. The model finds each value, and we check it."""

import contextlib
import json
import math
import re
from collections.abc import Callable
from typing import Any

from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.insights.places import place_in
from jupyter_mindlake.jobs.columns import Column, Extracted
from jupyter_mindlake.jobs.completion import Complete
from jupyter_mindlake.jobs.slices import slices, text_of
from jupyter_mindlake.notes.note import Block, Note

_NUMBER = re.compile(r"(?<![\w.])(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e-?\d+)?)( ?%)?")
_WORD = re.compile(r"\w+")
_TOKENS_FOR_A_COLUMN = 150
_LEAST_WORDS_IN_A_QUOTE = 2


async def extract(
    note: Note, question: str, columns: list[Column], complete: Complete
) -> Extracted:
    """A long note is read a slice at a time, until every value is found."""
    found = Extracted(note.path, {}, {})
    for piece in slices(text_of(note), complete.room):
        if not (wanted := [column for column in columns if column.name not in found.values]):
            break
        reply = await complete.ask(
            _instruction(question, wanted),
            piece,
            max_tokens=_TOKENS_FOR_A_COLUMN * len(wanted) if complete.is_small else None,
            schema=_object({column.name: _schema(column) for column in wanted}),
        )
        claims = _claims(reply)
        for column in wanted:
            claim = claims.get(column.name)
            claim = claim if isinstance(claim, dict) else {"value": claim}
            value = _typed(column, claim.get("value"))
            if value is not None and (place := _source(note, column, value, claim.get("quote"))):
                found.values[column.name], found.sources[column.name] = value, place
    return found


def _instruction(question: str, columns: list[Column]) -> str:
    fields = "\n".join(
        f"- {c.name} ({' or '.join(c.choices) or c.type}) {c.description}".rstrip() for c in columns
    )
    return (
        f"{question}\n\nFind these in the text:\n{fields}\n\nReply with one JSON object that has "
        'each of those names as a key. Under each, give {"quote": the few words of the text that '
        'state it, copied exactly, "value": the value}, or null if the text does not state it.'
    )


def _schema(column: Column) -> dict[str, Any]:
    value = {"enum": column.choices} if column.choices else {"type": column.type}
    quoted = _object({"quote": {"type": "string", "maxLength": 200}, "value": value})
    return {"anyOf": [quoted, {"type": "null"}]}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    fixed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **fixed}


def _claims(reply: str) -> dict[str, Any]:
    """Models put fences and remarks around their JSON."""
    with contextlib.suppress(ValueError, RecursionError):
        return dict(json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0])
    return {}


def _typed(column: Column, value: object) -> str | float | None:
    """None unless it is of the column's type."""
    if column.type == "boolean":
        return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).lower())
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        return None
    written = str(value).strip()
    if column.choices:
        return next((c for c in column.choices if c.casefold() == written.casefold()), None)
    if column.type == "string":
        return written or None
    if not (found := _NUMBER.fullmatch(written)):
        return None
    number = float(found[1].replace(",", ""))
    if column.type == "number":
        return number if math.isfinite(number) else None
    return int(number) if number.is_integer() and abs(number) < 2**53 else None


def _source(note: Note, column: Column, value: str | float, quote: object) -> Place | None:
    """Where the note bears a value out. A number must stand there, and anything else its quote."""
    quoted = _words(quote) if isinstance(quote, str) else ""
    opening = quoted.split()[:_LEAST_WORDS_IN_A_QUOTE]
    is_telling = len(opening) == _LEAST_WORDS_IN_A_QUOTE
    cited = [block for block in note.blocks if is_telling and quoted in _words(mask(block.text))]
    if column.type in ("integer", "number"):
        places = _lines(note, cited or note.blocks, lambda line: _states(line, float(value)))
        # Without a quote, a number that is all over the note proves nothing.
        return places[0] if places and (cited or len(places) == 1) else None
    if cited:
        places = _lines(note, cited, lambda line: _words(" ".join(opening)) in _words(line))
        return places[0] if places else _place(note, cited[0], 0)
    words = _words(str(value)) if column.type == "string" and not column.choices else ""
    places = _lines(note, note.blocks, lambda line: words in _words(line)) if words.strip() else []
    return places[0] if places else None


def _lines(note: Note, blocks: list[Block], holds: Callable[[str], bool]) -> list[Place]:
    return [
        _place(note, block, offset)
        for block in blocks
        for offset, line in enumerate(block.text.split("\n"))
        if holds(line)
    ]


def _place(note: Note, block: Block, offset: int) -> Place:
    if block.page:
        return Place(note.path, page=block.page)
    return place_in(note, block.cell, block.line and block.line + offset)


def _states(line: str, value: float) -> bool:
    """Whether a line holds this number, or the same as a percentage."""
    return any(
        math.isclose(float(number.replace(",", "")), value * scale)
        for number, percent in _NUMBER.findall(line)
        for scale in ((1, 100) if percent else (1,))
    )


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
