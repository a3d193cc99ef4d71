"""Files that are never seen half written, and that outlast damage."""

import contextlib
import json
import logging
import os
import shutil
import sys
import time
import uuid
from pathlib import Path
from typing import Any

from jupyter_mindlake.core.errors import StorageError
from jupyter_mindlake.core.folders import make_private

_SCRATCH_PREFIX = ".mindlake-"
_COPYFILE_ACL_AND_XATTR = 0b101


def write_atomically(file: Path, data: bytes, *, mode: int = 0o666) -> None:
    """Replace a file's bytes, keeping its attributes. `mode` is for a file that is new."""
    scratch = scratch_beside(file)
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if file.exists():
                _copy_owner(file, scratch)
                _copy_attributes(file, scratch)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.utime(scratch)
        scratch.replace(file)
    finally:
        scratch.unlink(missing_ok=True)


def _copy_owner(file: Path, scratch: Path) -> None:
    """In a shared folder, the group is what lets colleagues go on writing the file."""
    if hasattr(os, "chown"):
        status = file.stat()
        for owner in (-1, status.st_uid):  # only root may give a file away
            with contextlib.suppress(OSError):
                os.chown(scratch, owner, status.st_gid)


def _copy_attributes(file: Path, scratch: Path) -> None:
    if sys.platform == "darwin":  # `copystat` copies extended attributes on Linux only
        import ctypes

        copyfile = ctypes.CDLL(None).copyfile
        copyfile(os.fsencode(file), os.fsencode(scratch), None, _COPYFILE_ACL_AND_XATTR)
    shutil.copystat(file, scratch)


def scratch_beside(file: Path, name: str = "") -> Path:
    """A hidden name on the same file system, from which a rename is atomic."""
    return file.with_name(f"{_SCRATCH_PREFIX}{name or uuid.uuid4().hex}.tmp")


def leftover_scratch(folder: Path) -> list[Path]:
    return list(folder.glob(f"{_SCRATCH_PREFIX}*.tmp"))


def spare_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.spare")


def set_aside(file: Path, *, use_spare: bool) -> None:
    """Keep a damaged file under another name, with its spare copy or nothing in its place."""
    kept = file.with_name(f"{file.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
    shutil.copy2(file, kept)
    if use_spare:
        write_atomically(file, spare_of(file).read_bytes())
    else:
        file.unlink()
    outcome = "restored from its spare copy" if use_spare else "begun afresh"
    logging.getLogger(__name__).warning(
        "%s was damaged, and is %s. See %s.", file, outcome, kept.name
    )


def read_record(file: Path, version: int) -> dict[str, Any]:
    """Read one of our JSON files. One that does not exist is empty."""
    try:
        record = _parsed(file)
        if record is None and spare_of(file).exists() and (record := _parsed(spare_of(file))):
            set_aside(file, use_spare=True)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise StorageError(f"{file} cannot be read: {error.strerror}.") from error
    if record is None:
        raise StorageError(f"{file} is damaged. Repair or delete it.")
    if record.pop("version", version) != version:
        raise StorageError(f"{file} was written by a newer Mindlake. Upgrade to open it.")
    return record


def write_record(file: Path, version: int, record: dict[str, Any], *, spare: bool = True) -> None:
    data = json.dumps({"version": version, **record}, indent=2).encode()
    try:
        make_private(file.parent)
        # An older spare could bring back what has just been switched off or deleted.
        spare_of(file).unlink(missing_ok=True)
        write_atomically(file, data, mode=0o600)
    except OSError as error:
        raise StorageError(f"{file} cannot be written: {error.strerror}.") from error
    with contextlib.suppress(OSError):
        if spare:
            write_atomically(spare_of(file), data, mode=0o600)


def _parsed(file: Path) -> dict[str, Any] | None:
    with contextlib.suppress(ValueError):
        if isinstance(record := json.loads(file.read_bytes()), dict):
            return record
    return None
