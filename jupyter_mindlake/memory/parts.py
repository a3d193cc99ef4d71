"""What has changed in a note's cells or sections since it was last looked at."""

import itertools
import uuid
import zlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from jupyter_mindlake.core.masking import cut, mask
from jupyter_mindlake.memory.pieces import Piece
from jupyter_mindlake.notes.locks import cell_mark
from jupyter_mindlake.notes.text import shortened

_WHOLE_CHARACTERS = 1000
"""A part up to this long is captured whole. Of a longer one, only the lines that changed."""
_SOURCE_CHARACTERS = 20_000
_OUTPUT_CHARACTERS = 4000
_EARLIER_OUTPUT_CHARACTERS = 600

Verb = Literal["added", "edited", "ran", "removed"]


@dataclass(frozen=True)
class Part:
    """The little that is kept of a piece, to tell later how it has changed."""

    key: str
    """Stays with it through edits and moves."""
    name: str
    cell: int | None
    lines: list[int]
    """A checksum of each."""
    output_sum: int
    output: str
    """The last that it had, shortened. The next run overwrites it in the notebook."""


@dataclass(frozen=True)
class Change:
    part: str
    verb: Verb
    cell: int | None
    line: int | None
    heading: str
    source: str
    output: str = ""
    """Empty unless it is new."""
    earlier_output: str = ""

    @property
    def is_of_one_source(self) -> bool:
        """False if its earlier output came from other code than its source."""
        return self.verb == "ran" or not self.earlier_output


def checksums(text: str) -> list[int]:
    """One for each line, and 0 for a blank one."""
    return [zlib.crc32(line.strip().encode()) for line in text.rstrip().split("\n")]


def compare(
    old: list[Part], pieces: list[Piece], *, after_a_lock: bool = False
) -> tuple[list[Part], list[Change]]:
    """The parts as they are now, and what changed. After a lock, no match is guessed."""
    fresh = [_part(piece) for piece in pieces]
    origins = _align(old, fresh, after_a_lock)
    parts, changes = list[Part](), list[Change]()
    for index, (piece, part) in enumerate(zip(pieces, fresh, strict=True)):
        if origin := origins.get(index):
            is_doubtful = after_a_lock or not (piece.output or piece.name)
            if is_doubtful and origin.lines != part.lines:
                origin = replace(origin, output="")  # it may be that of lines which get locked
            kept = part if piece.output else origin  # clearing an output loses nothing
            part = replace(part, key=origin.key, output_sum=kept.output_sum, output=kept.output)
        parts.append(part)
        changes += _change(origin, part, piece)
    keys = {part.key for part in parts}
    changes += [
        Change(p.key, "removed", p.cell, None, p.name if p.cell is None else "", "", "", p.output)
        for p in old
        if p.key not in keys and not after_a_lock
    ]
    return parts, changes


def are_one_note(old: list[Part], pieces: list[Piece]) -> bool:
    """Whether a note could be a later version of another, and not one that took its place."""
    ids = {piece.name for piece in pieces if piece.cell is not None and piece.name}
    then = {line for part in old for line in part.lines if line}
    shared = then.intersection(line for piece in pieces for line in checksums(piece.source))
    return any(part.name in ids for part in old) or 3 * len(shared) >= len(then)


def _part(piece: Piece) -> Part:
    key = cell_mark(piece.name, "") if piece.name else uuid.uuid4().hex[:16]
    output = mask(shortened(piece.output, _EARLIER_OUTPUT_CHARACTERS))
    name = mask(piece.name) if piece.cell is None else piece.name
    summed = zlib.crc32(piece.output.encode())
    return Part(key, name, piece.cell, checksums(piece.source), summed, output)


def _align(old: list[Part], new: list[Part], after_a_lock: bool) -> dict[int, Part]:
    """For the index of each new part, the old part that it continues."""
    likenesses: list[Callable[[Part], Hashable]] = [
        lambda part: (part.name, *part.lines, part.output_sum),
        lambda part: part.name or None,
        lambda part: tuple(part.lines),
        lambda part: None if _has_id(part) else part.lines[0] or None,
        lambda part: None if _has_id(part) else part.lines[-1] or None,
        lambda part: None if part.name else (part.cell,),
    ]
    origins: dict[int, Part] = {}
    for likeness in likenesses[: 2 if after_a_lock else None]:
        free: dict[Hashable, list[Part]] = {}
        for part in reversed(old):
            free.setdefault(likeness(part), []).append(part)
        free.pop(None, None)
        for index, part in enumerate(new):
            if index not in origins and (alike := free.get(likeness(part))):
                origins[index] = alike.pop()
        taken = set(map(id, origins.values()))
        old = [part for part in old if id(part) not in taken]
    return origins


def _has_id(part: Part) -> bool:
    return part.cell is not None and bool(part.name)


def _change(origin: Part | None, part: Part, piece: Piece) -> Iterator[Change]:
    edited = not origin or origin.lines != part.lines
    ran = bool(piece.output) and (not origin or origin.output_sum != part.output_sum)
    if edited or ran:
        known = set(origin.lines) if origin else set()
        source, skipped = _changed_lines(piece.source, [n not in known for n in part.lines])
        yield Change(
            part.key,
            "added" if not origin else "edited" if edited else "ran",
            piece.cell,
            piece.line and piece.line + skipped,
            mask(piece.heading),
            mask(source),
            mask(shortened(piece.output, _OUTPUT_CHARACTERS)) if ran else "",
            origin.output if origin and ran else "",
        )


def _changed_lines(source: str, is_new: list[bool]) -> tuple[str, int]:
    """The new lines, each with the one above, and how many lines come before them."""
    source = source.rstrip()
    if len(source) <= _WHOLE_CHARACTERS or not any(is_new):
        return shortened(source, _WHOLE_CHARACTERS), 0
    starts = [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
    wanted = [any(is_new[number : number + 2]) for number in range(len(is_new))]
    runs = (
        list(run) for on, run in itertools.groupby(range(len(wanted)), wanted.__getitem__) if on
    )
    text = "\n…\n".join(cut(source, starts[run[0]], starts[run[-1] + 1] - 1) for run in runs)
    return shortened(text, _SOURCE_CHARACTERS), wanted.index(True)
