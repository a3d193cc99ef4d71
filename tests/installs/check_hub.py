"""A real JupyterHub on loopback, whose two users have system ids of their own."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import chromium  # noqa: F401
from tests.support.files import write
from tests.support.jupyter import PYTHON, wait_until
from tests.support.object_store import free_ports

USERS = {"ada": 61001, "bob": 61002}
BIN = Path(PYTHON).parent
CONFIG = """
import os
from jupyterhub.spawner import SimpleLocalProcessSpawner

class Spawner(SimpleLocalProcessSpawner):
    def make_preexec_fn(self, name):
        def become():
            os.chdir(self.home_dir)
            os.setgroups([])
            os.setgid({users}[name])
            os.setuid({users}[name])
        return become

c.JupyterHub.spawner_class = Spawner
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.Spawner.cmd = "{bin}/jupyterhub-singleuser"
c.Spawner.home_dir_template = "{homes}/{{username}}"
c.Spawner.environment = {{"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}}
c.Spawner.args = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
"""

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as two users")


def as_user(name, homes, *command):
    ids = {"user": USERS[name], "group": USERS[name], "extra_groups": []}
    environment = {"HOME": str(homes / name), "USER": name, "PATH": os.defpath}
    return subprocess.run(
        command, cwd=homes / name, env=environment, capture_output=True, text=True, **ids
    )


@pytest.fixture
def homes():
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    for name, id_ in USERS.items():
        # Readable by all, as on many systems, so that only our own permissions protect anything.
        write(folder, {f"{name}/plan.md": f"The walrus of {name}."})
        for each in (folder / name, folder / name / "plan.md"):
            os.chown(each, id_, id_)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def hub(tmp_path, homes):
    ports = free_ports(3)
    write(
        tmp_path,
        {"jupyterhub_config.py": CONFIG.format(users=USERS, ports=ports, bin=BIN, homes=homes)},
    )
    environment = {"PATH": os.environ["PATH"]}
    with subprocess.Popen([BIN / "jupyterhub"], cwd=tmp_path, env=environment) as process:
        url = f"http://127.0.0.1:{ports[0]}"

        def is_up():
            try:
                return httpx2.get(f"{url}/hub/health", trust_env=False).is_success
            except httpx2.TransportError:
                return False

        wait_until(is_up)
        yield url
        process.terminate()


def test_two_users_see_nothing_of_each_other(hub, homes, endpoint, chromium):  # noqa: F811
    pages = {}
    for name in USERS:
        page = pages[name] = chromium.new_context().new_page()
        page.goto(f"{hub}/hub/login")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Username").press("Enter")
        expect(page.get_by_role("button", name="Your own API key")).to_be_visible(timeout=60_000)

    def call(name, operation, server=None, **parameters):
        address = f"{hub}/user/{server or name}/mindlake/api/{operation}"
        cookies = pages[name].context.cookies(f"{hub}/user/{name}/")
        headers = {"X-XSRFToken": next(c["value"] for c in cookies if c["name"] == "_xsrf")}
        reply = pages[name].request.post(address, data=parameters, headers=headers)
        return json.loads(reply.text().splitlines()[0])["value"] if reply.ok else reply.status

    chosen = {"ai": True, "model": "compatible:scripted", "base_url": f"{endpoint.url}/v1"}
    call("ada", "configure", changes=chosen)
    call("ada", "check_provider", provider="compatible", key="ada-secret-key")
    endpoint.will("It is ada's [1].")
    pages["ada"].get_by_label("Message").fill("Whose walrus?")
    pages["ada"].get_by_label("Message").press("Enter")
    pages["ada"].get_by_role("button", name="Source 1").click()
    expect(pages["ada"].locator(".jp-FileEditor")).to_contain_text("The walrus of ada.")
    assert endpoint.requests[-1].headers["authorization"] == "Bearer ada-secret-key"
    wait_until(lambda: call("ada", "chats"))

    assert (call("bob", "chats"), call("bob", "setup")["chat"]) == ([], None)
    assert call("bob", "search", query="walrus")[0]["snippet"] == "The walrus of bob."
    assert call("bob", "chats", server="ada") == 403
    readable = as_user(
        "bob",
        homes,
        "grep",
        "--exclude=plan-checkpoint.md",
        "-rlsiE",
        "secret-key|walrus",
        homes / "ada",
    ).stdout
    assert readable.split() == [str(homes / "ada" / "plan.md")]

    # The command line finds its own user's server, through the Hub's token.
    endpoint.will("Still ada's.")
    assert "Still ada's." in as_user("ada", homes, BIN / "mindlake", "ask", "Again?").stdout
    assert "AI is off" in as_user("bob", homes, BIN / "mindlake", "ask", "Again?").stderr
