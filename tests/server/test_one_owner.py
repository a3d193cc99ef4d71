import pytest

from jupyter_mindlake import MindlakeError, Vault
from tests.support.files import write
from tests.support.jupyter import wait_until
from tests.support.processes import has_ended, workers


def test_callers_use_the_server_and_bring_their_own_model(root, serve, endpoint, monkeypatch):
    write(root, {"notes/ferry.md": "The ferry leaves at nine.\n", "outside.md": "Another ferry."})
    server = serve("--Mindlake.vault=notes")
    monkeypatch.setenv("MINDLAKE_BASE_URL", endpoint.url)
    with Vault(root / "notes") as vault:
        assert [hit.path for hit in vault.search("ferry")] == ["ferry.md"]
        assert vault.ask("When?", model="compatible:scripted").text == "Done."
        with pytest.raises(MindlakeError, match="no such note"):
            vault.ask("When?", model="compatible:scripted", scope="gone.md")
        assert workers() == []

        (worker,) = workers(server.process.pid)
        worker.kill()
        assert [hit.path for hit in vault.search("ferry")] == ["ferry.md"]

        (worker,) = workers(server.process.pid)
        server.process.kill()
        server.process.wait()
        wait_until(lambda: has_ended(worker.pid))
        assert [hit.path for hit in vault.search("ferry")] == ["ferry.md"]
