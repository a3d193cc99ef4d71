import zlib

import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.changes.proposal import Proposal, Replacement
from tests.changes.bench import FILLER, apply_anyway
from tests.support.command import mindlake
from tests.support.files import code, markdown, notebook, snapshot, write
from tests.support.loopback import call


@pytest.fixture
def wording(home, root, vault):
    write(root, {"x/a.md": "The resluts were stable.\n"})
    vault.call("actions")
    return home / "config" / "actions.toml"


def test_wording_can_be_changed_and_deleting_the_file_restores_ours(wording, vault, model):
    ours = wording.read_text()
    reworded = ours.replace("Explain {name}", "On {path} {x}, {name}")
    wording.write_bytes(reworded.replace("\n", "\r\n").encode("utf-8-sig"))
    vault.run("explain", "x/a.md")
    assert "On x/a.md {x}, a.md" in model.heard
    wording.unlink()
    vault.run("explain", "x/a.md")
    assert "Explain a.md" in model.heard
    assert wording.read_text() == ours


def test_an_untouched_wording_follows_updates_and_a_touched_one_stays(wording, vault, model):
    entry = f"prompt = '''\nOld wording.\n'''\nshipped = \"{zlib.crc32(b'Old wording.'):08x}\"\n"
    wording.write_text(f"# mine\n[summarize]\n{entry}[explain]\n{entry.replace('Old', 'My')}")
    vault.run("summarize", "x/a.md")
    vault.run("explain", "x/a.md")
    for text in (model.heard, wording.read_text()):
        assert ("Summarise" in text, "My wording" in text, "Old" in text) == (True, True, False)


def test_an_entry_of_ones_own_is_an_action(wording, root, vault, model):
    wording.write_text('[review]\nlabel = "Review"\nprompt = "Find fault with {name}."')
    assert vault.call("actions")["actions"][-1]["label"] == "Review"
    model.will("A typo.")
    assert "A typo." in mindlake(root, "run", "review", "x/a.md").stdout
    assert "no action 'reveiw'" in mindlake(root, "run", "reveiw", "x/a.md").stderr


@pytest.mark.parametrize(
    "text", ["[review", "[review]\npromt = 'x'", "review = 1", "['a b']\nprompt='x'"]
)
def test_a_broken_file_is_named_and_left_alone(wording, vault, text):
    wording.write_text(text)
    with pytest.raises(MindlakeError, match=r"actions\.toml is broken"):
        vault.run("summarize", "x/a.md")
    assert "actions.toml" in vault.call("actions")["problem"]
    assert vault.call("action_wording")["text"] == text
    with pytest.raises(MindlakeError, match=r"actions\.toml was not saved"):
        vault.call("reword_actions", text=text)


def test_a_macro_repeats_journal_entries_on_other_files_as_a_plan(wording, root, vault, model):
    model.will("The results were stable.")
    vault.apply(vault.run("proofread", "x/a.md")[0].proposals, action="proofread")
    model.will(
        call("edit_note", path="x/a.md", old_text="stable", new_text="steady"),
        call("edit_note", path="x/a.md", old_text="", new_text="Checked."),
        call("arrange_files", action="move", paths=["x/a.md"], destination="x/done/a-v2.md"),
        "Done.",
    )
    write(
        root,
        {"x/a.md": "The results were stable.\n" + "There are many more words here. " * 3 + "\n"},
    )
    vault.ask("Finish a.md", autonomy="autonomous")
    macro = vault.call("save_macro", name="Finish up", entries=[entry.id for entry in vault.log()])

    write(
        root,
        {
            "y/b.md": "The secnd run was stable.\n\nStill stable, stable, not unstable."
            "\n\nAll stable.\n" + "\n    words" * 60
        },
    )
    before = snapshot(root)
    model.will("The second run was stable.")
    (result,) = vault.run(macro, "y/b.md")
    assert snapshot(root) == before
    assert [row.label for row in result.proposals] == [
        "Line 1",
        "Line 3",
        "Line 5",
        "Add at the end",
        "Move to y/done/b-v2.md",
    ]
    vault.apply(result.proposals, action=macro)
    assert (
        (root / "y/done/b-v2.md")
        .read_text()
        .startswith(
            "The second run was steady.\n\nStill steady, steady, not unstable.\n\nAll steady.\n"
        )
    )
    vault.undo(turn=True)
    assert snapshot(root) == before


def test_a_macro_creates_a_note_again_under_a_name_that_follows_the_file(
    wording, root, vault, model
):
    model.will(
        call("edit_note", path="x/a.md", old_text="", new_text="Reviewed."),
        call("create_note", path="x/reviews/a-review.md", text="# Verdict\n"),
        call("create_note", path="x/data.md", text="# Data\n"),
    )
    vault.ask("Review a.md", autonomy="autonomous")
    entries = [entry.id for entry in vault.log()]
    macro = vault.call("save_macro", name="Review", entries=entries)
    alone = vault.call("save_macro", name="Data", entries=entries[:1])
    write(root, {"y/b.ipynb": notebook(markdown("B.")), "y/data.md": "Mine."})
    vault.apply(vault.run(macro, "y/b.ipynb")[0].proposals)
    made = {path: (root / "y" / path).read_text() for path in ("reviews/b-review.md", "data-2.md")}
    assert made == {"reviews/b-review.md": "# Verdict\n", "data-2.md": "# Data\n"}
    assert [row.label for row in vault.run(alone, "y/b.ipynb")[0].proposals] == [
        "Create y/data-3.md"
    ]


def test_a_macro_takes_nothing_from_a_cell_that_has_been_locked_since(root, vault, model):
    write(root, {"a.ipynb": notebook(code("salary = 1"))})
    model.will(
        call("edit_note", path="a.ipynb", old_text="", new_text="bonus = 2", cell=0),
        call("edit_note", path="a.ipynb", old_text="", new_text="Checked."),
    )
    vault.ask("Add the bonus", autonomy="autonomous")
    write(root, {"a.ipynb": notebook(code("salary = 1\n\nbonus = 2", tags=["locked"]))})
    with pytest.raises(MindlakeError, match="been locked since"):
        vault.call("save_macro", name="Bonus", entries=[vault.log()[1].id])


def test_a_rename_that_no_other_file_could_follow_makes_no_macro(wording, vault, model):
    model.will("Good results")
    vault.apply(vault.run("suggest-name", "x/a.md")[0].proposals)
    with pytest.raises(MindlakeError, match="does not follow"):
        vault.call("save_macro", name="Rename", entries=[vault.log()[0].id])


def test_steps_that_change_the_same_lines_are_not_mixed(wording, root, vault, model):
    model.will("The results were stable.", "# The results were stable.")
    for action in ("proofread", "clean-up"):
        vault.apply(vault.run(action, "x/a.md")[0].proposals, action=action)
    macro = vault.call("save_macro", name="Both", entries=[entry.id for entry in vault.log()])
    write(root, {"b.md": "the secnd run was slow\n"})
    model.will("The second run was slow.", "# The secnd run was slow")
    (result,) = vault.run(macro, "b.md")
    vault.apply(result.proposals)
    assert ((root / "b.md").read_text(), "again" in result.text) == (
        "The second run was slow.\n",
        True,
    )


def test_a_macro_may_change_a_figure_but_not_remove_a_heading(wording, root, vault, model):
    write(root, {"x/a.md": f"{FILLER}The budget is for 2026 only.\n"})
    model.will(call("edit_note", path="x/a.md", old_text="2026", new_text="2027"), "Done.")
    vault.ask("Move it on a year", approve=apply_anyway)
    macro = vault.call("save_macro", name="Next year", entries=[vault.log()[0].id])
    write(root, {"b.md": f"{FILLER}Plans for 2026 are made.\n", "c.md": f"# A\n{FILLER}"})
    (card,) = vault.apply(vault.run(macro, "b.md")[0].proposals)
    assert card.outcome == "applied"
    assert (root / "b.md").read_text().endswith("Plans for 2027 are made.\n")

    (card,) = vault.apply([Proposal("c.md", "Line 1", Replacement("# A\n", ""))])
    assert (card.outcome, card.reason) == ("refused", "Removes the heading “A”.")
