"""Applying approved steps: the journal first, then each file, one owner at a time."""

import asyncio
import contextlib
import dataclasses
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from filelock import AsyncFileLock

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.disk import Disk
from jupyter_mindlake.changes.editors import Editors
from jupyter_mindlake.changes.guard import check_steps, require_locks_kept
from jupyter_mindlake.changes.journal import Journal, StepVersions, derive_outcome, hash_of
from jupyter_mindlake.changes.merge import MergeConflictError, find_lost_outputs, merge_edit
from jupyter_mindlake.changes.plan import Author, Plan, Step
from jupyter_mindlake.changes.records import JournalEntry, JournalStep
from jupyter_mindlake.changes.trust import carry_trust
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, MindlakeError, StorageError
from jupyter_mindlake.core.events import APPLIED_OUTCOMES
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.notes.note import run_key
from jupyter_mindlake.notes.outputs import output_blocks


class Executor:
    def __init__(
        self, workspace: Workspace, journal: Journal, state: Path, on_status: Callable[[], None]
    ) -> None:
        """`on_status` is called when an earlier entry's outcome has changed."""
        self.disk = Disk(workspace.boundary.root, state)
        self._editors = Editors(workspace.documents, self.disk, journal)
        self._workspace = workspace
        self._journal = journal
        self._state = state
        self._on_status = on_status
        self._one_at_a_time = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        """Wait for any other writer, and bring the journal in line with the disk and editors."""
        async with self._one_at_a_time, AsyncFileLock(make_private(self._state) / "changes.lock"):
            await asyncio.to_thread(self._recover)
            if await self._editors.update_unsaved_edits():
                self._on_status()
            yield

    async def apply(self, plan: Plan, author: Author) -> tuple[JournalEntry, list[str]]:
        """Return the entry and the warnings of `plan.recheck`. Raise if nothing was attempted."""
        async with self.exclusive():
            await asyncio.to_thread(check_steps, self._workspace.reader, plan.steps)
            steps = [await self._rebase_step(step) for step in plan.steps]
            warnings = await plan.recheck(steps) if plan.recheck else []
            entry = await asyncio.to_thread(self._open_entry, plan, steps, author)
            results, reason = list(entry.steps), ""
            try:
                for index, step in enumerate(steps):
                    is_saved = await self._perform(step, results[index])
                    results[index] = dataclasses.replace(
                        results[index], done=True, unsaved=not is_saved
                    )
                    await asyncio.to_thread(self._record, step, results[index], plan)
            except MindlakeError as error:
                reason = str(error)
            except OSError as error:
                reason = f"{step.path}: {explain(error)}"
            if not results[-1].done:
                results = await asyncio.to_thread(self._remove_unused_directories, results)
            outcome = derive_outcome(results, if_none_done="failed")
            entry = dataclasses.replace(
                entry, outcome=outcome, reason=reason or " ".join(warnings), steps=results
            )
            # If the journal cannot be written now, the next writer reads the facts off the disk.
            with contextlib.suppress(StorageError):
                await asyncio.to_thread(self._close, entry, has_failed=bool(reason))
            return entry, warnings

    async def _rebase_step(self, step: Step) -> Step:
        """Merge an edit with what was typed, run or saved since it was planned."""
        if step.action != "edit":
            return step
        if self._workspace.documents.is_open(step.path):
            await self._workspace.documents.require_editable(step.path)
        else:
            with contextlib.suppress(OSError):  # the reader says what is wrong, below
                if await asyncio.to_thread(self._on_disk, step) == step.before:
                    return step
        if step.goes_with:  # perhaps the text half of a pair, shut by a locked cell
            data = await self._workspace.bytes_for_writing(step.path)
        else:
            data = (await self._workspace.read_with_bytes(step.path))[1]
        return step if data == step.before else await asyncio.to_thread(_merge_step, step, data)

    def _on_disk(self, step: Step) -> bytes:
        return (self._workspace.boundary.root / step.path).read_bytes()

    def _open_entry(self, plan: Plan, steps: list[Step], author: Author) -> JournalEntry:
        try:
            recorded = [StepVersions(self._describe(s), s.before, s.after) for s in steps]
            return self._journal.open_entry(
                author.name,
                author.turn,
                plan.summary,
                recorded,
                undoes=plan.undoes,
                origin=author.origin,
            )
        except OSError as error:
            raise ChangeError(f"No earlier version could be kept: {explain(error)}") from error

    def _describe(self, step: Step) -> JournalStep:
        if step.after is not None:
            return JournalStep(step.action, step.path, None, hash_of(step.after), step.new.digest)
        fingerprint = self.disk.fingerprint(step.path) if step.action == "copy" else ""
        return JournalStep(step.action, step.path, step.destination, fingerprint)

    async def _perform(self, step: Step, recorded: JournalStep) -> bool:
        """Return whether the result is on disk."""
        if step.action == "edit" and self._workspace.documents.is_open(step.path):
            stamp = self.disk.get_stamp(step.path)
            await asyncio.to_thread(self._journal.mark_sent_to_editor, recorded, stamp)
            return await self._editors.apply_edit(step)
        await self._perform_on_files(step)
        return True

    async def _perform_on_files(self, step: Step) -> None:
        documents = self._workspace.documents
        if step.action == "move" and step.goes_with and self.disk.has_moved(step):
            await documents.close(step.path)  # jupytext renamed this half along with the other
            return
        if step.action == "move" and await documents.move(step.path, step.destination or ""):
            return
        if step.action == "trash":
            await documents.close(step.path)
        await asyncio.to_thread(self._perform_on_disk, step)

    def _perform_on_disk(self, step: Step) -> None:
        if step.action == "edit" and (data := self._on_disk(step)) != step.before:
            if Content(step.path, data).reads_as(step.new):
                return  # jupytext wrote this half when a tab saved the other
            raise MergeConflictError(step.path)
        reader = self._workspace.reader
        inode = reader.inode(step.path)
        self.disk.perform(step)
        if step.action != "edit":
            return
        with contextlib.suppress(StorageError, OSError):  # at worst, a page awaits a review
            reader.withholding.follow_edit(step.path, inode)
        if step.old.is_notebook:
            carry_trust(step)

    def _record(self, step: Step, recorded: JournalStep, plan: Plan) -> None:
        stale = [] if plan.from_history else _runs_made_stale(step)
        self._journal.mark_done(recorded, stale)

    def _remove_unused_directories(self, steps: list[JournalStep]) -> list[JournalStep]:
        """Return `steps` after removing the directories that were made for steps which failed."""
        results = [
            dataclasses.replace(step, done=False)
            if step.done and step.action == "folder" and self.disk.remove_if_empty(step.path)
            else step
            for step in reversed(steps)
        ]
        return results[::-1]

    def _close(self, entry: JournalEntry, *, has_failed: bool) -> None:
        if has_failed:
            done = [step for step in entry.steps if step.done]
            for step in done[-1:]:  # the failure may have been in recording it
                self._journal.mark_done(step)
            for step in entry.steps:
                if step.action == "folder" and not step.done:
                    self._journal.mark_not_done(step)
        self._journal.close_entry(entry, entry.outcome, entry.reason)

    def _recover(self) -> None:
        for entry in self._journal.unfinished():
            steps = list(entry.steps)
            for index, step in enumerate(steps):
                if step.done and step.action != "folder":
                    continue
                self.disk.finish_write_in_place(step)
                self.disk.sweep(step)
                steps[index] = dataclasses.replace(step, done=self.disk.shows_done(step))
                if steps[index].done:
                    self._journal.mark_done(steps[index])
                elif step.action != "folder":  # a later step's failure may have removed it
                    break
            outcome, reason = derive_outcome(steps, if_none_done="interrupted"), ""
            if outcome not in APPLIED_OUTCOMES:
                # Its directories stay, as the plan that waits for this lock may rely on them.
                outcome, reason = "interrupted", "Mindlake stopped before it finished."
            closed = dataclasses.replace(entry, outcome=outcome, reason=reason, steps=steps)
            self._close(closed, has_failed=bool(reason))


def _merge_step(step: Step, data: bytes) -> Step:
    current = Content(step.path, data)
    merged = merge_edit(step.old, step.new, current)
    if find_lost_outputs(current, merged, step.old):
        raise ChangeError(f"{step.path} was run meanwhile, and this would remove the new output.")
    require_locks_kept(current, merged)
    return dataclasses.replace(step, before=data, after=merged.data)


def explain(error: OSError) -> str:
    return f"{error.strerror or error}."


def _runs_made_stale(step: Step) -> list[str]:
    before, after = step.old, step.new
    return [
        run_key(source, cell.get("execution_count"), output_blocks(cell["outputs"], 0, ""))
        for cell, source, origin in zip(after.cells, after.sources, step.origins, strict=False)
        if cell.get("outputs") and origin is not None and before.sources[origin] != source
    ]
