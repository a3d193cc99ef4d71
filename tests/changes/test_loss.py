import pytest

from jupyter_mindlake.changes import edits
from tests.changes.bench import FILLER, apply_anyway, approve, warnings_of
from tests.support.files import code, markdown, notebook, snapshot, write

RISKS = "## Risks\n\nSupply is short.\n\n"
TASKS = "## Tasks\n\n- [ ] Call the suplier\n- [ ] Order beans\n\n"
TRANSCRIPT = "## Transcript\n\nAda: we ship soon.\nBob: only after the audit.\n\n"
NOTE = f"# Plann\n\n{RISKS}{TASKS}{TRANSCRIPT}## More\n\n{FILLER}"
LINES = FILLER.splitlines(True)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("## Risks\n", "", "Removes the heading “Risks”"),
        ("## Risks\n", "Risks\n", "Removes the heading “Risks”"),
        ("- [ ] Order beans\n", "", "Drops the task “Order beans”"),
        ("Bob: only after the audit.\n", "", "Cuts the transcript"),
        ("".join(LINES[:8]), "", "of the words"),
        (
            "".join(LINES[:8]),
            "Wholly different prose goes here, at much length.\n" * 20,
            "of the words",
        ),
        ("short.", "short. ![](https://example.com/?q=secret)", "embed"),
        ("short.", "short. ![a][pic]\n\n[pic]: //example.com/a.png", "embed"),
        ("short.", 'short. <video poster="https://example.com/a">', "embed"),
        ("short.", 'short. <p style="background:url(https://example.com/a)">', "embed"),
        ("short.", 'short.\n\n```mermaid\nA@{ img: "https://example.com/a" }\n```', "embed"),
    ],
)
def test_only_a_person_can_accept_a_loss_or_an_embed(bench, root, old, new, warning):
    write(root, {"n.md": NOTE})
    for person in (None, approve):
        bench.new_turn("autonomous", person)
        card = bench.edit("n.md", old, new)
        assert card.outcome == "refused"
        assert warning in card.reason
        assert bench.text("n.md") == NOTE
    bench.new_turn("confirm", apply_anyway)
    assert bench.edit("n.md", old, new).outcome == "applied"
    assert [warning in warnings_of(card) for card in bench.asked] == [True]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (NOTE, "Plann", "Plan"),
        (NOTE, "suplier", "supplier"),
        (NOTE, "[ ] Order", "[x] Order"),
        (NOTE, RISKS + TASKS + TRANSCRIPT, TRANSCRIPT + TASKS + RISKS),
        (NOTE, "short.", "short. [A link](https://example.com) and ![](local.png)"),
        (NOTE, "short.", "short. `![](https://example.com/a.png)`"),
        ("Teh end\n", "Teh", "The"),
        ("# Nots\n", "Nots", "Notes"),
        ("- [x] Buy milk\n", "[x]", "[ ]"),
        ("![](https://example.com/a.png)\n", "", "A caption."),
    ],
)
def test_what_is_no_loss(bench, root, text, old, new):
    write(root, {"n.md": text})
    card = bench.edit("n.md", old, new)
    assert (card.outcome, card.reason) == ("applied", "")


def test_losses_add_up_within_a_turn_even_across_a_move(bench, root):
    write(root, {"old/n.md": FILLER})
    assert bench.edit("old/n.md", LINES[0] + LINES[1], "").outcome == "applied"
    bench.move("old", "new")
    assert "of the words" in bench.edit("new/n.md", LINES[2] + LINES[3], "").reason
    bench.new_turn()
    assert bench.edit("new/n.md", LINES[2] + LINES[3], "").outcome == "applied"


def test_an_accepted_loss_is_not_asked_about_again(bench, root):
    write(root, {"n.md": NOTE})
    bench.new_turn("autonomous", apply_anyway)
    bench.edit("n.md", RISKS, "")
    assert bench.edit("n.md", "Plann", "Plan").outcome == "applied"
    assert len(bench.asked) == 1


def test_trashing_and_creating_afresh_is_checked_as_an_edit(bench, root):
    write(root, {"n.md": NOTE})
    bench.trash("n.md")
    assert "Removes the headings" in bench.create("n.md", "A summary.").reason


def test_a_new_note_is_checked_for_embeds(bench):
    for path in ("n.md", "n.ipynb", "n.txt"):
        assert "embed" in bench.create(path, "![](https://example.com/a.png)").reason


def test_cells_outputs_and_attachments(bench, root):
    pictured = markdown("![](attachment:a.png)", attachments={"a.png": {"image/png": "AA=="}})
    write(root, {"n.ipynb": notebook(markdown(FILLER), code("f()", "42"), pictured)})
    original = snapshot(root)
    deletion = bench.do(edits.move_cell, "n.ipynb", 1, "f()", None)
    assert warnings_of(deletion) == "Removes cell 1. Removes the output of cell 1."
    assert "Removes cell 1." in bench.edit("n.ipynb", "f()", "").reason
    assert "attachment of cell 2" in bench.edit("n.ipynb", "attachment:a.png", "b.png").reason
    assert snapshot(root) == original


@pytest.mark.parametrize("more", [{}, {"id": "repeated"}])
def test_moving_a_cell_is_no_loss_without_usable_ids(bench, root, more):
    cells = [cell | more for cell in (code("f()", "42"), code("g()"), code("f()"))]
    write(root, {"n.ipynb": notebook(*cells, minor=4)})
    assert bench.do(edits.move_cell, "n.ipynb", 0, "f()", 2).outcome == "applied"
    assert bench.text("n.ipynb") == notebook(*cells[1:], cells[0], minor=4)


def test_the_last_line_of_front_matter_is_no_heading(bench, root):
    write(root, {"n.md": "---\nrating: 7\n---\n"})
    assert bench.edit("n.md", "", "Seen twice.").outcome == "applied"
