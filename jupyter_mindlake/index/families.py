"""Telling near-copies apart from notes that merely resemble each other."""

import hashlib
import heapq
import posixpath
import re
import zlib

from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.ocr import digests

_SKETCH_SIZE = 32
_SHORTEST_LINE = 12
_ALIKE_BY_CONTENT = 0.7
_ALIKE_WITH_THE_NAME = 0.3
_COPY_MARKS = re.compile(
    r"^copy of |(?:[-_ .]+(?:copy ?\d*|final|old|new|backup|bak|draft|v\d+)| ?\(\d+\))+$"
)


def sketch_of(note: Note) -> list[int]:
    """The smallest hashes of a note's lines: a sample that any copy of it would draw too."""
    source = "\n".join(block.text for block in note.blocks if block.kind in ("code", "prose"))
    lines = {line.strip() for line in source.encode().split(b"\n") if len(line) >= _SHORTEST_LINE}
    return heapq.nsmallest(_SKETCH_SIZE, map(zlib.crc32, lines))


def fingerprint_of(note: Note) -> str:
    """Names what a note says, so that work done on it is found again wherever it moves."""
    said = [block.text for block in note.blocks] or digests(note.pictures)
    return hashlib.sha256("\0".join(said).encode()).hexdigest()[:24]


def likeness(sketch: list[int], other: list[int]) -> float:
    """About what share of their lines two notes have in common."""
    shared = set(sketch).intersection(other)
    sample = sorted({*sketch, *other})[:_SKETCH_SIZE] if shared else []
    return len(shared.intersection(sample)) / (len(sample) or 1)


def are_near_copies(path: str, sketch: list[int], other_path: str, other: list[int]) -> bool:
    share = likeness(sketch, other)
    return share >= _ALIKE_BY_CONTENT or (
        share >= _ALIKE_WITH_THE_NAME
        and path != other_path
        and family_name(path) == family_name(other_path)
    )


def family_name(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0].lower())
    return f"{folder}/{_COPY_MARKS.sub('', name)}"
