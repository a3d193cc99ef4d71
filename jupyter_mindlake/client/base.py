"""Finding a vault's owner, and sending it requests."""

import contextlib
import os
import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from jupyter_mindlake.client.decoding import decode, encode
from jupyter_mindlake.client.table import Table
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.display.kernel import notebook_folder
from jupyter_mindlake.display.markup import Links
from jupyter_mindlake.owner import remote
from jupyter_mindlake.owner.address import servers_of

if TYPE_CHECKING:
    from jupyter_mindlake.owner.in_process import InProcess

T = TypeVar("T")


def as_paths(one_or_more: str | Iterable[str]) -> list[str]:
    return [one_or_more] if isinstance(one_or_more, str | os.PathLike) else list(one_or_more)


class Client:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """`path` defaults to `MINDLAKE_VAULT`, or else the current folder."""
        self.root = Path(path or os.environ.get("MINDLAKE_VAULT") or ".").expanduser().resolve()
        if not self.root.is_dir():
            raise RequestError(f"The vault {self.root} is not a folder.")
        self._own: InProcess | None = None
        self._starting = threading.Lock()
        self._close_own: Callable[[], object] = lambda: None

    @classmethod
    def here(cls) -> Self:
        """A notebook's vault: `MINDLAKE_VAULT`, the served vault that holds it, or its folder."""
        start = notebook_folder()
        served = next((folder for folder in (start, *start.parents) if servers_of(folder)), start)
        return cls(os.environ.get("MINDLAKE_VAULT") or served)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.root)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End this process's workers. The vault can still be used, and starts them again."""
        self._close_own()
        self._own = None

    @property
    def is_served(self) -> bool:
        """Whether calls go to a Jupyter server."""
        return bool(servers_of(self.root))

    @property
    def linker(self) -> Links:
        """Writes the links that open this vault's cells from a notebook's output."""
        return Links(self.root, self.is_served and notebook_folder().is_relative_to(self.root))

    def call(self, operation: str, **parameters: object) -> Any:
        """The JSON result of one of the owner's operations. For Mindlake's own front ends."""
        (result,) = self.request(operation, **parameters)
        return result

    def request(self, operation: str, **parameters: object) -> Generator[Any]:
        """The same, for an operation that streams. Closing the generator stops it."""
        values = encode(parameters)
        for address in servers_of(self.root):
            with contextlib.suppress(remote.UnreachableError):
                yield from remote.request(address, operation, values)
                return
        with self._starting:  # or two threads would each get an owner
            own = self._own = self._own or self._start_own()
        yield from own.request(operation, values)

    def _stream(self, kind: Any, operation: str, **parameters: object) -> Generator[Any]:
        with contextlib.closing(self.request(operation, **parameters)) as items:
            for item in items:
                yield decode(kind, item)

    def _table(self, kind: type[T], operation: str, **parameters: object) -> Table[T]:
        """The rows of an operation that gives one list, or streams several."""
        with contextlib.closing(self.request(operation, **parameters)) as lists:
            rows: list[T] = [decode(kind, row) for rows in lists for row in rows]
        return Table(rows, kind, self.linker)

    def _start_own(self) -> "InProcess":
        try:
            from jupyter_mindlake.owner.in_process import InProcess
        except ModuleNotFoundError as error:
            raise RequestError(
                f"No Jupyter server has the vault {self.root}, and this environment lacks "
                f"{error.name}. Open the vault in JupyterLab, or install Mindlake here in full."
            ) from error
        own = InProcess(self.root)
        self._close_own = weakref.finalize(self, own.close)
        return own
