import os
import shutil

import pytest

from jupyter_mindlake import Vault
from tests.local.hub import Hub, create_hub_files
from tests.support.files import ROOT
from tests.support.jupyter import Jupyter
from tests.support.loopback import ScriptedModel


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's settings, keyring or keys, so none can make a paid call."""
    for name in os.environ:
        if name.startswith("MINDLAKE_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MINDLAKE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter-config"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter-data"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return tmp_path / "home"


@pytest.fixture
def root(tmp_path):
    """An empty vault's folder."""
    (tmp_path / "vault").mkdir()
    return tmp_path / "vault"


@pytest.fixture
def examples(root):
    """Fills `root` with the example vault."""
    shutil.copytree(
        ROOT / "notebooks", root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "Chats")
    )
    return root


@pytest.fixture
def vault(root):
    with Vault(root) as opened:
        yield opened


@pytest.fixture
def endpoint():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture
def model(endpoint, monkeypatch):
    """A scripted model that is the chosen connection."""
    monkeypatch.setenv("MINDLAKE_MODEL", "compatible:scripted")
    monkeypatch.setenv("MINDLAKE_BASE_URL", f"{endpoint.url}/v1")
    return endpoint


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A model hub on loopback, with an empty cache."""
    server = Hub(create_hub_files())
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    yield server
    server.flowing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def serve(root, tmp_path):
    """Starts JupyterLab on `root`."""
    started = []

    def start(*options, **features):
        started.append(Jupyter(root, tmp_path / f"server{len(started)}", *options, **features))
        return started[-1]

    yield start
    for server in started:
        server.stop()
