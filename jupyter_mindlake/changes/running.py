"""Running a cell or a shell command, which always takes a person's approval of the exact text."""

import asyncio
import contextlib
import dataclasses
import os
import re
import subprocess
import tempfile
import uuid
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

import psutil

from jupyter_mindlake.changes.edits import expected_cell
from jupyter_mindlake.changes.plan import Author, TabClosedError
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.core.events import Card, CardLine
from jupyter_mindlake.notes.text import as_on_screen, decode

COMMAND_SECONDS = 300

_OUTPUT_BYTES = 20_000
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")


class _RunResult(NamedTuple):
    output: str
    failure: str = ""


async def run_cell(
    writer: Writer, author: Author, path: str, index: int, opening: str
) -> tuple[Card, str]:
    """Returns how it ended, and the cell's output."""
    workspace = writer.workspace
    note = await workspace.read(path)
    cell = expected_cell(note, index, opening)
    if cell.type != "code" or not workspace.documents.is_open(note.path):
        raise ChangeError("Only a code cell of a notebook that is open in JupyterLab can be run.")

    async def run() -> _RunResult:
        ran = await workspace.documents.run_cell(note.path, index, cell.source)
        cells = (await workspace.read(path)).cells
        outputs = [output for each in cells if each.index == ran.index for output in each.outputs]
        failure = "" if ran.has_succeeded else "The cell raised an error or was aborted."
        return _RunResult("\n".join(output.text for output in outputs), failure)

    line = CardLine(note.path, "run", diff=cell.source)
    return await _approved(writer, author, f"Run cell {index} of {note.path}", line, run)


async def run_command(writer: Writer, author: Author, command: str) -> tuple[Card, str]:
    line = CardLine(".", "run", diff=command)
    root = writer.workspace.boundary.root
    return await _approved(writer, author, f"Run `{command}`", line, lambda: _shell(command, root))


async def _approved(
    writer: Writer,
    author: Author,
    summary: str,
    line: CardLine,
    run: Callable[[], Awaitable[_RunResult]],
) -> tuple[Card, str]:
    card = Card(uuid.uuid4().hex, summary, author.name, [line])
    if not re.sub(r"[\n\t]", "", line.diff).isprintable():
        reason = "It holds invisible characters, so nobody could approve the exact text."
        return await writer.conclude(card, author, "refused", reason), ""
    if isinstance(decision := await writer.request_decision(card, author), Card):
        return decision, ""
    try:
        output, failure = await run()
    except TabClosedError:
        reason = "Its browser tab closed. The cell may still be running, so check before a rerun."
        return await writer.conclude(card, author, "interrupted", reason), ""
    except ChangeError as error:
        return await writer.conclude(card, author, "failed", str(error)), ""
    except asyncio.CancelledError:
        await writer.conclude(card, author, "interrupted", "It was stopped while it ran.")
        raise
    card = dataclasses.replace(card, lines=[dataclasses.replace(line, done=True)])
    return await writer.conclude(card, author, "failed" if failure else "applied", failure), output


async def _shell(command: str, folder: Path) -> _RunResult:
    environment = {
        name: value for name, value in os.environ.items() if not _SECRET_NAME.search(name)
    }
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        try:
            status = await asyncio.to_thread(process.wait, COMMAND_SECONDS)
        except psutil.TimeoutExpired as error:
            raise ChangeError(f"It was stopped after {COMMAND_SECONDS} seconds.") from error
        finally:
            _kill_with_children(process)
            await asyncio.to_thread(process.wait)
        output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
        text = f"{as_on_screen(decode(output.read())[0])}\n(exit status {status})"
        return _RunResult(text, f"It exited with status {status}." if status else "")


def _kill_with_children(process: psutil.Process) -> None:
    with contextlib.suppress(psutil.Error):
        for each in [*process.children(recursive=True), process]:
            with contextlib.suppress(psutil.Error):  # one that has just ended must not spare others
                each.kill()
