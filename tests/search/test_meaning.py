import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.index.embedder import Embedder
from jupyter_mindlake.index.results import NO_FILTERS
from tests.search.probes import copy_embedding_model, paths, vector_tables
from tests.support.files import write
from tests.support.jupyter import wait_until

NOTES = {
    "one.md": "The puppy barked and chased a ball around the garden.",
    "two.md": "Interest rates rose and the stock market fell.",
    "three.md": "A kitten purred and played with a ball of wool.",
}


@pytest.fixture
def embedding_model(tmp_path):
    return copy_embedding_model(tmp_path / "model")


@pytest.fixture
def embedded(monkeypatch):
    texts, embed_all = [], Embedder.embed_all
    monkeypatch.setattr(
        Embedder, "embed_all", lambda e, new: texts.extend(new) or embed_all(e, new)
    )
    return texts


def test_meaning_finds_paraphrases_and_follows_a_change_of_model(root, vault, embedding_model):
    write(root, NOTES)
    assert vault.search("dog") == []
    assert vault.index(meaning=True).understood == 3
    assert vault.search("dog")[0].path == "one.md"
    assert paths(vault.related("one.md")) == ["three.md", "two.md"]
    (before,) = vector_tables(vault)

    SettingsStore(Policy()).update({"embedding_model": embedding_model})
    wait_until(lambda: paths(vault.search("economy", 1)) == ["two.md"])
    assert vault.index().understood == 3
    (after,) = vector_tables(vault)
    assert after.name != before.name


def test_only_changed_passages_are_embedded(root, start_host, embedding_model, embedded):
    text = "".join(
        f"## Part {n}\n" + f"Sentence number {n} goes on. " * 25 + "\n" for n in range(8)
    )
    write(root, {"a.md": text})
    host = start_host()
    host.complete(embedding_model, rebuild=False)
    assert len(embedded) == 8
    write(root, {"a.md": text.replace("Part 3", "Part three")})
    host.complete(embedding_model, rebuild=False)
    assert len(embedded) == 9
    assert start_host().complete(embedding_model, rebuild=False).understood == 1
    assert len(embedded) == 9


def test_a_new_note_does_not_inherit_a_deleted_notes_vectors(root, vault, embedding_model):
    write(root, {"one.md": NOTES["one.md"]})
    vault.index(meaning=True)
    (root / "one.md").unlink()
    vault.index()
    assert [table.count_rows() for table in vector_tables(vault)] == [0]
    write(root, {"two.md": NOTES["two.md"]})
    vault.index()
    assert paths(vault.search("economy")) == ["two.md"]
    assert vault.search("dog") == []


def test_keywords_work_during_the_first_embedding(root, start_host, embedding_model, monkeypatch):
    started, finish, embed_all = threading.Event(), threading.Event(), Embedder.embed_all

    def held(embedder, texts):
        started.set()
        finish.wait()
        return embed_all(embedder, texts)

    monkeypatch.setattr(Embedder, "embed_all", held)
    write(root, {**NOTES, "empty.md": "***"})
    host = start_host()
    with ThreadPoolExecutor() as threads:
        indexing = threads.submit(host.complete, embedding_model, rebuild=False)
        try:
            assert started.wait(60)
            searching = threads.submit(host.search, embedding_model, "puppy", NO_FILTERS, 5, False)
            assert paths(searching.result(60)) == ["one.md"]
        finally:
            finish.set()
        assert indexing.result().understood == 4


def test_an_unusable_model_is_reported_and_keywords_go_on(root, start_host, tmp_path):
    write(tmp_path / "bad", {"tokenizer.json": "{", "onnx/model.onnx": "x"})
    write(root, NOTES)
    host, model = start_host(), str(tmp_path / "bad")
    with pytest.raises(ModelError, match="not a usable"):
        host.complete(model, rebuild=False)
    assert paths(host.search(model, "puppy", NO_FILTERS, 5, False)) == ["one.md"]
