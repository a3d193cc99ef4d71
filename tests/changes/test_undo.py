import contextlib
import sqlite3

import pytest

from jupyter_mindlake.changes import files, undo
from jupyter_mindlake.core.errors import ChangeError
from tests.changes.bench import FILLER, run
from tests.support.files import code, markdown, notebook, snapshot, write
from tests.support.loopback import call

CHANGES = {
    "edit": lambda bench: bench.edit("a.md", "Monday", "Friday"),
    "create": lambda bench: bench.create("deep/er/new.md", "New"),
    "copy": lambda bench: bench.copy("folder", "twin"),
    "rename": lambda bench: bench.move("a.md", "z.md"),
    "move": lambda bench: bench.move("folder", "deep/folder"),
    "trash": lambda bench: bench.trash("index.md"),
    "folder": lambda bench: bench.do(files.make_folder, "empty"),
}


@pytest.fixture(autouse=True)
def original(root):
    write(
        root,
        {"a.md": f"Monday\n{FILLER}", "index.md": "[[a]] [b](folder/b.md)", "folder/b.md": "B"},
    )
    return snapshot(root)


@pytest.mark.parametrize("kind", CHANGES)
def test_each_kind_is_undone_after_a_restart(bench, root, original, kind):
    assert CHANGES[kind](bench).outcome == "applied"
    assert snapshot(root) != original
    bench.restart()
    assert bench.undo().outcome == "applied"
    assert snapshot(root) == original
    with pytest.raises(ChangeError, match="no change to undo"):
        bench.undo()


def test_a_whole_turn_is_undone_and_no_more(bench, root):
    bench.create("earlier.md", "Kept")
    before = snapshot(root)
    bench.new_turn()
    cards = [change(bench) for change in CHANGES.values()] + [bench.edit("twin/b.md", "", "More")]
    assert {card.outcome for card in cards} == {"applied"}
    assert bench.undo(whole_turn=True).reason == ""
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("kind", "later", "reason"),
    [
        ("edit", "a.md", "changed later"),
        ("create", "deep/er/new.md", "changed later"),
        ("copy", "twin/b.md", "changed later"),
        ("rename", "a.md", "already exists"),
        ("rename", "index.md", "changed later"),
        ("trash", "index.md", "already exists"),
        ("folder", "empty/mine.md", "changed later"),
    ],
)
def test_undo_never_overwrites_later_work(bench, root, kind, later, reason):
    CHANGES[kind](bench)
    write(root, {later: "Later work"})
    before = snapshot(root)
    assert reason in bench.undo().reason
    assert snapshot(root) == before
    assert [(e.outcome, e.undone) for e in bench.log()] == [("refused", False), ("applied", False)]


def test_undo_keeps_outputs_that_came_since(bench, root):
    write(root, {"n.ipynb": notebook(markdown(FILLER), code("x = 1"))})
    bench.edit("n.ipynb", "x = 1", "x = 2")
    write(root, {"n.ipynb": notebook(markdown(FILLER), code("x = 2", "an hour's work"))})
    bench.undo()
    assert bench.text("n.ipynb") == notebook(markdown(FILLER), code("x = 1", "an hour's work"))


def test_history_holds_twenty_versions_and_follows_a_rename(bench, root):
    for number in range(22):
        bench.new_turn()
        bench.edit("a.md", "", f"Addition {number}")
    bench.move("a.md", "z.md")
    versions = bench.writer.journal.versions("z.md")
    assert len(versions) == 20
    assert len(list((bench.state / "history").iterdir())) == 23  # 21, and 2 of the relinked index
    oldest, latest = versions[-1].id, bench.text("z.md")
    assert "-Addition 2\n" in run(undo.compare(bench.writer, "z.md", oldest))
    run(bench.writer.attempt("", undo.restoration(bench.writer, "z.md", oldest), bench.author))
    assert bench.text("z.md").endswith("Addition 1\n")
    bench.undo()
    assert bench.text("z.md") == latest
    with pytest.raises(ChangeError, match="has no version"):
        run(undo.compare(bench.writer, "index.md", oldest))


def test_a_long_turn_can_be_undone_whole(bench, root, original):
    for number in range(23):
        bench.edit("a.md", "", f"Addition {number}")
    bench.undo(whole_turn=True)
    assert snapshot(root) == original


def test_a_damaged_version_is_not_written(bench):
    CHANGES["edit"](bench)
    for blob in (bench.state / "history").iterdir():
        blob.write_text("rot")
    assert "damaged" in bench.undo().reason


def test_undoing_a_notebook_that_has_been_run_needs_consent(vault, root, model):
    model.will(call("create_note", path="n.ipynb", text="```python\nfit()\n```"))
    vault.ask("Create it", autonomy="autonomous")
    write(root, {"n.ipynb": notebook(code("fit()", "an hour's work"))})
    with pytest.raises(ChangeError, match=r"removes the output of cell 1\..*--anyway"):
        vault.undo()
    assert (root / "n.ipynb").exists()
    vault.undo(anyway=True)
    assert not (root / "n.ipynb").exists()


def test_restore_does_only_what_its_diff_showed(bench, root):
    def restore(shown_diff):
        planning = undo.restoration(bench.writer, "n.ipynb", version.id, shown_diff)
        return run(bench.writer.attempt("", planning, bench.author))

    write(root, {"n.ipynb": notebook(code("x = 1", "old result"))})
    bench.edit("n.ipynb", "x = 1", "x = 2")
    (version,) = bench.writer.journal.versions("n.ipynb")
    stale_diff = run(undo.compare(bench.writer, "n.ipynb", version.id))
    write(root, {"n.ipynb": notebook(code("x = 2", "new result"))})
    assert "changed since that diff" in restore(stale_diff).reason
    diff = run(undo.compare(bench.writer, "n.ipynb", version.id))
    assert {"-new result", "+old result"} <= set(diff.split("\n"))
    assert restore(diff).outcome == "applied"


def test_an_entry_of_journal_format_2_can_be_undone(bench, root):
    write(root, {"n.ipynb": notebook(markdown(FILLER), code("x = 1"))})
    bench.edit("n.ipynb", "x = 1", "x = 2")
    with contextlib.closing(sqlite3.connect(bench.state / "journal.sqlite")) as database:
        database.executescript("""
            DROP INDEX unsaved_steps;
            DROP INDEX versions_by_blob; DROP INDEX versions_by_after_blob;
            ALTER TABLE steps DROP COLUMN disk_stamp; ALTER TABLE versions DROP COLUMN after_blob;
            PRAGMA user_version = 2;
        """)
    write(root, {"n.ipynb": notebook(markdown(FILLER), code("x = 2", "run since"))})
    bench.restart()
    assert bench.undo().outcome == "applied"
    assert bench.text("n.ipynb") == notebook(markdown(FILLER), code("x = 1", "run since"))


def test_undoing_a_move_that_has_been_linked_to_needs_consent(bench, root):
    bench.move("a.md", "z.md")
    write(root, {"later.md": "See [[z]]."})
    assert "later.md has a link" in bench.undo().reason
    assert (root / "z.md").exists()
