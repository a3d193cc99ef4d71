"""An agent's process, which starts in an empty folder and never outlives us."""

import asyncio
import contextlib
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from jupyter_mindlake.connections.agents.catalog import Agent
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.notes.text import as_on_screen

_LONGEST_LINE = 50_000_000
# These hold Jupyter's token, or say where the vault is.
_WITHHELD = ("JUPYTER", "JPY_", "MINDLAKE_", "PWD", "OLDPWD")


@dataclass(frozen=True)
class Running:
    agent: Agent
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    log: IO[bytes]

    def ended_early(self) -> ModelError:
        self.log.seek(0)
        said = as_on_screen(self.log.read().decode(errors="replace")).strip()[-300:]
        return ModelError(f"{self.agent.name} stopped unexpectedly. {mask(said)}".strip())


def not_signed_in(agent: Agent) -> ModelError:
    how = f"Run `{agent.sign_in}` in a terminal" if agent.sign_in else "Sign in to it in a terminal"
    return ModelError(f"{agent.name} is not signed in. {how}, then try again.")


@contextlib.asynccontextmanager
async def launch(agent: Agent, arguments: list[str], folder: Path) -> AsyncIterator[Running]:
    if not (program := agent.program):
        raise ModelError(
            f"{agent.name} is not installed, or not on Jupyter's PATH. {agent.install}"
        )
    with tempfile.TemporaryDirectory() as private, tempfile.TemporaryFile() as log:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_WITHHELD)}
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "jupyter_mindlake.core.tether", str(os.getpid())),
                *(program, *arguments),
                cwd=make_private(folder),
                env=environment | agent.environment(Path(private)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                limit=_LONGEST_LINE,
                start_new_session=True,
            )
        except NotImplementedError as error:  # Jupyter's event loop on Windows
            raise ModelError(
                "Jupyter cannot start agents on Windows. Use WSL, or an API key."
            ) from error
        assert process.stdin
        assert process.stdout
        try:
            yield Running(agent, process.stdin, process.stdout, log)
        finally:
            # The end of its input lets an agent finish saving its session.
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), 1)
            except TimeoutError, asyncio.CancelledError:
                process.terminate()
                await process.wait()
