"""Grouping the files that are copies of each other, exactly or nearly."""

import contextlib
import itertools
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.index.families import are_near_copies, family_name, likeness
from jupyter_mindlake.index.inventory import Listed
from jupyter_mindlake.index.results import Copy, CopyGroup
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.raw import checksum
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.text import clipped

_LEAST_LINES = 4
"""Notes with fewer are copies only if they are the same."""
_RAREST_SHARE = 0.4
"""Near copies share most lines, so also one of the rarest few of each."""
_MOST_CANDIDATES = 50
_COMPARED_AT_MOST = 300
"""Beyond this many near copies, how one differs is estimated and not read."""
_QUOTED_CHARACTERS = 70
_TRIVIAL_CHARACTERS = 10


def find_duplicates(reader: Reader, files: list[Listed]) -> list[CopyGroup]:
    """The largest groups first. Each is led by its likeliest original."""
    files = sorted((file for file in files if file.entry.size), key=_seniority)
    sizes = Counter(entry.size for entry, _ in files)

    @cache
    def bytes_of(path: str, size: int) -> str:
        with contextlib.suppress(NoteError):
            return checksum(reader, path) if sizes[size] > 1 else path
        return path

    def identity(file: Listed) -> str:
        return bytes_of(file.entry.path, file.entry.size)

    comparisons = itertools.count()

    def compared(original: Listed, file: Listed) -> Copy:
        (_, first), (entry, record) = original, file
        if identity(original) == identity(file) or not (first and record):
            return Copy(entry.path, True, "An exact copy.")
        if first.fingerprint == record.fingerprint:
            return Copy(
                entry.path, False, "The same text. Only its metadata, pictures or encoding differ."
            )
        with contextlib.suppress(NoteError):
            if next(comparisons) < _COMPARED_AT_MOST:
                difference = _difference(reader.read(first.path), reader.read(entry.path))
                return Copy(entry.path, False, difference)
        share = likeness(first.sketch, record.sketch)
        return Copy(entry.path, False, f"About {share:.0%} of their lines are the same.")

    same = defaultdict[str, list[Listed]](list)
    for file in files:
        record = file.record
        same[record.fingerprint if record and record.sketch else identity(file)].append(file)
    groups = sorted(_joined(list(same.values())), key=lambda group: -len(group))
    return [
        CopyGroup(first.entry.path, [compared(first, file) for file in others])
        for first, *others in groups
        if others
    ]


def _seniority(file: Listed) -> tuple[int, float, str]:
    """A copy's name is its original's with something added."""
    entry = file.entry
    return len(posixpath.basename(entry.path)), entry.modified, entry.path


def _joined(classes: list[list[Listed]]) -> list[list[Listed]]:
    """Join the classes of equal files whose first members are near copies."""
    frequency = Counter(line for (_, record), *_ in classes if record for line in record.sketch)
    groups: list[list[Listed]] = []
    by_clue = defaultdict[int | str, list[list[Listed]]](list)
    for members in classes:
        entry, record = members[0]
        if not record or len(record.sketch) < _LEAST_LINES:
            groups.append(members)
            continue
        rarest = sorted(record.sketch, key=lambda line: (frequency[line], line))
        shared = [
            line for line in rarest[: int(len(rarest) * _RAREST_SHARE) + 1] if frequency[line] > 1
        ]
        clues: list[int | str] = [family_name(entry.path), *shared]
        candidates = {id(g): g for clue in clues for g in by_clue[clue][-_MOST_CANDIDATES:]}
        for group in candidates.values():
            leader = group[0].record
            if (
                leader
                and entry.path not in leader.partners
                and are_near_copies(entry.path, record.sketch, leader.path, leader.sketch)
            ):
                group += members
                break
        else:
            groups.append(members)
            for clue in clues:
                by_clue[clue].append(members)
    return groups


def _difference(original: Note, copy: Note) -> str:
    old, new = (Counter(_lines(note, "code", "prose")) for note in (original, copy))
    added, removed = new - old, old - new
    outputs = [list(_lines(note, "output", "error")) for note in (original, copy)]
    parts = [
        _counted(verb, lines) for verb, lines in (("Adds", added), ("Lacks", removed)) if lines
    ]
    if outputs[0] != outputs[1]:
        parts.append("Its outputs differ.")
    return " ".join(parts) or "The same lines, in another order or spacing."


def _counted(verb: str, lines: Counter[str]) -> str:
    how_many = "1 line," if lines.total() == 1 else f"{lines.total()} lines, such as"
    return f"{verb} {how_many} “{_example(lines)}”."


def _example(lines: Counter[str]) -> str:
    telling = next((line for line in lines if len(line) > _TRIVIAL_CHARACTERS), next(iter(lines)))
    return clipped(mask(telling), _QUOTED_CHARACTERS)


def _lines(note: Note, *kinds: str) -> Iterator[str]:
    for block in note.blocks:
        if block.kind in kinds:
            yield from filter(None, map(str.strip, block.text.split("\n")))
