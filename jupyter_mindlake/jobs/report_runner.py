"""The worker that runs a report in a kernel, and keeps its prose and outputs."""

import html
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from jupyter_mindlake.core import errors
from jupyter_mindlake.core.errors import RequestError, WorkerError
from jupyter_mindlake.display.markup import stylesheet, text
from jupyter_mindlake.display.prose import prose_html
from jupyter_mindlake.display.report import NAMES, Report
from jupyter_mindlake.notes.locks import cell_is_locked
from jupyter_mindlake.notes.text import as_on_screen

_TITLE = re.compile(r"<h1>([^<]*)")


class Runner:
    def run(self, name: str, document: dict[str, Any], environment: dict[str, str]) -> Report:
        notebook = nbformat.reads(json.dumps(document), as_version=4)
        with tempfile.TemporaryDirectory() as scratch:
            # A kernel imports from its folder, so ours must not start in the vault.
            folder = scratch if name in NAMES else Path(name).parent
            _execute(notebook, scratch, folder, environment)
        shown = (cell for cell in notebook.cells if not cell_is_locked(cell.metadata))
        body = "\n".join(map(_cell_html, shown)).replace(stylesheet(), "")
        title = _TITLE.search(body)
        return Report(html.unescape(title[1]) if title else Path(name).stem, body)


def _execute(notebook: Any, scratch: str, folder: str | Path, environment: dict[str, str]) -> None:
    # Without folders of kernels, `python3` is this very interpreter, which has our libraries.
    kernels = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    if os.name == "posix":  # other users of this computer could listen on a port
        manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
    client = NotebookClient(notebook, manager, timeout=None, shutdown_kernel="immediate")
    client.store_widget_state = False
    try:
        client.execute(cwd=str(folder), env=os.environ | environment, cleanup_kc=True)
    except CellExecutionError as error:
        ours = hasattr(errors, error.ename)
        cause = error.evalue if ours else f"{error.ename}: {error.evalue}"
        raise RequestError(f"The report failed. {cause}") from error
    except DeadKernelError as error:
        raise WorkerError("The report's kernel stopped, perhaps for lack of memory.") from error


def _cell_html(cell: Any) -> str:
    if cell.cell_type == "markdown":
        return prose_html(cell.source)
    return "\n".join(map(_output_html, cell.get("outputs", ())))


def _output_html(output: Any) -> str:
    """Warnings are left out, as is the code."""
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"])
    for media_type in ("image/png", "image/jpeg"):
        if media_type in data:
            return f'<img alt="" src="data:{media_type};base64,{html.escape(data[media_type])}">'
    if "image/svg+xml" in data:
        return str(data["image/svg+xml"])
    if "text/markdown" in data:
        return prose_html(data["text/markdown"])
    plain = output.text if output.get("name") == "stdout" else data.get("text/plain", "")
    return f"<pre>{text(as_on_screen(plain))}</pre>" if plain else ""
