import dataclasses

import pytest

from jupyter_mindlake.connections.api.providers import PROVIDERS
from tests.support.loopback import Loopback

KEY = "test-key-0123456789"


@pytest.fixture
def provider(monkeypatch):
    """Puts a loopback server in the place of a provider, with a key in the environment."""
    servers = []

    def start(name, respond, key=KEY):
        servers.append(Loopback(respond))
        monkeypatch.setitem(
            PROVIDERS, name, dataclasses.replace(PROVIDERS[name], base_url=servers[-1].url)
        )
        if key:
            monkeypatch.setenv(PROVIDERS[name].variables[0], key)
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def vault(vault, root):
    """Questions about one note need no index, which keeps these tests quick."""
    (root / "note.md").write_text("# Note\n\nThe ferry leaves at nine.\n")
    return vault
