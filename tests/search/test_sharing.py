import pytest

from jupyter_mindlake import MindlakeError, Vault
from tests.support.command import mindlake
from tests.support.files import code, notebook, write
from tests.support.object_store import WEED, ObjectStore


@pytest.fixture
def store(tmp_path):
    if not WEED:
        pytest.skip("SeaweedFS is not installed")
    started = ObjectStore(tmp_path / "seaweedfs")
    yield started
    started.stop()


def paths(vault, query):
    return sorted(hit.path for hit in vault.search(query))


def test_a_team_searches_an_index_in_s3_with_keys_that_cannot_write(
    root, tmp_path, store, monkeypatch
):
    def become(user):
        for name, value in {
            "MINDLAKE_HOME": str(tmp_path / user),
            **store.environment(user),
        }.items():
            monkeypatch.setenv(name, value)

    def publish():
        become("publisher")
        assert mindlake(root, "share", "--publish", "s3://team/lake").stderr == ""
        become("reader")

    cell = "walrus_weight = 1200"
    write(root, {"a.md": "A walrus.", "b.md": "A walrus too.", "c.ipynb": notebook(code(cell))})
    write(root, {"car.md": "The automobile needs new tyres."})
    become("publisher")
    mindlake(root, "index", "--meaning")
    publish()
    with Vault(root) as vault:
        vault.call("use_index", address="s3://team/lake")
        assert paths(vault, "walrus") == ["a.md", "b.md", "c.ipynb"]
        assert vault.index(meaning=True).understood == 4
        assert vault.search("vehicle repairs")[0].path == "car.md"

        write(root, {"b.md": "---\nlocked: true\n---\nA walrus too.", "d.md": "A new walrus."})
        write(root, {"a.md": "A walrus, edited.", "c.ipynb": notebook(code(cell, tags=["locked"]))})
        assert paths(vault, '"walrus"') == ["a.md"]
        publish()
        vault.index()
        assert paths(vault, '"walrus"') == ["a.md", "d.md"]
        assert not list((tmp_path / "reader").rglob("*.lance"))

        store.stop()
        with pytest.raises(MindlakeError, match="s3://team/lake cannot be used"):
            vault.index()


def test_a_shared_index_is_for_one_vault_and_keeps_no_locked_text(root, tmp_path, vault):
    shelf, private = tmp_path / "shelf", tmp_path / "private"
    write(root, {"a.md": "A walrus.", "b.md": "Narwhal."})
    write(private, {"mine.md": "My walrus."})
    vault.call("publish_index", address=str(shelf))
    write(root, {"b.md": "---\nlocked: true\n---\nNarwhal."})
    vault.call("publish_index", address=str(shelf))
    assert not any(b"arwhal" in file.read_bytes() for file in shelf.rglob("*") if file.is_file())
    vault.call("use_index", address=str(tmp_path / "nothing"))
    with pytest.raises(MindlakeError, match="No index is published"):
        vault.search("walrus")
    with Vault(private) as other:
        assert paths(other, "walrus") == ["mine.md"]
