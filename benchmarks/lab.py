"""A JupyterLab server for a benchmark."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from jupyter_mindlake.owner.address import Address, servers_of


@contextlib.contextmanager
def lab_on(root: Path) -> Iterator[Address]:
    options = ["--no-browser", "--allow-root", "--port=0", "--ip=127.0.0.1"]
    options += [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    environment = os.environ | {"JUPYTERLAB_WORKSPACES_DIR": f"{os.environ['MINDLAKE_HOME']}/tabs"}
    with subprocess.Popen(command, cwd=root, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            while not servers_of(root) and server.poll() is None:
                time.sleep(0.2)
            yield servers_of(root)[0]
        finally:
            server.terminate()
