"""The vault's paths before and after a set of moves."""

import bisect
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from jupyter_mindlake.changes.relink import moved

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Relocation:
    """A path is relative to the vault's root, which is `""`. One outside the vault is absolute."""

    def __init__(self, root: str, paths: list[str], moves: dict[str, str]) -> None:
        """`root` is the vault's own path, with a slash at its end."""
        self.root, self.moves = root, moves
        self.before = {"", *paths}
        self.destinations = {path: new for path in paths if (new := moved(path, moves)) != path}
        made = (each for path in moves.values() for each in list_ancestors(path))
        self.after = {*(self.destinations.get(path, path) for path in self.before), *made}

    def move(self, path: str) -> str:
        return path if is_outside(path) else moved(path, self.moves)

    def find_cause(self, *paths: str) -> str:
        """The key of `moves` that takes along the first of `paths` to move."""
        inside = (path for path in paths if not is_outside(path))
        candidates = (each for path in inside for each in (path, *list_ancestors(path)))
        return next((each for each in candidates if each in self.moves), next(iter(self.moves)))

    def join(self, directory: str, name: str) -> str:
        """Where `name` leads from `directory`."""
        path = posixpath.normpath(name if is_outside(name) else f"{self.expand(directory)}/{name}")
        return path[len(self.root) :] if f"{path}/".startswith(self.root) else path

    def expand(self, path: str) -> str:
        return path if is_outside(path) else (self.root + path).rstrip("/")

    def make_relative(self, path: str, directory: str) -> str:
        return posixpath.relpath(f"/{self.expand(path)}", f"/{self.expand(directory)}")

    def list_descendants(self, directory: str, *, moving_only: bool = False) -> list[str]:
        paths = self._sorted_moving if moving_only else self._sorted_before
        if not directory:
            return paths
        start, end = (bisect.bisect_left(paths, directory + edge) for edge in "/0")  # "/" + 1
        return paths[start:end]

    @cached_property
    def _sorted_before(self) -> list[str]:
        return sorted(self.before - {""})

    @cached_property
    def _sorted_moving(self) -> list[str]:
        return sorted(self.destinations)


def is_outside(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


def list_ancestors(path: str) -> Iterator[str]:
    """The directories above `path`, from the nearest to the vault's root."""
    while path:
        path = path.rpartition("/")[0]
        yield path
