"""The report notebooks, and giving them their parameters."""

import ast
import asyncio
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jupyter_mindlake.connections.api.providers import PROVIDERS
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.worker import Worker
from jupyter_mindlake.display.report import NAMES, Report
from jupyter_mindlake.notes.code.syntax import statements_of
from jupyter_mindlake.notes.notebook import cells_of, load_json, source_of
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.text import decode

FOLDER = Path(__file__).parent.parent / "reports"


def notebook_for(reader: Reader, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """One of ours, or the notebook at an absolute path, with its parameters filled in."""
    if name in NAMES:
        data = (FOLDER / f"{name}.ipynb").read_bytes()
    elif Path(name).is_absolute():
        data = _unless_locked(reader, Path(name))
    else:
        raise RequestError(f"There is no report {name!r}. Use one of: {', '.join(NAMES)}.")
    notebook: dict[str, Any] = load_json(name, decode(data)[0])
    cells = cells_of(name, notebook)
    if notebook.get("nbformat") != 4 or not all(isinstance(c.get("metadata"), dict) for c in cells):
        raise RequestError(f"{name} is old or damaged. Open it in Jupyter and save it first.")
    known: list[str] = []
    for cell in cells:
        if "parameters" in (cell["metadata"].get("tags") or ()):
            known += [name for name, _ in _defaults_in(source_of(cell))]
            cell["source"] = _filled(source_of(cell), parameters)
    if unknown := parameters.keys() - known:
        offered = f"It has: {', '.join(known)}." if known else "No cell is tagged `parameters`."
        raise RequestError(f"The report has no parameter {min(unknown)}. {offered}")
    return notebook


async def run_report(
    reader: Reader, name: str, parameters: dict[str, Any], model: ModelChoice | None
) -> Report:
    """In a worker, as running a notebook takes over the signals of its process."""
    notebook = await asyncio.to_thread(notebook_for, reader, name, parameters)
    root = reader.root
    environment = {"MINDLAKE_VAULT": str(root), "JPY_SESSION_NAME": str(root / "report.ipynb")}
    worker = Worker("report", "jupyter_mindlake.jobs.report_runner:Runner")
    try:
        report: Report = await worker.call("run", name, notebook, environment | _naming(model))
    finally:
        worker.stop()  # its kernel ends with it
    return report


def _unless_locked(reader: Reader, file: Path) -> bytes:
    """A notebook outside the vault has its locks too."""
    if not file.is_file():
        raise RequestError(f"There is no notebook {file}.")
    if not file.is_relative_to(reader.root):
        reader = Reader(file.parent)
    return reader.read_with_bytes(file.relative_to(reader.root).as_posix())[1]


def _naming(model: ModelChoice | None) -> dict[str, str]:
    """The variables from which `choice_from_environment` gets this model back."""
    if model is None:
        return {}
    provider = PROVIDERS.get(model.kind)
    key_name = provider.variables[0] if provider and provider.variables else "MINDLAKE_API_KEY"
    return {"MINDLAKE_MODEL": model.model, "MINDLAKE_BASE_URL": model.base_url, key_name: model.key}


def _defaults_in(source: str) -> Iterator[tuple[str, ast.expr]]:
    for statement in statements_of(source):
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=default):
                yield name, default
            case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as default):
                yield name, default


def _filled(source: str, parameters: dict[str, Any]) -> str:
    lines = source.encode().split(b"\n")  # a syntax tree counts columns in bytes
    for name, default in reversed([*_defaults_in(source)]):  # so that earlier positions hold
        if name in parameters:
            first, last = default.lineno - 1, (default.end_lineno or default.lineno) - 1
            before, after = (
                lines[first][: default.col_offset],
                lines[last][default.end_col_offset :],
            )
            value = repr(_like(default, name, parameters[name])).encode()
            lines[first : last + 1] = [before + value + after]
    return b"\n".join(lines).decode()


def _like(default: ast.expr, name: str, value: Any) -> Any:
    """A command line gives only text, so it is read as what the default is."""
    kind = type(default.value) if isinstance(default, ast.Constant) else object
    if not isinstance(value, str) or kind in (str, type(None)):
        return value
    try:
        read = json.loads(value.lower() if kind is bool else value)
    except ValueError:
        read = value
    if not isinstance(read, int | float if kind is float else kind):
        raise RequestError(f"{name} must be like {ast.unparse(default)}, not {value!r}.")
    return read
