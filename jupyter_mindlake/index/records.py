"""What is stored for each file: one record, and a row for each passage."""

import datetime
import json
import posixpath
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from jupyter_mindlake.index.analysis import terms_of
from jupyter_mindlake.index.families import sketch_of
from jupyter_mindlake.index.language import sample_of
from jupyter_mindlake.index.passages import Passage, meaning_key, meaning_of, passages_of, title_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.tasks import open_tasks
from jupyter_mindlake.notes.walk import Entry

Row = dict[str, Any]

_ORDINAL_BITS = 24


@dataclass
class Record:
    id: int
    """New for each version of the file."""
    path: str
    stamp: list[int]
    problem: str = ""
    """Why the file is skipped."""
    locked: bool = False
    locked_cells: list[int] = field(default_factory=list)
    title: str = ""
    tags: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    date: int = 0
    """The ordinal of the day that the note states, or else of the day it was last changed."""
    states_date: bool = False
    fingerprint: str = ""
    sample: str = ""
    """Some of its prose, to tell the language by."""
    partners: list[str] = field(default_factory=list)
    neighbours: dict[str, list[int]] = field(default_factory=dict)
    """The stamps of what could lock it: possible other halves, and jupytext's configuration."""
    sketch: list[int] = field(default_factory=list)
    tasks: list[dict[str, Any]] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    """The key of each passage's vector."""
    picture_text: dict[str, str | None] = field(default_factory=dict)
    """What OCR found in each picture, by its digest. None until it has looked."""

    @property
    def is_searchable(self) -> bool:
        return bool(self.keys)

    def hides_more_than(self, old: Record) -> bool:
        if self.locked:
            return not old.locked
        return not set(self.locked_cells) <= set(old.locked_cells)

    def row(self, note_terms: str | None = None) -> Row:
        return {
            "id": passage_id(self.id, -1),
            "note": self.id,
            "record": json.dumps(vars(self)),
            "note_terms": note_terms,
        }


def passage_id(note_id: int, ordinal: int) -> int:
    return (note_id << _ORDINAL_BITS) + ordinal + 1


def note_id_of(passage: int) -> int:
    return passage >> _ORDINAL_BITS


def rows_of(record: Record, note: Note, entry: Entry) -> Iterator[Row]:
    """Fill in the record from the note, and yield all of the note's rows."""
    record.title = title_of(note)
    record.tags, record.people = sorted(note.tags), sorted(note.people)
    record.date = (note.date or datetime.date.fromtimestamp(max(entry.modified, 0))).toordinal()
    record.locked_cells = [cell.index for cell in note.cells if cell.locked]
    record.states_date = note.date is not None
    record.sketch, record.sample = sketch_of(note), sample_of(note)
    record.tasks = [asdict(task) for task in open_tasks(note)]

    name_terms = terms_of(f"{posixpath.splitext(note.path)[0]} {record.title}")
    all_terms = [name_terms]
    for ordinal, passage in enumerate(passages_of(note)):
        heading, text = passage.pieces[0].heading, passage.text
        context = name_terms if heading == record.title else f"{name_terms} {terms_of(heading)}"
        piece_terms = [terms_of(piece.text) for piece in passage.pieces]
        all_terms += piece_terms
        record.keys.append(meaning_key(meaning_of(passage.kind, text, record.title)))
        yield {
            "id": passage_id(record.id, ordinal),
            "note": record.id,
            "kind": passage.kind,
            # A line for the context and one for each piece, with a space on both sides of a term.
            "terms": " " + " \n ".join([context, *piece_terms]) + " ",
            "text": text,
            "pieces": json.dumps(list(_describe_pieces(note, passage))),
        }
    yield record.row(" ".join(all_terms))


def _describe_pieces(note: Note, passage: Passage) -> Iterator[tuple[Any, ...]]:
    """Each piece's length, followed by the fields of its `Place` after the path."""
    for piece in passage.pieces:
        if piece.cell is None:
            yield len(piece.text), None, piece.line, piece.page
        else:
            cell = note.cells[piece.cell]
            yield len(piece.text), cell.index, piece.line, None, cell.id, cell.opening, cell.state
