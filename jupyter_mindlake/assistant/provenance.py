"""Which notes a text that the model has written was drawn from, whether or not it says so."""

import asyncio
import itertools

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.sources import content_terms_in_order
from jupyter_mindlake.core.errors import ChangeError, LockedNoteError, NoteError
from jupyter_mindlake.memory import preferences
from jupyter_mindlake.notes.locks import SHUT, Locks, locks_in, new_locks
from jupyter_mindlake.notes.note import Note


async def drawn_from(desk: Desk, text: str, own_words: str = "") -> dict[str, Locks]:
    """The notes that it cites, and enough others to account for the rest of its wording.

    It errs towards too many, as a page is withheld only on account of the sources that it lists.
    """
    notes = await _in_sight(desk)
    wordings = await asyncio.to_thread(lambda: {p: _wording_of(desk, n) for p, n in notes.items()})
    cited = {place.path for place in desk.sources.cited_in(text).values()}
    used = [path for path in notes if path in cited or path in text]
    unexplained = _wording(text).difference(
        _wording(desk.said), _wording(own_words), *(wordings[path] for path in used)
    )
    while holders := [path for path in notes if wordings[path] & unexplained]:
        used.append(max(holders, key=lambda path: len(wordings[path] & unexplained)))
        unexplained -= wordings[used[-1]]
    captured = await desk.captures.notes_holding({t for t in unexplained if " " not in t})
    drawn: dict[str, Locks] = {}
    for note in (notes[path] for path in (*used, *sorted(captured & notes.keys()))):
        if note.wiki_role:
            drawn |= {s: desk.workspace.reader.withholding.locks_on(s) for s in note.sources}
        else:
            drawn[note.path] = locks_in(note)
    return drawn


async def _in_sight(desk: Desk) -> dict[str, Note]:
    """What the model has been shown in this chat. An index or a log stands for what it links to."""
    notes = {}
    for path in dict.fromkeys([*desk.seen_earlier, *desk.seen]):
        try:
            note = await desk.workspace.read(path)
        except LockedNoteError:
            note = None
        except NoteError:
            continue
        # An earlier turn that quoted what is locked by now is no longer shown.
        if path in desk.seen and new_locks(locks_in(note) if note else SHUT, desk.seen[path]):
            raise ChangeError("A note that was read in this turn has been locked since.")
        if note:
            notes[path] = note
    return {
        path: note
        for path, note in notes.items()
        if note.wiki_role in (None, "page") and path != preferences.FILE
    }


def _wording_of(desk: Desk, note: Note) -> set[str]:
    blocks = (block.text for block in note.blocks)
    return _wording(" ".join([note.path, desk.sources.shown_of(note.path), *blocks]))


def _wording(text: str) -> set[str]:
    """Its words, and its pairs of words: two notes may use the same words for other facts."""
    terms = content_terms_in_order(text)
    return {*terms, *map(" ".join, itertools.pairwise(terms))}
