"""Edits to open documents. Only the file on disk decides whether one counts as saved.

An editor's own report is not enough: with jupyter-collaboration, a failed save reports success.
"""

import asyncio
import contextlib
import itertools
from operator import attrgetter

from jupyter_mindlake.changes.content import Content, upgrade_notebook
from jupyter_mindlake.changes.disk import Disk
from jupyter_mindlake.changes.journal import EditState, Journal, UnsavedEdit
from jupyter_mindlake.changes.merge import contains_edit, merge_edit
from jupyter_mindlake.changes.plan import OpenDocuments, StaleDocumentError, Step
from jupyter_mindlake.core.errors import ChangeError

_EDIT_ATTEMPTS = 5
_SAVE_RETRY_DELAYS = (0.1, 0.3, 1, 2)
"""In seconds. With collaboration, a save request can overtake the edit that it should save."""


class Editors:
    def __init__(self, documents: OpenDocuments, disk: Disk, journal: Journal) -> None:
        self._documents = documents
        self._disk = disk
        self._journal = journal

    async def apply_edit(self, step: Step) -> bool:
        """Return whether the edit is on disk. One that cannot be saved is reverted, and raises."""
        if await self._edit_document(step.old, step.new):
            return False  # saving would commit the user's unsaved work, which is theirs to decide
        try:
            await self._save_edit(step)
        except ChangeError as error:
            try:
                await self._edit_document(step.new, step.old)
            except ChangeError:
                return False  # the edit stays in the editor
            raise ChangeError(f"{error} The edit was taken back.") from error
        return True

    async def update_unsaved_edits(self) -> bool:
        """Record which unsaved edits have been saved or discarded. Return whether any were."""
        edits = await asyncio.to_thread(self._journal.list_unsaved_edits)
        changes: dict[UnsavedEdit, EditState] = {}
        for path, group in itertools.groupby(edits, attrgetter("path")):
            with contextlib.suppress(ChangeError):  # a tab that does not answer proves nothing
                changes |= await self._find_states(path, list(group))
        changes = {edit: state for edit, state in changes.items() if state != edit.state}
        if changes:
            await asyncio.to_thread(self._journal.set_edit_states, changes)
        return bool(changes)

    async def _edit_document(self, base: Content, target: Content) -> bool:
        """Return whether the editor had unsaved work. Keystrokes since `base` are merged in."""
        before, after = upgrade_notebook(base), upgrade_notebook(target)
        for _ in range(_EDIT_ATTEMPTS - 1):
            try:
                return await self._documents.edit(before, after)
            except StaleDocumentError as error:
                before = Content(base.path, error.data)
                after = await asyncio.to_thread(merge_edit, base, target, before)
        return await self._documents.edit(before, after)

    async def _save_edit(self, step: Step) -> None:
        stamp = self._disk.get_stamp(step.path)
        if await asyncio.to_thread(self._is_on_disk, step, stamp):
            return  # as when jupytext wrote this half of a pair along with the other
        for delay in _SAVE_RETRY_DELAYS:
            try:
                await self._documents.save(step.path)
            except ChangeError:
                if await asyncio.to_thread(self._is_on_disk, step, stamp):
                    return  # only the reply was lost
                raise
            if await asyncio.to_thread(self._is_on_disk, step, stamp):
                return
            await asyncio.sleep(delay)
        raise ChangeError(f"{step.path} could not be saved. See the Jupyter server's log.")

    def _is_on_disk(self, step: Step, old_stamp: str) -> bool:
        saved = self._disk.read_version(step.path)
        if saved is None:
            return False
        if saved.reads_as(step.new) and saved.outputs == step.new.outputs:
            return True
        was_written = self._disk.get_stamp(step.path) != old_stamp
        return was_written and contains_edit(step.old, step.new, saved)

    async def _find_states(
        self, path: str, edits: list[UnsavedEdit]
    ) -> dict[UnsavedEdit, EditState]:
        """`edits` are those of one note, newest first."""
        is_open, stamp = self._documents.is_open(path), self._disk.get_stamp(path)
        is_dirty = is_open and await self._documents.has_unsaved_work(path)
        expected: EditState = "unsaved" if is_dirty else "missing"
        if (is_dirty or not is_open) and all(
            (edit.state, edit.stamp) == (expected, stamp) for edit in edits
        ):
            return {}
        live_data = await self._documents.unsaved(path) if is_dirty else None

        def compare_versions() -> dict[UnsavedEdit, EditState]:
            saved = self._disk.read_version(path)
            live = None if live_data is None else Content(path, live_data)
            states: dict[UnsavedEdit, EditState] = {}
            for edit in edits:
                base, target = (Content(path, data) for data in self._journal.read_edit(edit.step))
                was_written, is_known = edit.stamp != stamp, edit.state == "unsaved"
                # A later edit may have replaced an earlier one, which is then found in its base.
                if saved and was_written and contains_edit(base, target, saved):
                    states[edit], saved = "saved", base
                elif live and (is_known or contains_edit(base, target, live)):
                    states[edit], live = "unsaved", base
                else:
                    states[edit] = "discarded" if is_open or was_written else "missing"
            return states

        return await asyncio.to_thread(compare_versions)
