"""Search a folder of notebooks and notes, ask it questions, and change it safely."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.core.place import Place

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from jupyter_mindlake.vault import Vault

__all__ = ["MindlakeError", "Place", "Vault"]


def __getattr__(name: str) -> Any:
    # Jupyter imports this package as it starts, so nothing more is loaded until it is wanted.
    if name == "Vault":
        from jupyter_mindlake.vault import Vault

        return Vault
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def load_ipython_extension(shell: InteractiveShell) -> None:
    from jupyter_mindlake.magics.magic import load

    load(shell)


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyter-mindlake"}]


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    from jupyter_mindlake.server.extension import Mindlake

    return [{"module": "jupyter_mindlake.server.extension", "app": Mindlake}]
