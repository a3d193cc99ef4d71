import pytest

from jupyter_mindlake import MindlakeError
from tests.support.files import code, markdown, notebook, write

KEY = "sk-ant-" + "A1b2C3d4" * 4
ESSAY = "".join(f"Line {number} of a long essay about bees.\n" for number in range(20))


def concerns(vault, *problems):
    return [(c.problem, str(c.place), c.detail) for c in vault.health() if c.problem in problems]


def test_how_notebooks_ran(root, vault):
    files = {
        "fine.ipynb": notebook(code("a", count=1), code("# to do"), code(""), code("b", count=5)),
        "errored.ipynb": notebook(code("a", error="KeyError: 'x'")),
        "unrun.ipynb": notebook(code("a", count=1), code("open('gone.csv')")),
        "mixed.ipynb": notebook(code("a", count=9), code("b", count=2), code("c", count=3)),
        "broken.ipynb": "",
    }
    write(root, files)
    assert concerns(vault, "errored", "unrun", "out of order", "missing data", "unreadable") == [
        ("errored", "errored.ipynb, cell 0 (errored)", "KeyError: 'x'"),
        ("missing data", "unrun.ipynb, cell 1 (never ran)", "gone.csv"),
        (
            "out of order",
            "mixed.ipynb, cell 0 (ran out of order)",
            "1 of 3 code cells ran out of order",
        ),
        ("unrun", "unrun.ipynb, cell 1 (never ran)", "1 of 2 code cells never ran"),
        ("unreadable", "broken.ipynb", "the file is empty"),
    ]


def test_credentials_are_found_and_never_repeated(root, vault):
    placeholders = "api_key = 'YOUR_API_KEY'\ntoken = 'HF_TOKEN'\nkey = os.environ['KEY']"
    cells = code(f"key = '{KEY}'", count=1), code(placeholders, "db://me:hunter22@host", count=2)
    write(root, {"n.ipynb": notebook(*cells), "a.md": f"# Keys\n\nUse {KEY} for now.\n"})
    assert concerns(vault, "credential") == [
        ("credential", "a.md, line 3", "Use [masked credential] for now."),
        ("credential", "n.ipynb, cell 0", "key = '[masked credential]'"),
        ("credential", "n.ipynb, cell 1", "In an output: db://me:[masked credential]@host"),
    ]
    assert "A1b2" not in repr(vault.health())
    assert "A1b2" not in repr(vault.cells()._repr_mimebundle_())


@pytest.mark.parametrize(
    "text",
    [
        "-----BEGIN PRIVATE KEY-----\nMC4CAQAw+BQYDK2Vw/BCIEIO1a\n-----END PRIVATE KEY-----",
        "os.environ['DB_PASSWORD'] = 'sw0rdfish'",
        "export SECRET_KEY=a1b2c3d4e5",
        "Authorization: Bearer a1b2c3.d4e5f6.a7b8c9",
        "AKIA" + "A1B2" * 4,
    ],
)
def test_each_kind_of_credential_is_found(root, vault, text):
    write(root, {"a.md": f"Keys\n\n{text}"})
    assert [place for _, place, _ in concerns(vault, "credential")] == ["a.md, line 3"]


def test_links_orphans_and_copies(root, vault):
    links = (
        "[[B]] [c](sub/c%20d.ipynb#top) [e](sub/c d.ipynb) ![](gone.png)\n\n"
        "[[Nowhere|x]] [f](sub)\n"
        "`[x](code.md)` $f[i](x)$ [w](https://x.test) [h](#top) [o](../out.md) [[1, 2]]"
    )
    files = {"a.md": links, "b.md": "b", "sub/c d.ipynb": notebook(markdown("[a](a.md)"))}
    write(root, files | {"essay.md": ESSAY, "essay copy.md": ESSAY + "And one line more."})
    assert concerns(vault, "dead link") == [
        ("dead link", "a.md, line 1", "gone.png"),
        ("dead link", "a.md, line 3", "Nowhere"),
        ("dead link", "sub/c d.ipynb, cell 0", "a.md"),
    ]
    assert {link.target for link in vault.links("a.md")} == {"b.md", "sub/c d.ipynb", "sub", None}
    assert [c.place.path for c in vault.health().where(problem="orphan")] == [
        "essay copy.md",
        "essay.md",
    ]
    (copy,) = vault.health().where(problem="copy")
    assert (copy.place.path, copy.other) == ("essay copy.md", "essay.md")


def everything(vault):
    facts = (vault.notes, vault.cells, vault.tasks, vault.lineage, vault.stale, vault.metrics)
    return repr(
        [fact() for fact in (*facts, vault.health, vault.timeline, vault.plots, vault.atlas)]
    )


def plotted(cell):
    picture = {"output_type": "display_data", "data": {"image/png": "iVBORzebra"}, "metadata": {}}
    return cell | {"outputs": [*cell["outputs"], picture]}


SECRET = plotted(code("open('zebra.csv')", "zebra AUC: 0.9", error="Zebra: no"))
LOCKED = {"mindlake": {"locked": True}}
PAIRING = 'formats = "nb//ipynb,src//py"'


@pytest.mark.parametrize(
    "lock",
    [
        {"z/n.ipynb": notebook(SECRET, metadata=LOCKED)},
        {"z/n.ipynb": notebook(SECRET | {"metadata": {"tags": ["locked"]}})},
        {".mindlakeignore": "Z/"},
        {"z/n.py": "# ---\n# locked: true\n# jupytext:\n#   formats: ipynb,py\n# ---\n"},
    ],
    ids=["notebook", "cell", "pattern", "pair"],
)
def test_a_lock_holds_in_every_fact_at_once(root, vault, lock):
    write(root, {"z/n.ipynb": notebook(SECRET), "open.md": "[n](z/n.ipynb)"})
    assert everything(vault).lower().count("zebra") > 5
    write(root, lock)
    assert "zebra" not in everything(vault).lower()
    assert concerns(vault, "dead link") == []
    with pytest.raises(MindlakeError, match="locked"):
        vault.reuse("z/n.ipynb", 0)


def test_a_wikilink_into_a_locked_folder_is_not_dead(root, vault):
    files = {"a/n.md": "[[Diary]] [[Pay]] [[Nowhere]]", "z/2026/diary.md": "x", "b/pay.md": "x"}
    write(root, files | {".mindlakeignore": "z/\npay.md"})
    assert [(link.written, link.target) for link in vault.links()] == [("Nowhere", None)]


@pytest.mark.parametrize(
    "change",
    [
        {"src/n.py": "# ---\n# locked: true\n# ---\n", "jupytext.toml": PAIRING},
        {".jupytext.toml": PAIRING, ".mindlakeignore": "src/n.py"},
        {"nb/n.py": "# %%\n1", ".mindlakeignore": "nb/n.py"},
    ],
)
def test_a_notebook_that_becomes_half_of_a_locked_pair_is_shut_at_once(root, vault, change):
    write(root, {"nb/n.ipynb": notebook(SECRET), "src/n.py": "1", ".jupytext.toml": ""})
    assert vault.metrics()
    write(root, change)
    assert vault.metrics() == []


def test_a_half_that_appears_in_a_locked_folder_shuts_the_notebook(root, vault):
    write(root, {"nb/n.ipynb": notebook(SECRET), "jupytext.toml": PAIRING})
    assert vault.metrics()
    write(root, {".mindlakeignore": "src/", "src/n.py": "1"})
    assert vault.metrics() == []


@pytest.mark.parametrize("scope", ["nowhere", "../", ".git"])
def test_a_wrong_scope_is_refused(vault, scope):
    with pytest.raises(MindlakeError, match=scope):
        vault.health(scope)


def test_a_locked_note_is_refused_as_a_scope(root, vault):
    write(root, {"n.ipynb": notebook(SECRET, metadata=LOCKED)})
    with pytest.raises(MindlakeError, match="locked"):
        vault.cells("n.ipynb")


def test_a_password_does_not_name_a_topic_on_the_map(root, vault):
    write(root, {f"{name}.md": 'okapi password: "swordfish"' for name in "abc"})
    (topic,) = {point.topic for point in vault.atlas().points}
    assert "swordfish" not in topic
