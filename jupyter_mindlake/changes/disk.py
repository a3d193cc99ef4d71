"""Carrying out one step on the disk, so that a crash leaves it wholly done or wholly not."""

import contextlib
import errno
import hashlib
import os
import shutil
from pathlib import Path

from rapidfuzz.distance import Prefix

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.journal import hash_of
from jupyter_mindlake.changes.plan import Step
from jupyter_mindlake.changes.records import JournalStep
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.storage import leftover_scratch, scratch_beside, write_atomically


class Disk:
    def __init__(self, root: Path, state: Path) -> None:
        self._root = root
        self._trash = state / "trash"

    def perform(self, step: Step) -> None:
        file, destination = self._root / step.path, self._root / (step.destination or "")
        match step.action:
            case "edit" if file.stat().st_nlink > 1:
                _write_in_place(file, step.after or b"")
            case "edit":
                write_atomically(file, step.after or b"")
            case "create":
                _require_absent(file)
                write_atomically(file, step.after or b"")
            case "move":
                _move(file, destination)
            case "copy":
                _copy(file, destination)
            case "trash":
                self._move_to_trash(file, step)
            case "recover":
                _move(self._in_trash(step), file)
            case "folder":
                file.mkdir()
            case "unfolder":
                self.remove_if_empty(step.path)  # it stays if something else is in it by now

    def adopt_as_trash(self, copy: Path, step: JournalStep) -> None:
        """Keep a copy of a file that someone else has deleted, as if this step had trashed it."""
        self._move_to_trash(copy, step)

    def read_version(self, path: str) -> Content | None:
        """Return the file as it is saved, or None if it is missing or not a valid notebook."""
        try:
            version = Content(path, (self._root / path).read_bytes())
            return version if version.digest else None  # the digest parses it
        except OSError, NoteError:
            return None

    def get_stamp(self, path: str) -> str:
        """Changes when the file is written, but not when it is renamed."""
        try:
            status = (self._root / path).stat()
        except OSError:
            return ""
        return f"{status.st_mtime_ns}:{status.st_size}"

    def remove_if_empty(self, directory: str) -> bool:
        try:
            (self._root / directory).rmdir()
        except OSError:
            return False
        return True

    def shows_done(self, step: JournalStep) -> bool:
        """Whether a step happened, judged from the files, after a crash left that unrecorded."""
        file, destination = self._root / step.path, self._root / (step.destination or "")
        match step.action:
            case "edit" | "create":
                return self._holds(step)
            case "move":
                return self.has_moved(step)
            case "copy":
                return destination.exists()
            case "trash":
                return self._in_trash(step).exists() and not file.exists()
            case "recover" | "folder":
                return file.exists()
        return step.action == "unfolder" and not file.exists()

    def has_moved(self, step: Step | JournalStep) -> bool:
        file, destination = self._root / step.path, self._root / (step.destination or "")
        return destination.exists() and not file.exists()

    def finish_write_in_place(self, step: JournalStep) -> None:
        """Complete an edit to a hard-linked file that a crash left partly written."""
        file = self._root / step.path
        with contextlib.suppress(FileNotFoundError):
            old, new = (side.read_bytes() for side in _get_recovery_files(file))
            data = file.read_bytes()
            written = Prefix.similarity(data, new)
            # Any other content was written since the crash, and must stay.
            if hash_of(new) == step.after_bytes and data[written:] == old[written:]:
                _overwrite(file, new)

    def sweep(self, step: JournalStep) -> None:
        """Remove the scratch files that a crash in this step may have left."""
        for path in (step.path, step.destination or step.path):
            for scratch in leftover_scratch((self._root / path).parent):
                _remove(scratch)

    def fingerprint(self, path: str) -> str:
        """Changes when anything at or under `path` does, and is the same for a copy."""
        top = self._root / path
        marks = []
        for file in sorted(filter(Path.is_file, (top, *top.rglob("*")))):
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            marks.append((file.relative_to(top).as_posix(), digest))
        return hash_of(repr(marks).encode())

    def _holds(self, step: JournalStep) -> bool:
        saved = self.read_version(step.path)
        return saved is not None and saved.digest == step.after_content

    def _move_to_trash(self, file: Path, step: Step | JournalStep) -> None:
        directory = make_private(self._in_trash(step).parent)
        try:
            _move(file, self._in_trash(step))
        except OSError:
            with contextlib.suppress(OSError):
                directory.rmdir()
            raise

    def _in_trash(self, step: Step | JournalStep) -> Path:
        return self._trash / (step.destination or "") / Path(step.path).name


def _move(source: Path, destination: Path) -> None:
    if not (destination.exists() and destination.samefile(source)):
        _require_absent(destination)
    try:
        source.rename(destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy(source, destination)  # our trash is often on another disk than the vault
        try:
            removed = source.rename(scratch_beside(source))
        except OSError:
            _remove(destination)
            raise
        _remove(removed)


def _write_in_place(file: Path, data: bytes) -> None:
    """Replacing a file would cut its other hard links. Copies beside it cover a crash."""
    old, (old_copy, new_copy) = file.read_bytes(), _get_recovery_files(file)
    try:
        write_atomically(old_copy, old, mode=0o600)
        write_atomically(new_copy, data, mode=0o600)
        try:
            _overwrite(file, data)
        except OSError:
            _overwrite(file, old)  # needs no new disk blocks
            raise
    finally:
        old_copy.unlink(missing_ok=True)
        new_copy.unlink(missing_ok=True)


def _get_recovery_files(file: Path) -> tuple[Path, Path]:
    name = hash_of(os.fsencode(file.name))[:16]
    return scratch_beside(file, f"{name}-old"), scratch_beside(file, f"{name}-new")


def _overwrite(file: Path, data: bytes) -> None:
    with file.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())


def _copy(source: Path, destination: Path) -> None:
    scratch = scratch_beside(destination)
    try:
        if source.is_dir():
            shutil.copytree(source, scratch, symlinks=True)
        else:
            shutil.copy2(source, scratch)
        _require_absent(destination)
        scratch.rename(destination)
    finally:
        _remove(scratch)


def _require_absent(file: Path) -> None:
    if os.path.lexists(file):
        raise ChangeError(f"{file.name} already exists, and nothing is ever overwritten.")


def _remove(scratch: Path) -> None:
    if scratch.is_dir():
        for directory, _, _ in scratch.walk():  # a copy of a read-only directory is read-only
            directory.chmod(0o700)
        shutil.rmtree(scratch)
    else:
        scratch.unlink(missing_ok=True)
