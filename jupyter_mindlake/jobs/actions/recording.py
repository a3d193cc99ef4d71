"""Turning entries of the journal into a macro: what was done, without the file it was done to."""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.journal import hash_of
from jupyter_mindlake.changes.naming import slug
from jupyter_mindlake.changes.records import JournalEntry, JournalStep
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.core.errors import NoteError, RequestError
from jupyter_mindlake.jobs.actions.generalising import steps_between
from jupyter_mindlake.jobs.actions.macros import Macro, MacroStep, Target, store_macro
from jupyter_mindlake.notes.text import decode, tidy


def record_macro(writer: Writer, name: str, numbers: list[int]) -> str:
    """Returns its id, which is an action's."""
    if not (slug(name) and numbers):
        raise RequestError("A macro needs a name, and at least one entry of the journal.")
    entries = [_entry(writer, number) for number in sorted(set(numbers))]
    # The first file that was there already stands for the one that the macro will run on.
    changed = (step.path for entry in entries for step in _done(entry) if step.action != "create")
    subject, steps = next(changed, ""), list[MacroStep]()
    for entry in entries:
        if not (found := list(_steps_of(writer, entry, subject))):
            raise _unrepeatable(entry.id)
        steps += found
    id_ = f"macro-{slug(name)}"
    store_macro(id_, Macro(name.strip(), list(dict.fromkeys(steps))))
    return id_


def _entry(writer: Writer, number: int) -> JournalEntry:
    entry = writer.journal.entry(number)
    if entry is None or entry.undoes:
        raise _unrepeatable(number)
    return entry


def _unrepeatable(number: int) -> RequestError:
    return RequestError(f"Entry {number} did nothing that could be done to another file.")


def _done(entry: JournalEntry) -> list[JournalStep]:
    """A move's edits only mend links, which happens afresh. A pair's second edit is its first."""
    done = [step for step in entry.steps if step.done and step.action != "folder"]
    return [step for step in done if step.action in ("move", "copy", "trash")] or done[:1]


def _steps_of(writer: Writer, entry: JournalEntry, subject: str) -> Iterator[MacroStep]:
    done = _done(entry)
    if done and entry.action and not entry.action.startswith("macro-"):
        yield MacroStep("action", entry.action, entry.argument)
        return
    for step in done:
        match step.action:
            case "move" | "copy":
                yield MacroStep(step.action, target=_renaming(step.path, step.destination or ""))
            case "trash":
                yield MacroStep("trash")
            case "create":
                text = tidy(decode(_left_by(writer, step, step.path).data)[0])
                yield MacroStep("create", new=text, target=_creation(subject, step.path))
            case "edit":
                path = writer.journal.path_of_version(step.id)
                before = Content(path, writer.journal.version_bytes(step.id))
                yield from steps_between(before, _left_by(writer, step, path))


def _renaming(path: str, destination: str) -> Target:
    target = _target(path, destination)
    if target.name:
        raise RequestError(
            f"The name {target.name} does not follow from {posixpath.basename(path)}, "
            "so no other file can take it."
        )
    return target


def _creation(subject: str, path: str) -> Target:
    if not subject:
        return Target("", relative=True, name=posixpath.basename(path))
    return replace(_target(subject, path), extension=posixpath.splitext(path)[1])


def _target(path: str, destination: str) -> Target:
    (folder, name), (new_folder, new_name) = map(posixpath.split, (path, destination))
    below = posixpath.relpath(f"/{new_folder}", f"/{folder}")
    is_relative = below == "." or (bool(folder) and not below.startswith(".."))
    target = Target(below if is_relative else new_folder, is_relative)
    stem, new_stem = posixpath.splitext(name)[0], posixpath.splitext(new_name)[0]
    # As a word of its own: the name "data" does not follow from "a".
    if kept := re.search(rf"(?<![^\W\d_]){re.escape(stem)}(?![^\W\d_])", new_stem):
        return replace(target, prefix=new_stem[: kept.start()], suffix=new_stem[kept.end() :])
    return replace(target, name=new_name)


def _left_by(writer: Writer, step: JournalStep, path: str) -> Content:
    """The file as it is, or else as a later edit found it."""
    journal = writer.journal
    with contextlib.suppress(NoteError):
        note, current = writer.workspace.reader.read_with_bytes(path)
        for data in [current, *(journal.version_bytes(v.id) for v in journal.versions(path))]:
            after = Content(path, data)
            is_it = hash_of(data) == step.after_bytes or after.digest == step.after_content
            if is_it and len(after.locked) >= note.locked_cells:
                return after
    raise RequestError(
        f"{path} has changed, moved or been locked since, so that change cannot be told apart."
    )
