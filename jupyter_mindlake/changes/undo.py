"""Going back: undoing entries of the journal, and restoring earlier versions."""

import asyncio
import dataclasses
from collections.abc import Callable

from jupyter_mindlake.changes import edits
from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.diff import format_diff
from jupyter_mindlake.changes.files import missing_folders, trash_step
from jupyter_mindlake.changes.journal import hash_of
from jupyter_mindlake.changes.merge import (
    MergeConflictError,
    find_lost_outputs,
    merge_edit,
    replace_cells,
)
from jupyter_mindlake.changes.move_references import find_missed_references
from jupyter_mindlake.changes.pairing import with_partners
from jupyter_mindlake.changes.plan import Author, Plan, Step
from jupyter_mindlake.changes.records import JournalEntry, JournalStep
from jupyter_mindlake.changes.relink import moved
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.notes import wiki


async def undo(
    writer: Writer,
    author: Author,
    number: int | None = None,
    *,
    whole_turn: bool = False,
    allowed: Callable[[JournalEntry], bool] = lambda _: True,
) -> list[Card]:
    """Undo an entry, by default the last, or all of its turn. Stops at the first that cannot be."""

    def chosen() -> list[JournalEntry]:
        journal = writer.journal
        entry = journal.last_undoable(allowed) if number is None else journal.entry(number)
        if entry is None or not allowed(entry):
            raise ChangeError(f"There is no change {'to undo' if number is None else number}.")
        turn = journal.of_turn(entry.turn) if whole_turn else [entry]
        if undoable := [each for each in turn if each.can_be_undone and allowed(each)]:
            return undoable
        raise ChangeError(f"“{entry.summary}” changed nothing, is an undo, or is already undone.")

    async with writer.executor.exclusive():
        entries = await asyncio.to_thread(chosen)
    cards = []
    for each in entries:
        cards.append(await writer.attempt(_summary(each), _reversal(writer, each), author))
        if not cards[-1].is_applied:
            break
    return cards


async def compare(writer: Writer, path: str, version: int) -> str:
    """The diff that restoring a version would make."""
    note, current = await writer.workspace.read_with_bytes(path)
    old = Content(note.path, _version_of(writer, note.path, version))
    return await asyncio.to_thread(_format_restore_diff, Content(note.path, current), old)


async def restoration(
    writer: Writer, path: str, version: int, shown_diff: str | None = None
) -> Plan:
    """With `shown_diff`, from `compare`, refuse to do anything that it does not show."""
    plan = await edits.rewrite(
        writer.workspace, path, lambda note, _: _version_of(writer, note.path, version), "Restore"
    )
    if shown_diff is not None:
        step = next(step for step in plan.steps if not step.goes_with)
        if shown_diff != await asyncio.to_thread(_format_restore_diff, step.old, step.new):
            raise ChangeError(f"{path} has changed since that diff was shown. Check the new diff.")
    return dataclasses.replace(plan, from_history=True)


def _format_restore_diff(current: Content, old: Content) -> str:
    return "\n".join(format_diff(current, old, with_outputs=True))


def _version_of(writer: Writer, path: str, version: int) -> bytes:
    if version not in [each.id for each in writer.journal.versions(path)]:
        raise ChangeError(f"{path} has no version {version}.")
    return writer.journal.version_bytes(version)


def _summary(entry: JournalEntry) -> str:
    return f"Undo “{entry.summary}”"


async def _reversal(writer: Writer, entry: JournalEntry) -> Plan:
    done = await asyncio.to_thread(_still_in_force, writer, entry)
    done = [step for step in done if not await _is_bookkeeping_by_now(writer, step, done)]
    if all(step.action == "folder" for step in done):
        folder = writer.workspace.boundary.locate(done[-1].path)
        _require_untouched(done[-1].path, not any(folder.glob("*")))
    moves = {step.path: step.destination or "" for step in done if step.action == "move"}
    edited = {
        writer.journal.path_of_version(step.id) or moved(step.path, moves): step
        for step in done
        if step.action == "edit"
    }
    steps = [s for path in edited for s in await _unedit(writer, path, edited)]
    for step in reversed(done):
        steps += await _reverse(writer, step)
    steps = list({(step.action, step.path): step for step in steps}.values())
    # An undo is one line on its card: half an undo would leave the journal untrue.
    line = next(step.path for step in steps if not step.goes_with)
    whole = [s if s.path == line else dataclasses.replace(s, goes_with=line) for s in steps]
    if moves:
        warnings = await find_missed_references(writer.workspace, whole)
        whole[-1] = dataclasses.replace(whole[-1], warnings=(*whole[-1].warnings, *warnings))
    return Plan(_summary(entry), whole, undoes=entry.id, from_history=True)


async def _is_bookkeeping_by_now(
    writer: Writer, step: JournalStep, done: list[JournalStep]
) -> bool:
    """The wiki's index and log move on with each page, which must not stop a page's undo."""
    is_bookkeeping = step.path in (wiki.INDEX, wiki.LOG, wiki.SCHEMA)
    if not (is_bookkeeping and any(wiki.is_page(each.path) for each in done)):
        return False
    if not writer.workspace.reader.stamp(step.path):
        return True
    return hash_of(await writer.workspace.bytes_for_writing(step.path)) != step.after_bytes


def _still_in_force(writer: Writer, entry: JournalEntry) -> list[JournalStep]:
    """The steps that were done, less those taken back by an undo that was cut short."""
    undos = writer.journal.undos_of(entry.id)
    taken_back = {(step.action, step.path) for each in undos for step in each.steps if step.done}

    def opposite(step: JournalStep) -> tuple[str, str | None]:
        opposites = {
            "create": ("trash", step.path),
            "copy": ("trash", step.destination),
            "move": ("move", step.destination),
            "trash": ("recover", step.path),
            "folder": ("unfolder", step.path),
        }
        return opposites.get(step.action, (step.action, None))  # `_unedit` sees for itself

    return [step for step in entry.steps if step.done and opposite(step) not in taken_back]


async def _unedit(writer: Writer, path: str, edited: dict[str, JournalStep]) -> list[Step]:
    step = edited[path]
    current = Content(path, await writer.workspace.bytes_for_writing(path))
    old = Content(path, writer.journal.version_bytes(step.id))
    result = await asyncio.to_thread(_read_result, writer, step, current, old)
    try:
        reverted = await asyncio.to_thread(merge_edit, result, old, current)
    except MergeConflictError as error:
        raise _changed_later(path) from error
    warnings = _describe_lost_outputs(path, find_lost_outputs(current, reverted, result))
    edit = Step("edit", path, before=current.data, after=reverted.data, warnings=warnings)
    if len(edited) > 1:
        return [edit]
    note = await writer.workspace.read(path)
    return await asyncio.to_thread(with_partners, writer.workspace, note, edit)


def _read_result(writer: Writer, step: JournalStep, current: Content, old: Content) -> Content:
    """Return the content that `step` left, which is the base for merging its reversal."""
    if hash_of(current.data) == step.after_bytes:
        return current
    if (data := writer.journal.read_result(step.id)) is not None:
        return Content(current.path, data)
    if current.digest != step.after_content and not current.reads_as(old):
        raise _changed_later(current.path)
    # Journal format 2 kept only a digest of the sources, and those are unchanged.
    return Content(old.path, replace_cells(old, current)) if old.is_notebook else current


def _changed_later(path: str) -> ChangeError:
    return ChangeError(f"{path} was changed later, and undo would lose that. See its history.")


def _describe_lost_outputs(path: str, indexes: list[int]) -> tuple[str, ...]:
    cells = ", ".join(str(index + 1) for index in indexes)
    return (
        (f"{path} has been run since. Undo removes the output of cell {cells}.",) if cells else ()
    )


async def _reverse(writer: Writer, step: JournalStep) -> list[Step]:
    workspace, destination = writer.workspace, step.destination or ""
    match step.action:
        case "create":
            current = Content(step.path, (await workspace.read_with_bytes(step.path))[1])
            _require_untouched(step.path, current.digest == step.after_content)
            is_as_created = hash_of(current.data) == step.after_bytes
            lost = [] if is_as_created else [i for i, out in enumerate(current.outputs) if out]
            warnings = _describe_lost_outputs(step.path, lost)
            return [dataclasses.replace(trash_step(step.path), warnings=warnings)]
        case "copy":
            workspace.boundary.resolve(destination)
            fingerprint = await asyncio.to_thread(writer.executor.disk.fingerprint, destination)
            _require_untouched(destination, fingerprint == step.after_bytes)
            return [trash_step(destination)]
        case "move":
            folders = missing_folders(workspace, step.path, destination)
            return [*folders, Step("move", destination, step.path)]
        case "trash":
            folders = missing_folders(workspace, step.path, step.path)
            return [*folders, Step("recover", step.path, destination)]
        case "folder":
            return [Step("unfolder", step.path)]
    return []


def _require_untouched(path: str, untouched: bool) -> None:
    if not untouched:
        raise ChangeError(f"{path} was changed later, so undo leaves it where it is.")
