import pytest

from jupyter_mindlake.core.errors import LockedNoteError, UnreadableNoteError
from jupyter_mindlake.notes.reader import Reader
from tests.support.files import code, markdown, notebook, write

LOCK = {"mindlake": {"locked": True}}
OPEN, LOCKED = notebook(code("x")), notebook(code("x"), metadata=LOCK)
SCRIPT, LOCKED_SCRIPT = "# %%\nx\n", "# ---\n# locked: true\n# ---\nx\n"


def paired(formats, **metadata):
    return notebook(code("x"), metadata={"jupytext": {"formats": formats}, **metadata})


FILES = {
    "plain.md": "---\nlocked: true\n---\n",
    "case.md": "---\nLocked: YES\n---\n",
    "quoted.md": "---\n\"locked\": 'true'\n---\n",
    "flow.md": "---\n{a: 1, locked: true}\n---\n",
    "invalid.md": "---\na: [\nlocked: true\n---\n",
    "unclear.md": "---\nlocked: maybe\n---\n",
    "unclosed.md": "---\nlocked: true\ntext",
    "comment.md": "--- # private\nlocked: true\n---\n",
    "windows.md": "---\r\nlocked: true\r\n---\r\n".encode("utf-16"),
    "long.md": f"---\na: {'x' * 70_000}\nlocked: true\n---\n",
    "plain.txt": "\ufeff\n---\nlocked: true\n---\n",
    "plain.ipynb": LOCKED,
    "case.ipynb": notebook(metadata={"MindLake": {"LOCKED": "True"}}),
    "unclear.ipynb": notebook(metadata={"mindlake": "locked"}),
    "conflict.ipynb": "<<<<<<< HEAD\n" + LOCKED,
    "front.ipynb": notebook(markdown("---\nlocked: true\n---")),
    "header.py": LOCKED_SCRIPT,
    "late.py": "#!/usr/bin/env python\n\n# ---\n# locked: true",
    "percent.py": '# %% tags=["a", "locked"]\n',
    "light.py": '# + {"tags": ["Locked"]}\n',
    "wide.py": f'# %% colab="{"x" * 900}" tags=["locked"]\n',
    "fence.md": '```python tags=["locked"]\n```\n',
    "myst.md": "```{code-cell}\n:tags: [locked]\n```\n",
    "myst-list.md": "```{code-cell}\n---\ntags:\n  - a\n  - locked\n---\n```\n",
    "list.qmd": "```{python}\n#| tags:\n#|   - locked\n```\n",
    "chunk.Rmd": '```{r tags=c("locked")}\n```\n',
}
PAIRS = {
    "percent script": ("a.py", {"a.py": SCRIPT, "a.ipynb": LOCKED}),
    "locked script": ("a.ipynb", {"a.py": LOCKED_SCRIPT, "a.ipynb": paired("ipynb,py")}),
    "declared": ("a.md", {"a.md": "x", "a.ipynb": paired("ipynb,md", **LOCK)}),
    "folders": (
        "nb/a.ipynb",
        {"nb/a.ipynb": paired("nb//ipynb,src//py"), "src/a.py": LOCKED_SCRIPT},
    ),
    "configured": (
        "a.py",
        {"a.py": "x", "a.ipynb": LOCKED, "jupytext.toml": 'formats = "ipynb,py"'},
    ),
    "configured above": (
        "a.py",
        {
            "a.py": "x",
            "a.ipynb": LOCKED,
            "../pyproject.toml": '[tool.jupytext]\nformats = "ipynb,py"',
        },
    ),
    "pattern": ("a.py", {"a.py": SCRIPT, "a.ipynb": OPEN, ".mindlakeignore": "*.ipynb"}),
    "cell": ("a.py", {"a.py": SCRIPT, "a.ipynb": notebook(code("x", tags=["locked"]))}),
}


@pytest.mark.parametrize("path", FILES)
def test_a_mark_in_a_file_locks_it(read, reader, path):
    with pytest.raises(LockedNoteError):
        read(path, FILES[path])
    assert reader.is_locked(path)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.md", "---\nlocked: false\nunlocked: true\ntags: [locked]\n---\nlocked: true"),
        ("a.py", '# %% tags=["locked-in"]\nlocked = True'),
        ("a.ipynb", notebook(code("x"), metadata={"mindlake": {"locked": False}})),
    ],
)
def test_the_word_alone_locks_nothing(read, path, content):
    assert read(path, content).blocks


def test_a_locked_cell_keeps_only_its_place(read):
    note = read("a.ipynb", notebook(code("secret", "secret", tags=["LOCKED"]), code("open")))
    assert "secret" not in repr(note)
    assert [cell.locked for cell in note.cells] == [True, False]


def test_a_lock_holds_until_its_removal_is_saved(root, reader):
    write(root, {"a.ipynb": notebook(code("x", tags=["locked"])), "b.ipynb": OPEN})
    for path, unsaved in (("a.ipynb", OPEN), ("b.ipynb", LOCKED)):
        with pytest.raises(LockedNoteError):
            reader.read(path, unsaved.encode())


@pytest.mark.parametrize("case", PAIRS)
def test_either_half_of_a_pair_locks_both(root, reader, case):
    path, files = PAIRS[case]
    write(root, files)
    with pytest.raises(LockedNoteError):
        reader.read(path)


def test_a_namesake_is_not_a_pair(root, read):
    write(root, {"a.ipynb": LOCKED, "pyproject.toml": "tool = 1"})
    assert read("a.md", "text").partners == ()


def test_a_pair_whose_locks_cannot_be_read_stays_shut(root, read):
    write(root, {"a.ipynb": "{"})
    with pytest.raises(UnreadableNoteError, match="its pair"):
        read("a.py", SCRIPT)


@pytest.mark.parametrize(
    "files",
    [
        {".mindlakeignore": "private/"},
        {".mindlakeignore": "*.MD"},
        {".mindlakeignore": "private\\a.md"},
        {".mindlakeignore": "private\r\n".encode("utf-16")},
        {".mindlakeignore": "!"},
        {".mindlakeignore": "[z-a]"},
        {"Private/.mindlakeignore": "a.md"},
        {"../.mindlakeignore": "vault/private"},
        {"../.mindlakeignore": "vault"},
        {".mindlakeignore": "a.md", "Private/.mindlakeignore": "!a.md"},
    ],
    ids=str,
)
def test_patterns_lock(root, files):
    write(root, {"Private/a.md": "text", **files})
    with pytest.raises(LockedNoteError):
        Reader(root).read("Private/a.md")
    assert "Private/a.md" not in [entry.path for entry in Reader(root).walk()]
