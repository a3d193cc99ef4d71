"""What no plan may do, whoever approves it."""

import os
import posixpath
from pathlib import Path

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import unlocks
from jupyter_mindlake.changes.plan import Step
from jupyter_mindlake.core.errors import ChangeError, LockedNoteError, UnreadableNoteError
from jupyter_mindlake.notes.boundary import LOCKED, is_within
from jupyter_mindlake.notes.formats import format_of
from jupyter_mindlake.notes.reader import Reader


def check_steps(reader: Reader, steps: list[Step]) -> None:
    claimed: set[str] = set()
    for step in steps:
        if not step.path or reader.boundary.resolve(step.path) != step.path:
            raise ChangeError(f"{step.path or 'The vault itself'} cannot be changed by that name.")
        file = reader.root / step.path
        if step.action == "edit":
            _require_writable(step.path, file)
        elif step.action in ("move", "copy", "trash"):
            _check_source(reader, step, file)
        if target := _new_path(step):
            _require_vacant(reader, step, target, claimed)


def require_locks_kept(before: Content, after: Content) -> None:
    if unlocks(before, after):
        raise ChangeError(f"That would change or unlock a locked cell of {before.path}.")


def _new_path(step: Step) -> str | None:
    if step.action in ("move", "copy"):
        return step.destination
    return step.path if step.action in ("create", "folder", "recover") else None


def _require_writable(path: str, file: Path) -> None:
    if file.exists() and not (os.access(file, os.W_OK) and file.stat().st_mode & 0o222):
        raise ChangeError(f"{path} is read-only.")


def _require_vacant(reader: Reader, step: Step, target: str, claimed: set[str]) -> None:
    file, source = reader.boundary.locate(target), reader.root / step.path
    # Where letter case is ignored, a rename that changes only case finds itself in the way.
    changes_case = target != step.path and target.lower() == step.path.lower()
    is_itself = step.action == "move" and changes_case and file.exists() and file.samefile(source)
    if (os.path.lexists(reader.root / target) and not is_itself) or target.lower() in claimed:
        raise ChangeError(f"{target} already exists, and nothing is ever overwritten.")
    claimed.add(target.lower())


def _check_source(reader: Reader, step: Step, file: Path) -> None:
    if not file.exists():
        raise ChangeError(f"{step.path} does not exist.")
    if step.action != "trash" and step.destination:
        if is_within(step.destination, step.path):
            raise ChangeError(f"{step.path} cannot go to {step.destination}.")
        # Another parser would not see the locks, or would run as code what was only text.
        if file.is_file() and _kind(step.path) != _kind(step.destination):
            raise ChangeError(f"{step.path} must keep its file type.")
    inside = [file] if file.is_file() else list(file.rglob("*"))
    for each in inside:
        path = each.relative_to(reader.root).as_posix()
        if reader.is_locked(path) or each.name == ".mindlakeignore":
            raise LockedNoteError(
                step.path, LOCKED if each == file else "it holds something locked"
            )
        if step.action == "trash" and each.is_file() and _locked_cells(reader, path):
            raise LockedNoteError(step.path, "it holds a locked cell")


def _locked_cells(reader: Reader, path: str) -> int:
    try:
        return reader.read(path).locked_cells if "/." not in f"/{path}" else 0
    except UnreadableNoteError:
        return 0


def _kind(path: str) -> object:
    return format_of(path) or posixpath.splitext(path)[1].lower()
