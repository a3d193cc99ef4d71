"""Tasks, the calendar, previews, and names to attach."""

import asyncio
import contextlib
import itertools
import json
from dataclasses import dataclass, field

from jupyter_mindlake.changes import edits
from jupyter_mindlake.changes.plan import the_user
from jupyter_mindlake.core.errors import ChangeError, NoteError, RequestError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.core.wire import from_json
from jupyter_mindlake.index.analysis import fold
from jupyter_mindlake.index.results import DatedNote
from jupyter_mindlake.notes.formats import CANVAS, MARKDOWN, format_of
from jupyter_mindlake.notes.note import Block, Task
from jupyter_mindlake.notes.tasks import open_tasks, sort_tasks
from jupyter_mindlake.notes.text import decode
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner

_PREVIEW_CHARACTERS = 20_000
_PREVIEW_BLOCKS = 150
_NAMES = 8


@dataclass(frozen=True)
class CanvasNode:
    id: str
    x: float
    y: float
    width: float
    height: float
    text: str = ""
    label: str = ""
    file: str = ""
    url: str = ""


@dataclass(frozen=True)
class CanvasEdge:
    fromNode: str  # noqa: N815
    toNode: str  # noqa: N815


@dataclass(frozen=True)
class Canvas:
    nodes: list[CanvasNode] = field(default_factory=list)
    edges: list[CanvasEdge] = field(default_factory=list)


@dataclass(frozen=True)
class PreviewBlock:
    text: str
    is_markdown: bool
    is_output: bool
    is_cited: bool


@dataclass(frozen=True)
class Preview:
    blocks: list[PreviewBlock]
    is_partial: bool = False
    canvas: Canvas | None = None


@operation("read")
async def tasks(owner: Owner) -> list[Task]:
    """Those of an open document are read from its editor, where one may be ticked but unsaved."""
    found = await owner.index.tasks()
    for path in filter(owner.workspace.documents.is_open, {task.place.path for task in found}):
        with contextlib.suppress(NoteError, ChangeError):
            live_tasks = list(open_tasks(await owner.workspace.read(path)))
            found = [task for task in found if task.place.path != path] + live_tasks
    return sort_tasks(found)


@operation("write")
async def tick(owner: Owner, task: Task) -> Card:
    return await owner.writer.attempt(
        f"Tick “{task.text}”", edits.tick(owner.workspace, task), the_user()
    )


@operation("read")
async def dated_notes(owner: Owner, month: str) -> list[DatedNote]:
    return await owner.index.dated(month)


@operation("read")
async def preview(
    owner: Owner,
    path: str,
    cell: int | None = None,
    line: int | None = None,
    page: int | None = None,
) -> Preview:
    note, data = await owner.workspace.read_with_bytes(path)
    if format_of(note.path) is CANVAS:
        with contextlib.suppress(RequestError, ValueError):  # then its text alone is shown
            return Preview([], canvas=from_json(Canvas, json.loads(decode(data)[0])))
    starts = [_position(block.cell, block.page, block.line) for block in note.blocks]
    wanted = _position(cell, page, line)
    cited = max((start for start in starts if start <= wanted), default=None)
    first = max(starts.index(cited) - _PREVIEW_BLOCKS // 3, 0) if cited else 0

    def shown(block: Block, start: tuple[int, int, int]) -> PreviewBlock:
        is_markdown = (
            note.cells[block.cell].type != "code"
            if block.cell is not None
            else format_of(path) is MARKDOWN
        )
        is_front_matter = block.line == 1 and block.text.startswith("---")
        text = block.text[:_PREVIEW_CHARACTERS]
        return PreviewBlock(
            text,
            is_markdown and not is_front_matter,
            block.kind in ("output", "error"),
            start == cited,
        )

    blocks = list(map(shown, note.blocks, starts, strict=True))
    return Preview(
        blocks[first : first + _PREVIEW_BLOCKS], is_partial=len(blocks) > _PREVIEW_BLOCKS
    )


@operation("read")
async def names(owner: Owner, containing: str) -> list[str]:
    """Notes and folders to attach. A folder's path ends with a slash."""

    def find() -> list[str]:
        entries = [
            e
            for e in owner.reader.walk(notes_only=True)
            if not e.problem and fold(containing) in fold(e.path)
        ]
        entries.sort(key=lambda entry: -entry.modified)
        if containing:
            entries.sort(key=lambda entry: not entry.is_folder)
        open_ones = (
            f"{entry.path}/" if entry.is_folder else entry.path
            for entry in entries
            if not owner.reader.is_locked(entry.path)
        )
        return list(itertools.islice(open_ones, _NAMES))

    return await asyncio.to_thread(find)


def _position(cell: int | None, page: int | None, line: int | None) -> tuple[int, int, int]:
    """For putting places in order. In a notebook, lines do not count."""
    return (0, page or 0, line or 0) if cell is None else (cell, page or 0, 0)
