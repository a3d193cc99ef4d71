"""A private SQLite file with a versioned schema, and a spare copy in case of damage."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from jupyter_mindlake.core.errors import StorageError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.storage import scratch_beside, set_aside, spare_of

_ALWAYS_COPIED_BYTES = 4_000_000
_SECONDS_BETWEEN_LARGE_COPIES = 600
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    def __init__(self, file: Path, migrations: list[str], *, disposable: bool = False) -> None:
        """Each migration is a script that raises the format's version by one. Only ever append.

        A `disposable` database is a cache: it has no spare, and starts empty after damage.
        """
        self._file = file
        self._migrations = migrations
        self._disposable = disposable
        self._is_checked = False

    @contextlib.contextmanager
    def transaction(self, *, keep_spare: bool = True) -> Iterator[sqlite3.Connection]:
        """Without `keep_spare`, the copy waits for a later one. That is for a long run of them."""
        try:
            make_private(self._file.parent)
            if not self._is_checked:
                self._repair()
            with contextlib.closing(sqlite3.connect(self._file, timeout=30)) as db:
                with db:
                    if _version(db) != len(self._migrations):
                        self._migrate(db)
                    yield db
                if db.total_changes and keep_spare and not self._disposable:
                    self._copy(db)
        except (sqlite3.DatabaseError, OSError) as error:
            self._is_checked = False
            if _is_damage(error):
                raise StorageError(
                    f"{self._file} was damaged. Try again: it repairs itself."
                ) from error
            raise StorageError(
                f"{self._file} cannot be used: {error}. Check the free space and permissions."
            ) from error

    def _repair(self) -> None:
        if self._file.exists() and not _is_sound(self._file):
            with FileLock(self._file.with_suffix(".repair")):
                spare = spare_of(self._file)
                if not _is_sound(self._file) and (self._file.stat().st_size or spare.exists()):
                    set_aside(self._file, use_spare=_is_sound(spare))
        self._is_checked = True

    def _migrate(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN IMMEDIATE")  # another process may be migrating too
        if _version(db) > len(self._migrations):
            raise StorageError(f"{self._file} was written by a newer Mindlake. Upgrade to open it.")
        for script in self._migrations[_version(db) :]:
            for statement in script.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(self._migrations)}")
        db.commit()

    def _copy(self, db: sqlite3.Connection) -> None:
        spare, scratch = spare_of(self._file), scratch_beside(self._file)
        # The write has succeeded, whatever becomes of its copy.
        with contextlib.suppress(sqlite3.DatabaseError, OSError):
            is_recent = (
                spare.exists()
                and time.time() - spare.stat().st_mtime < _SECONDS_BETWEEN_LARGE_COPIES
            )
            if is_recent and self._file.stat().st_size > _ALWAYS_COPIED_BYTES:
                return
            try:
                db.execute("PRAGMA synchronous = OFF")
                # It reads each row, so damage stops it.
                db.execute("VACUUM INTO ?", (str(scratch),))
                scratch.replace(spare)
            finally:
                scratch.unlink(missing_ok=True)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def _is_sound(file: Path) -> bool:
    if not (file.exists() and file.stat().st_size):
        return False
    try:
        with contextlib.closing(sqlite3.connect(file, timeout=30)) as db:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if _is_damage(error):
            return False
        raise
