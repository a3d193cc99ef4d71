"""Noticing what an agent does to the vault with tools of its own, so that it can be undone."""

import asyncio
import contextlib
import tempfile
import uuid
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import NamedTuple

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.diff import format_diff
from jupyter_mindlake.changes.journal import StepVersions, hash_of
from jupyter_mindlake.changes.loss import losses
from jupyter_mindlake.changes.records import JournalStep
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.core.errors import MissingNoteError, NoteError, UnreadableNoteError
from jupyter_mindlake.core.events import Card, CardLine
from jupyter_mindlake.core.folders import make_private, state_folder
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.formats import format_of
from jupyter_mindlake.notes.walk import Stamp


@contextlib.asynccontextmanager
async def watch_agent(
    writer: Writer, agent: str, on_card: Callable[[Card], None]
) -> AsyncIterator[None]:
    state = make_private(state_folder(writer.workspace.boundary.root))
    with tempfile.TemporaryDirectory(dir=state) as directory:
        watch = _AgentWatch(writer, agent, Path(directory))
        await asyncio.to_thread(watch.copy_notes)
        writer.user_write_listeners.add(watch)
        try:
            yield
        finally:
            writer.user_write_listeners.remove(watch)
            async with writer.executor.exclusive():
                for card in await asyncio.to_thread(watch.record_changes):
                    on_card(card)


class _Baseline(NamedTuple):
    """A note as it was before the agent could have changed it."""

    stamp: Stamp | None
    copy: Path | None
    """None if the note was locked or unreadable."""


class _Change(NamedTuple):
    path: str
    copy: Path | None
    """None for a new note."""
    result: bytes | NoteError


class _AgentWatch:
    """Implements `UserWriteListener`: what the user writes becomes the new baseline."""

    def __init__(self, writer: Writer, agent: str, directory: Path) -> None:
        self._writer = writer
        self._reader = writer.workspace.reader
        self._agent = agent
        self._directory = directory
        self._turn = uuid.uuid4().hex
        self._baselines: dict[str, _Baseline] = {}
        self._changes: list[_Change] = []
        self._last_entry = max((entry.id for entry in writer.journal.entries(1)), default=0)

    def copy_notes(self) -> None:
        for path in self._list_notes():
            self.after_save(path)

    def before_save(self, path: str) -> None:
        if _is_editable(path):
            self._collect_change(path)
            self.after_save(path)  # in case the save fails

    def after_save(self, path: str) -> None:
        stamp = self._reader.stamp(path)
        if stamp is None or not _is_editable(path):
            self._baselines.pop(path, None)
            return
        copy = None
        with contextlib.suppress(NoteError):
            data = self._reader.read_with_bytes(path)[1]
            copy = self._directory / uuid.uuid4().hex
            copy.write_bytes(data)
        self._baselines[path] = _Baseline(stamp, copy)

    def after_rename(self, path: str, destination: str | None) -> None:
        for old_path in [each for each in self._baselines if is_within(each, path)]:
            baseline = self._baselines.pop(old_path)
            if destination is not None:
                self._baselines[destination + old_path.removeprefix(path)] = baseline

    def record_changes(self) -> list[Card]:
        since = (e for e in self._writer.journal.entries(1000) if e.id > self._last_entry)
        ours = [step for entry in since for step in entry.steps if step.done]
        arranged = (step for step in ours if not step.after_content)
        moved = tuple(f"{path}/" for step in arranged for path in (step.path, step.destination))
        written = {(step.path, step.after_content) for step in ours}
        for path in sorted({*self._list_notes(), *self._baselines}):
            if not f"{path}/".startswith(moved):
                self._collect_change(path)
        return [card for change in self._changes if (card := self._record(change, written))]

    def _collect_change(self, path: str) -> None:
        stamp, copy = self._baselines.get(path, _Baseline(None, None))
        if stamp == self._reader.stamp(path) or (stamp and not copy):
            return
        try:
            self._changes.append(_Change(path, copy, self._reader.read_with_bytes(path)[1]))
        except NoteError as error:
            if copy and isinstance(error, MissingNoteError | UnreadableNoteError):
                self._changes.append(_Change(path, copy, error))

    def _record(self, change: _Change, written_by_us: set[tuple[str, str]]) -> Card | None:
        path, copy, result = change
        if isinstance(result, NoteError):
            assert copy
            step = JournalStep("trash", path, uuid.uuid4().hex)
            self._writer.executor.disk.adopt_as_trash(copy, step)
            damage = f"It is damaged: {result.reason}. Delete it, then undo this to get it back."
            warning = "It was deleted." if isinstance(result, MissingNoteError) else damage
            line = CardLine(path, "trash", warnings=[warning], done=True)
            return self._add_entry(StepVersions(step), line)
        before, after = Content(path, copy.read_bytes() if copy else b""), Content(path, result)
        if after.data == before.data or (path, after.digest) in written_by_us:
            return None
        step = JournalStep("edit" if copy else "create", path, None, hash_of(result), after.digest)
        diff = "\n".join(format_diff(before, after))
        line = CardLine(path, step.action, None, diff, warnings=losses(before, after), done=True)
        return self._add_entry(StepVersions(step, before.data if copy else None, result), line)

    def _add_entry(self, versions: StepVersions, line: CardLine) -> Card:
        journal, summary = self._writer.journal, f"{line.path} changed while {self._agent} ran"
        entry = journal.open_entry(self._agent, self._turn, summary, [versions])
        journal.mark_done(entry.steps[0])
        reason = f"Content was lost. {' '.join(line.warnings)}" if line.warnings else ""
        journal.close_entry(entry, "applied", reason)
        return Card(uuid.uuid4().hex, summary, self._agent, [line], "applied", reason, entry.id)

    def _list_notes(self) -> list[str]:
        entries = self._reader.walk(notes_only=True)
        return [e.path for e in entries if not e.is_folder and _is_editable(e.path)]


def _is_editable(path: str) -> bool:
    file_format = format_of(path)
    return bool(file_format and file_format.editable)
