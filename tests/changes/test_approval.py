import asyncio

import pytest

from jupyter_mindlake.changes import edits, files
from jupyter_mindlake.changes.approvals import Approvals
from jupyter_mindlake.changes.plan import Author
from jupyter_mindlake.core.errors import RequestError
from tests.changes.bench import FILLER, approve, decline, only, run, warnings_of
from tests.support.files import code, notebook, snapshot, sources, write


@pytest.fixture(autouse=True)
def original(root):
    write(root, {"a.md": f"Monday\n{FILLER}", "b.md": "See [[a]].\n", "c.md": "Gamma\n"})
    return snapshot(root)


@pytest.mark.parametrize(
    ("autonomy", "person", "outcome"),
    [
        ("read-only", approve, "refused"),
        ("confirm", None, "refused"),
        ("confirm", decline, "declined"),
        ("confirm", only(), "cancelled"),
    ],
)
def test_nothing_is_written_without_consent(bench, root, original, autonomy, person, outcome):
    bench.new_turn(autonomy, person)
    assert bench.edit("a.md", "Monday", "Friday").outcome == outcome
    assert snapshot(root) == original
    assert [(entry.author, entry.outcome) for entry in bench.log()] == [("chat", outcome)]


def test_the_card_shows_the_diff(bench):
    bench.new_turn("confirm", approve)
    assert bench.edit("a.md", "Monday", "Friday\nor so").outcome == "applied"
    (line,) = bench.asked[0].lines
    assert line.diff.startswith("-Monday\n+Friday\n+or so\n Sentence")
    assert (line.added, line.removed) == (2, 1)


def test_only_ticked_lines_run(bench, root, original):
    bench.new_turn("confirm", only("c.md"))
    card = bench.do(files.move, {"a.md": "x/z.md", "c.md": "y/c.md"})
    assert {line.path: line.done for line in card.lines} == {
        "b.md": False,
        "a.md": False,
        "c.md": True,
    }
    assert snapshot(root).keys() == {"a.md", "b.md", "y", "y/c.md"}
    assert snapshot(root)["b.md"] == original["b.md"]
    assert bench.log()[0].summary == "Move c.md to y/c.md"


def test_a_link_update_without_its_move_is_a_cancel(bench, root, original):
    bench.new_turn("confirm", only("b.md"))
    assert bench.move("a.md", "z.md").outcome == "cancelled"
    assert snapshot(root) == original


@pytest.mark.parametrize(
    "meanwhile", ["Monday, typed since\n", f"---\nlocked: true\n---\n{FILLER}"]
)
def test_a_plan_whose_file_has_changed_is_refused(bench, root, meanwhile):
    bench.new_turn("confirm", lambda card: write(root, {"a.md": meanwhile}) or approve(card))
    assert bench.edit("a.md", "Monday", "Friday").outcome == "refused"
    assert bench.text("a.md") == meanwhile


def test_running_a_notebook_while_its_plan_waits_keeps_both(bench, root):
    write(root, {"n.ipynb": notebook(code("x = 1"), code("f()"))})
    ran = {"n.ipynb": notebook(code("x = 1"), code("f()", "fresh result"))}
    bench.new_turn("confirm", lambda card: write(root, ran) or approve(card))
    assert bench.edit("n.ipynb", "x = 1", "x = 1 + 1").outcome == "applied"
    assert sources(root / "n.ipynb") == ["x = 1 + 1", "f()"]
    assert "fresh result" in bench.text("n.ipynb")


def test_a_waiting_plan_expires_with_its_turn(bench, root, original):
    async def stop_while_waiting():
        shown = asyncio.Event()
        approvals = Approvals(shown.set)
        plan = edits.create(bench.workspace, "new.md", "Hello")
        author = Author("chat", "turn", "confirm", approvals.wait_for)
        turn = asyncio.create_task(bench.writer.submit(plan, author))
        await shown.wait()
        (card,) = approvals.waiting()
        turn.cancel()
        await asyncio.wait([turn])
        with pytest.raises(RequestError, match="no longer waiting"):
            approvals.decide(card.id, approve(card))

    run(stop_while_waiting())
    assert bench.log()[0].outcome == "expired"
    assert snapshot(root) == original


def test_stopping_a_turn_lets_an_approved_plan_finish(bench, root):
    async def stop_after_approving():
        async def approver(card):
            asyncio.get_running_loop().call_soon(turn.cancel)
            return approve(card)

        plan = await files.move(bench.workspace, {"a.md": "z.md"})
        turn = asyncio.create_task(
            bench.writer.submit(plan, Author("chat", "t", "confirm", approver))
        )
        await asyncio.wait([turn])
        assert turn.cancelled()

    run(stop_after_approving())
    assert (root / "z.md").exists()
    assert bench.text("b.md") == "See [[z]].\n"


def test_a_link_saved_while_a_move_waited_is_reported(bench, root):
    bench.new_turn("confirm", lambda card: write(root, {"new.md": "[[a]]"}) or approve(card))
    card = bench.move("a.md", "z.md")
    assert (card.outcome, bench.text("new.md")) == ("applied", "[[a]]")
    assert "new.md has a link" in warnings_of(card)
    assert "new.md has a link" in bench.log()[0].reason


def test_a_warning_caused_by_unticking_is_shown_before_it_applies(bench, root):
    write(root, {"n.ipynb": notebook(code("import helpers")), "helpers.py": "x = 1\n"})
    bench.new_turn("confirm", only("n.ipynb"))
    card = bench.do(files.move, {"n.ipynb": "sub/n.ipynb", "helpers.py": "sub/helpers.py"})
    assert ["import" in warnings_of(each) for each in bench.asked] == [False, True]
    assert card.outcome == "refused"
