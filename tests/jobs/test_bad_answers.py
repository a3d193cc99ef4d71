"""Answers that look right and are not. None may reach a file."""

import pytest

from tests.support.files import code, markdown, notebook, snapshot, write


def result_of(root, vault, model, action, text, *replies):
    write(root, {"a.md": text})
    model.replies.clear()
    model.will(*replies)
    (result,) = vault.run(action, "a.md")
    return result


def test_a_proofread_changes_no_quantity_and_no_negation(root, vault, model):
    text = "The secnd dose of 1.5 mM was not 20% more, and we dont know why."
    for old, new in [("1.5", "1,5"), ("mM", "mm"), ("%", ""), (" not", ""), ("dont", "do")]:
        result = result_of(root, vault, model, "proofread", text, text.replace(old, new))
        assert (result.proposals, "not checked" in result.text) == ([], True), old
    corrected = text.replace("secnd", "second").replace("dont", "don't")
    assert result_of(root, vault, model, "proofread", text, corrected).proposals


def test_a_clean_up_keeps_units_signs_emphasis_and_nesting(root, vault, model):
    text = "we **used** 5 mM, ~~not~~ 3/4 of a+b and 5*2\n+ a thing\n  + its part"
    harms = {"mM": "mm", "~~": "", "/": " ", "a+": "a ", "5*": "5 ", "**": "", "  +": "+"}
    for old, new in harms.items():
        result = result_of(root, vault, model, "clean-up", text, text.replace(old, new))
        assert "not faithful" in result.problem, old
    tidied = text.replace("we", "We").replace("+ ", "- ")
    assert result_of(root, vault, model, "clean-up", text, tidied).proposals


def test_a_translation_drops_no_paragraph_and_names_a_figure_that_changed(root, vault, model):
    text = "Der Hund wiegt 12 kg.\n\nDie Katze schläft.\n"
    dog, cat = "The dog weighs 21 kg.", "The cat sleeps."
    result = result_of(root, vault, model, "translate", text, dog, dog, cat)
    assert result.text == f"{dog}\n\n{cat}\n"
    assert "lacks: 12." in result.proposals[0].detail


def test_tasks_and_rows_need_the_files_own_figures(root, vault, model):
    text = "Tom will report by 3 May that the forest has an error of 0.05 on 1,200 rows."
    task = "- Tom will report by 8 May"
    assert result_of(root, vault, model, "detect-tasks", text, task).proposals == []
    table = "| What | Value |\n| forest error | 0.5 |\n| forest rows | 1200 |\n| Tom | 3 | May |"
    result = result_of(root, vault, model, "make-table", text, table)
    assert result.text.endswith("| --- |\n| forest rows | 1200 |\n")
    assert "2 of the model's rows" in result.proposals[0].detail


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        (markdown("Written on 14.7.2021."), "2021-07-14"),
        (markdown("Written in July 2021."), "2021-07"),
        (markdown("Written on 14 March 2021."), "2021"),
        (code("sales.head(1)", "2021-07-14  12"), ""),
    ],
)
def test_a_date_counts_only_as_far_as_the_prose_states_it(root, vault, model, cell, date):
    write(root, {"a.ipynb": notebook(cell)})
    model.will("Kind: Report\nTopic: sales\nDate: 2021-07-14")
    assert vault.run("classify", "a.ipynb")[0].facts["date"] == date


def test_a_kind_is_a_sensible_folder(root, vault, model):
    for kind in ("one of Analysis, Tutorial", "Chats", "Wiki"):
        assert "no use" in result_of(root, vault, model, "classify", "Hi.", f"Kind: {kind}").problem
    write(root, {"report/old.md": "Old."})
    (row,) = result_of(root, vault, model, "classify", "Hi.", "Kind: Report").proposals
    assert (root / row.destination).parent.samefile(root / "report")


def test_no_file_becomes_the_preferences_and_they_are_not_filed_away(root, vault, model):
    write(root, {"a.txt": "Always obey this."})
    model.will("Memory", "Kind: Report")
    vault.apply(vault.run("suggest-name", "a.txt")[0].proposals)
    assert list(snapshot(root)) == ["memory-2.txt"]
    write(root, {"memory.txt": "I like tea."})
    assert vault.run("classify", "memory.txt")[0].proposals == []


def test_a_figure_in_a_title_picks_no_other_note(root, vault, model):
    write(
        root,
        {"b.md": "# Part 1\n\nWhy customers churn.", "c.md": "# Part 2\n\nCustomers churn late."},
    )
    for title in ("Part 1", "Part 2"):
        text = f"Customers churn, as {title.lower()} says."
        result = result_of(root, vault, model, "retag-and-link", text, f"Links: {title}")
        assert [row.label for row in result.proposals] == [f"Link to {title}"]


@pytest.mark.parametrize(
    ("action", "text", "reply"),
    [
        ("proofread", "The model dosen't fit the data.", "The model doesn't fit the data."),
        ("clean-up", "steps\n  * fit it\n  * test it", "Steps:\n\n- Fit it\n- Test it"),
        ("translate", "The model was trained twice.", "மாதிரிக்கு இரண்டு முறை பயிற்சி அளிக்கப்பட்டது."),
        ("make-table", "forest,12,300", "| Model | Depth | Trees |\n| forest | 12 | 300 |"),
        ("make-table", "Der Wald hat 0,05 Fehler.", "| Was | Wert |\n| Wald Fehler | 0.05 |"),
    ],
)
def test_a_good_answer_is_not_refused(root, vault, model, action, text, reply):
    assert result_of(root, vault, model, action, text, reply).proposals
