"""The tools that look."""

import asyncio
import base64
import contextlib
import datetime
import itertools
import mimetypes
from collections.abc import Iterator

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.evidence import evidence
from jupyter_mindlake.assistant.excerpts import read_range
from jupyter_mindlake.assistant.tools.tool import tool
from jupyter_mindlake.connections.model import Image, Result
from jupyter_mindlake.core.errors import ChangeError, MissingNoteError, NoteError
from jupyter_mindlake.index.analysis import STOP_WORDS, fold, parts_of, terms_of, words_of
from jupyter_mindlake.index.query import period
from jupyter_mindlake.index.results import Hit
from jupyter_mindlake.notes.formats import format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import shortened
from jupyter_mindlake.notes.walk import Entry

_HITS = 8
_PASSAGE_CHARACTERS = 1200
_LISTED = 100
_IMAGES = 3
_IMAGE_BYTES = 3_500_000


@tool("Searching for “{query}”", "Searched for “{query}”")
async def search_notes(desk: Desk, query: str) -> str:
    """Search cells, outputs and notes by words and meaning. The query may hold "a phrase",
    tag:x, person:x, folder:x, after:2026-01, before:2026-03-31 or kind:code|prose|output|error."""
    return await passages_for(desk, query) or f"Nothing in {desk.scope} matches."


async def passages_for(desk: Desk, query: str) -> str:
    hits = await desk.index.search(query, desk.scope.filters, _HITS)
    budget, passages = desk.result_characters, []
    size = min(_PASSAGE_CHARACTERS, budget // 3)
    for rank, hit in enumerate(hit for hit in hits if not hit.copy_of):
        if budget < size // 2:
            break
        # It may be locked in its editor and not yet saved, or held by a tab that does not answer.
        with contextlib.suppress(NoteError, ChangeError):
            note = await desk.read(hit.path)
            best = itertools.islice(
                evidence(note, hit, query, size), 3 if rank == 0 else 2 if rank < 3 else 1
            )
            for number, (place, text) in enumerate(await asyncio.to_thread(list, best)):
                if len(text) <= budget:
                    copies = _copies(desk, hit, hits) if number == 0 else ""
                    passages.append(desk.sources.add(place, text) + copies)
                    budget -= len(passages[-1])
    return "\n\n".join(passages[::-1] if desk.best_last else passages)


@tool("Reading {path}", "Read {path}")
async def read_note(
    desk: Desk, path: str, start: int | None = None, end: int | None = None
) -> Result:
    """Read a note or notebook. A long one gives an outline: then ask for a range of cells (from 0),
    lines or pages. One cell alone comes with its plots."""
    note = await desk.read(path)
    text = read_range(note, desk.sources, desk.result_characters, start, end)
    return Result(text, images=tuple(itertools.islice(_images(note, start, end), _IMAGES)))


@tool("Listing files", "Listed files")
async def list_notes(
    desk: Desk, folder: str = "", name: str = "", kind: str = "", after: str = "", before: str = ""
) -> str:
    """List a folder. Or find files and folders of any type under it: by words of the name, by kind
    (notebook, note, image, folder, or an extension), or by date changed (YYYY-MM-DD)."""
    top = "" if desk.scope.listed else desk.admit(folder if folder.strip("./") else desk.scope.path)
    if not (desk.workspace.boundary.root / top).exists():
        raise MissingNoteError(folder, "there is no such folder")
    first = period(after)[0] if after else datetime.date.min
    last = period(before)[1] if before else datetime.date.max
    wanted, searching = _name_parts(name), any((name, kind, after, before, desk.scope.listed))

    def matches(entry: Entry) -> bool:
        if not searching:
            return "/" not in entry.path[len(top) + 1 :] and (
                entry.path != top or not entry.is_folder
            )
        named = f"{fold(entry.path)} {terms_of(entry.path)}"
        return (
            desk.scope.holds(entry.path)
            and _is_kind(entry, kind)
            and first <= _day(entry) <= last
            and all(w in named for w in wanted)
        )

    def listing() -> list[Entry]:
        reader = desk.workspace.reader
        found = [entry for entry in reader.walk(top) if not entry.problem and matches(entry)]
        found.sort(key=lambda e: -e.modified if searching else (not e.is_folder, e.path))
        return list(
            itertools.islice((e for e in found if not reader.is_locked(e.path)), _LISTED + 1)
        )

    entries = await asyncio.to_thread(listing)
    lines = [f"{e.path}/" if e.is_folder else f"{e.path} ({_day(e)})" for e in entries[:_LISTED]]
    if len(entries) > _LISTED:
        lines.append("There are more. Narrow it down by name, kind or date.")
    where = (
        f"Looked in the folder {top}."
        if top and not desk.scope.is_note
        else f"Looked in {desk.scope}."
    )
    return shortened("\n".join([where, *(lines or ["Nothing found."])]), desk.result_characters)


def _copies(desk: Desk, hit: Hit, hits: list[Hit]) -> str:
    copies = [other.path for other in hits if other.copy_of == hit.path]
    copies = [path for path in copies if not desk.is_withheld(path)]
    return f"\n(Near-copies, which may differ in detail: {', '.join(copies)})" if copies else ""


def _images(note: Note, start: int | None, end: int | None) -> Iterator[Image]:
    for picture in note.pictures:
        content = picture.content
        if picture.page or len(content) > _IMAGE_BYTES:
            continue
        if isinstance(content, bytes):
            media_type = mimetypes.guess_type(note.path)[0]
            if media_type in ("image/png", "image/jpeg", "image/webp"):
                yield Image(media_type, content)
        elif picture.cell == start == end:
            with contextlib.suppress(ValueError):
                kind = "png" if content.startswith("iVBOR") else "jpeg"
                yield Image(f"image/{kind}", base64.b64decode(content))


def _name_parts(description: str) -> list[str]:
    words = words_of(description)
    telling = [word for word in words if word.casefold() not in STOP_WORDS] or words
    return [part for word in telling for part in parts_of(word)]


def _is_kind(entry: Entry, kind: str) -> bool:
    kind = kind.lower().strip(". ")
    if entry.is_folder:
        return kind in ("", "folder", "folders")
    file_format, media_type = format_of(entry.path), mimetypes.guess_type(entry.path)[0] or ""
    names = {file_format.name if file_format else None, media_type.partition("/")[0]}
    named = not names.isdisjoint((kind, kind.removesuffix("s")))
    return not kind or named or entry.path.lower().endswith(f".{kind}")


def _day(entry: Entry) -> datetime.date:
    return datetime.date.fromtimestamp(max(entry.modified, 0))
