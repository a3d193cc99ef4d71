"""A real JupyterLab server."""

import json
import os
import subprocess
import sys
import sysconfig
import time
import uuid
from pathlib import Path

import httpx2

COLLABORATION = Path(sys.prefix) / "collaboration"
PYTHON = os.environ.get("SERVER_PYTHON", sys.executable)
"""Another installation can be put to the same tests."""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


class Jupyter:
    """Serves under a base URL, as on a Hub."""

    def __init__(self, root, scratch, *options, collaboration=False, jupytext=False):
        self.token = uuid.uuid4().hex
        scratch.mkdir(parents=True, exist_ok=True)
        self.log = scratch / "jupyter.log"
        settings = scratch / "settings" / "@jupyterlab"
        for name, values in {
            "apputils-extension/notification": {"fetchNews": "false"},
            "docmanager-extension/plugin": {"autosave": False},
        }.items():
            (settings / name).parent.mkdir(parents=True, exist_ok=True)
            (settings / f"{name}.jupyterlab-settings").write_text(json.dumps(values))
        environment = os.environ | {
            "JUPYTER_RUNTIME_DIR": str(scratch),
            "JUPYTERLAB_SETTINGS_DIR": str(scratch / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "workspaces"),
        }
        if collaboration:
            for name, folder in {
                "PYTHONPATH": sysconfig.get_path("purelib", vars={"base": COLLABORATION}),
                "JUPYTER_PATH": str(COLLABORATION / "share" / "jupyter"),
                "JUPYTER_CONFIG_PATH": str(COLLABORATION / "etc" / "jupyter"),
            }.items():
                environment[name] = os.pathsep.join(filter(None, [folder, environment.get(name)]))
        command = [
            *(PYTHON, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.port=0",
            "--ServerApp.base_url=/user/ada/",
            f"--ServerApp.root_dir={root}",
            f"--ServerApp.jpserver_extensions=jupyterlab_jupytext={jupytext}",
            f"--IdentityProvider.token={self.token}",
            "--LabApp.expose_app_in_browser=True",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            *options,
        ]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=scratch, env=environment, stderr=log)
        details = scratch / f"jpserver-{self.process.pid}.json"
        wait_until(
            lambda: self.process.poll() is not None or (details.exists() and details.stat().st_size)
        )
        assert self.process.poll() is None, self.log.read_text()
        self.url = json.loads(details.read_text())["url"]
        self.http = httpx2.Client(
            base_url=self.url,
            headers={"Authorization": f"token {self.token}"},
            timeout=60,
            trust_env=False,
        )
        self.http.get("api/status").raise_for_status()

    def call(self, operation, **parameters):
        reply = self.http.post(f"mindlake/api/{operation}", json=parameters).raise_for_status()
        *values, last = map(json.loads, reply.text.splitlines())
        assert last == {"end": True}, last
        return values[-1]["value"]

    def stop(self):
        self.http.close()
        self.process.terminate()
        self.process.wait(30)
