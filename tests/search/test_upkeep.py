import shutil
from concurrent.futures import ThreadPoolExecutor

import lancedb
import pytest

from jupyter_mindlake import Vault
from tests.search.probes import finds, index_files, index_folder, paths
from tests.support.files import code, notebook, snapshot, write
from tests.support.jupyter import wait_until
from tests.support.processes import workers

LOCK = "---\nlocked: true\n---\n"
LOCKED_SCRIPT = "# ---\n# locked: true\n# ---\n"


def test_follows_saves_renames_and_deletes(root, vault):
    finds(vault, "apple")
    write(root, {"box/a.md": "apple"})
    finds(vault, "apple", "box/a.md")
    write(root, {"box/a.md": "pear"})
    finds(vault, "pear", "box/a.md")
    assert vault.search("apple") == []
    (root / "box").rename(root / "crate")
    finds(vault, "pear", "crate/a.md")
    write(root, {"crate/b.py": "pear"})
    finds(vault, "pear", "crate/a.md", "crate/b.py")
    write(root, {".gitignore": "crate"})
    finds(vault, "pear", "crate/a.md")
    shutil.rmtree(root / "crate")
    assert vault.search("pear") == []
    assert vault.index().notes == 0
    assert list(snapshot(root)) == [".gitignore"]


def test_a_new_lock_holds_at_the_very_next_search(root, vault):
    pair = notebook(code("apple"), metadata={"jupytext": {"formats": "ipynb,py"}})
    write(root, dict.fromkeys(["a.md", "b.md", "c.md", "open.md"], "apple"))
    write(root, {"d.ipynb": pair, "d.py": "apple", "e.ipynb": pair, "f.ipynb": pair, "f.py": "x"})
    write(root, {".gitignore": "*.py", "g/a.md": "apple"})
    write(root, {"g/a.ipynb": notebook(metadata={"mindlake": {"locked": True}})})
    locks = {
        "a.md": {"a.md": LOCK + "apple"},
        "b.md": {".mindlakeignore": "b.md"},
        "c.md": {"../.mindlakeignore": "c.md"},
        "d.ipynb": {"d.py": LOCKED_SCRIPT},
        "e.ipynb": {"e.py": LOCKED_SCRIPT},
        "g/a.md": {"g/jupytext.toml": 'formats = "ipynb,md"'},
        "f.ipynb": {"../.mindlakeignore": "c.md\nf.py"},
    }
    for path, files in locks.items():
        assert path in paths(vault.search("apple"))
        write(root, files)
        assert path not in paths(vault.search("apple"))
    write(root, {"a.md": "apple", "d.py": "apple", ".mindlakeignore": ""})
    finds(vault, "apple", "a.md", "b.md", "d.ipynb", "open.md")


def test_a_new_partner_in_another_folder_brings_its_lock(root, vault):
    formats = {"jupytext": {"formats": "nb//ipynb,src//py"}}
    write(root, {"nb/a.ipynb": notebook(code("apple"), metadata=formats)})
    finds(vault, "apple", "nb/a.ipynb")
    write(root, {"src/a.py": LOCKED_SCRIPT})
    finds(vault, "apple")


def test_locked_and_deleted_text_leaves_the_disk(root, vault):
    def traces():
        data = b"".join(file.read_bytes() for file in index_files(vault))
        table = lancedb.connect(index_folder(vault)).open_table("passages")
        rows = table.to_arrow().to_pylist()
        return {word for word in words if word.encode() in data or word in str(rows)}

    words = {"qzxjvk", "wkvzqj", "jxqwzv", "vvqkzx"}
    write(root, {f"{n}.md": f"filler {n}" for n in range(60)})
    write(root, {"a.md": "qzxjvk", "b.md": "wkvzqj", "kept.md": "vvqkzx"})
    write(root, {"c.ipynb": notebook(code("x", tags=["locked"]), code("jxqwzv"))})
    vault.index()
    assert traces() == words
    (witness := index_folder(vault) / "witness").touch()
    for word, change in {
        "qzxjvk": lambda: write(root, {"a.md": LOCK + "qzxjvk"}),
        "wkvzqj": (root / "b.md").unlink,
        "jxqwzv": lambda: write(
            root, {"c.ipynb": notebook(code("x"), code("jxqwzv", tags=["locked"]))}
        ),
    }.items():
        keyword_files = set(index_folder(vault).rglob("_indices/*/*"))
        change()
        vault.index()
        assert word not in traces()
        # Keyword indexes hold their words compressed, so no earlier one may be left.
        assert not keyword_files & set(index_folder(vault).rglob("_indices/*/*"))
    assert paths(vault.search("vvqkzx")) == ["kept.md"]
    assert witness.exists(), "the index was thrown away, not compacted"


def test_disk_use_does_not_grow_with_saves(root, vault):
    def size_after(saves):
        for save in saves:
            write(root, {"a.md": f"version {save}\n" + "words " * 500})
            finds(vault, f'"version {save}"', "a.md")
        vault.index()
        return sum(file.stat().st_size for file in index_files(vault))

    write(root, {f"{n}.md": f"filler {n}" for n in range(60)})
    early = size_after(range(3))
    size_after(range(3, 13))
    size_after(range(13, 23))
    assert size_after(range(23, 33)) < 1.5 * early


@pytest.mark.parametrize("damaged", ["*.manifest", "data/*", "_indices/*/*", "generation"])
def test_a_damaged_or_outdated_index_rebuilds_itself(root, vault, damaged):
    write(root, {"a.md": "apple"})
    vault.index()
    vault.close()
    files = list(index_folder(vault).rglob(damaged))
    assert files
    for file in files:
        file.write_text("0 something else")
    assert paths(vault.search("apple")) == ["a.md"]


def test_a_killed_worker_is_replaced_and_rebuild_starts_afresh(root, vault):
    write(root, {"a.md": "apple"})
    others = workers()
    vault.index()
    (worker,) = set(workers()) - set(others)
    worker.kill()
    write(root, {"b.md": "apple"})
    assert set(paths(vault.search("apple"))) == {"a.md", "b.md"}
    (witness := index_folder(vault) / "witness").touch()
    assert vault.index(rebuild=True).notes == 2
    assert not witness.exists()


def test_two_owners_share_one_index(root, vault):
    def save_and_find(owner, name):
        for number in range(6):
            write(root, {f"{name}{number}.md": f"apple {name}"})
            wait_until(lambda n=number: len(owner.search(name)) == n + 1)
            owner.index()

    with Vault(root) as other, ThreadPoolExecutor() as threads:
        list(threads.map(save_and_find, (vault, other), ("left", "right")))
        assert len(other.search("apple", 50)) == 12
    table = lancedb.connect(index_folder(vault)).open_table("passages")
    assert table.count_rows("kind IS NULL") == 12
