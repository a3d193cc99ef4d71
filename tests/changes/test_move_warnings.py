"""Locked notes, unticked lines, and references that are saved after a move was planned."""

import pytest

from jupyter_mindlake.changes import files, undo
from jupyter_mindlake.changes.move_references import find_missed_references
from jupyter_mindlake.notes.reader import Reader
from tests.changes.bench import apply_anyway, only, run, warnings_of
from tests.support.files import code, markdown, notebook, snapshot, sources, write

LOCKED = "---\nlocked: true\n---\n"
LOCKED_WARNING = "A locked note or cell links to a.md or uses it, and is not updated."


def plan_move(bench, moves):
    return run(files.move(bench.workspace, moves))


@pytest.mark.parametrize(
    "referrer",
    [
        {"secret.md": LOCKED + "[[a]]"},
        {"secret.ipynb": notebook(markdown("[x](a.md)"), metadata={"mindlake": {"locked": True}})},
        {"secret.ipynb": notebook(markdown("[[a]]", metadata={"tags": ["locked"]}))},
        {"secret.ipynb": notebook(code("open('a.md')", tags=["locked"]))},
        {"secret.ipynb": notebook(code("p = 'a.md'", tags=["locked"]), code("open(p)"))},
        {"secret.py": '# %% tags=["locked"]\nopen("a.md")'},
    ],
)
def test_a_locked_reference_is_a_warning_that_names_nothing(bench, root, referrer):
    write(root, {"a.md": "A", "c.md": "C"} | referrer)
    assert bench.move("c.md", "d.md").outcome == "applied"
    bench.new_turn(person=apply_anyway)
    card = bench.move("a.md", "b.md")
    assert (card.outcome, warnings_of(card)) == ("applied", LOCKED_WARNING)
    assert "secret" not in repr(card)
    assert all(bench.text(path) == text for path, text in referrer.items())


def test_the_target_of_a_locked_cell_is_not_named(bench, root):
    write(
        root, {"secret.csv": "", "n.ipynb": notebook(code("open('secret.csv')", tags=["locked"]))}
    )
    card = bench.move("n.ipynb", "sub/n.ipynb")
    assert "A locked cell" in card.reason
    assert "secret" not in repr(card)


def test_an_ignored_directory_is_not_read(bench, root, monkeypatch):
    write(root, {"a.md": "A", "private/p.md": "[[a]]", ".mindlakeignore": "private/", "o.md": ""})
    loaded, load = set(), Reader._load
    monkeypatch.setattr(Reader, "_load", lambda self, path: loaded.add(path) or load(self, path))
    assert bench.move("a.md", "b.md").outcome == "applied"
    assert loaded == {"a.md", "o.md"}


def test_a_warning_is_on_the_move_that_causes_it(bench, root):
    write(root, {"a.md": "", "u.py": "", "x/churn.md": "", "new.md": ""})
    write(root, {"s.py": "import u", "secret.md": LOCKED + "[[churn]]"})
    plan = plan_move(bench, {"a.md": "b.md", "u.py": "v.py", "new.md": "churn.md"})
    assert [len(step.warnings) for step in plan.steps] == [0, 1, 1]


def test_an_unticked_note_keeps_its_links_and_paths(bench, root):
    write(root, {"a.md": "[b](b.md) [n](n.ipynb)", "b.md": "[a](a.md)", "d.csv": ""})
    write(root, {"n.ipynb": notebook(markdown("[a](a.md)"), code("open('d.csv')"))})
    bench.new_turn("confirm", only("a.md", "b.md", "d.csv"))
    names = ["a.md", "b.md", "n.ipynb", "d.csv"]
    assert bench.do(files.move, {name: f"x/{name}" for name in names}).outcome == "applied"
    assert bench.text("x/a.md") == "[b](b.md) [n](../n.ipynb)"
    assert sources(root / "n.ipynb") == ["[a](x/a.md)", "open('x/d.csv')"]


def test_a_recheck_reports_what_was_saved_since_the_plan(bench, root):
    write(
        root, {"a.md": "", "i.md": "[[a]]", "s.py": "glob.glob('a*.md')", "l.md": LOCKED + "[[a]]"}
    )
    plan = plan_move(bench, {"a.md": "b.md"})
    assert len(plan.steps[-1].warnings) == 2
    assert run(plan.recheck(plan.steps)) == []
    write(root, {"late.md": "[[a]]", "late.ipynb": notebook(code("open('a.md')"))})
    write(root, {"s.py": "import glob\n\nglob.glob('a*.md')", "other.md": "[[i]]"})
    assert run(plan.recheck(plan.steps)) == [
        "late.ipynb, cell 0 has a path that is not rewritten, and that moving a.md may break.",
        "late.md has a link that is not updated, and that moving a.md would break.",
    ]
    assert len(run(find_missed_references(bench.workspace, plan.steps))) == 3  # not the glob


def test_a_recheck_leaves_out_an_unticked_edit(bench, root):
    write(root, {"a.md": "", "i.md": "[[a]]"})
    plan = plan_move(bench, {"a.md": "b.md"}).exclude_lines(["i.md"])
    assert run(plan.recheck(plan.steps)) == []
    assert "i.md" in run(find_missed_references(bench.workspace, plan.steps))[0]


def test_a_recheck_reports_what_unticking_a_move_breaks(bench, root):
    write(root, {"u.py": "", "s.py": "import u"})
    plan = plan_move(bench, {"u.py": "x/u.py", "s.py": "x/s.py"}).exclude_lines(["u.py"])
    assert run(plan.recheck(plan.steps)) == ["s.py has an import that moving s.py may break."]


@pytest.mark.parametrize(
    ("path", "destination"),
    [("n.ipynb", "x/n.ipynb"), ("data", "x/raw"), ("data/a.md", "b.md"), ("u.py", "x/u.py")],
)
def test_an_undo_misses_only_what_refers_to_the_new_path(bench, root, path, destination):
    source = "import u\nopen('data/a.md'); open('new.csv', 'w'); open('data/' 'a.md')\n!ls data"
    source += "\nopen(f'{name}.md'); open(f'{top}/a.md')"
    write(root, {"data/a.md": "[n](../n.ipynb)", "u.py": "", "l.md": LOCKED + "[u](u.py)"})
    write(root, {"n.ipynb": notebook(markdown("[[a]] [u](u.py)"), code(source))})
    bench.new_turn(person=apply_anyway)
    assert bench.move(path, destination).outcome == "applied"
    steps = run(undo._reversal(bench.writer, bench.log()[0])).steps
    assert run(find_missed_references(bench.workspace, steps)) == []
    write(root, {"late.md": f"[x]({destination})"})
    original = snapshot(root)
    [warning] = run(find_missed_references(bench.workspace, steps))
    assert warning.startswith("late.md has a link")
    assert snapshot(root) == original
