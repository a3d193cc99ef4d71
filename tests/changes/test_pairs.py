import jupytext
import pytest

from jupyter_mindlake.changes import edits
from tests.changes.pair import PROSE, make_pair
from tests.support.files import code, snapshot, sources, write


@pytest.mark.parametrize("text_format", ["py:percent", "py:light", "md"])
@pytest.mark.parametrize("through_notebook", [True, False])
def test_an_edit_to_either_half_reaches_both(bench, root, text_format, through_notebook):
    half = make_pair(root, text_format)
    original = snapshot(root)
    card = bench.edit("n.ipynb" if through_notebook else half, "x = 1", "x = 3")
    assert (card.outcome, card.reason) == ("applied", "")
    assert snapshot(root) == {p: data.replace(b"x = 1", b"x = 3") for p, data in original.items()}
    assert (root / half).stat().st_mtime_ns >= (root / "n.ipynb").stat().st_mtime_ns
    bench.undo()
    assert snapshot(root) == original
    assert (root / half).stat().st_mtime_ns >= (root / "n.ipynb").stat().st_mtime_ns


def test_cells_and_renames_keep_a_pair_in_step(bench, root):
    make_pair(root, "py:percent")
    bench.do(edits.insert_cell, "n.ipynb", 1, "code", "z = 0")
    bench.do(edits.move_cell, "n.ipynb", 3, "y", 0)
    bench.move("n.ipynb", "m.ipynb")
    assert snapshot(root).keys() == {"m.ipynb", "m.py"}
    in_text = [cell.source for cell in jupytext.read(root / "m.py").cells]
    assert in_text == sources(root / "m.ipynb") == ["y = 2", PROSE, "z = 0", "x = 1"]


def test_an_edit_to_the_text_cannot_drop_an_output_unseen(bench, root):
    make_pair(root, "py:percent")
    assert "Removes the output of cell 1" in bench.edit("n.py", "# %%\nx = 1\n\n", "").reason


def test_a_locked_cell_stays_in_both_halves(bench, root):
    make_pair(root, "py:percent", code("secret", tags=["locked"]))
    original = snapshot(root)
    assert "secret" not in repr(bench.edit("n.ipynb", "x = 1", "x = 3"))
    assert snapshot(root) == {p: data.replace(b"x = 1", b"x = 3") for p, data in original.items()}
    bench.undo()
    assert snapshot(root) == original


def test_halves_that_differ_are_left_alone(bench, root):
    make_pair(root, "py:percent")
    write(root, {"n.py": bench.text("n.py") + "\n# %%\nnewer_work()\n"})
    assert "jupytext --sync" in bench.edit("n.ipynb", "x = 1", "x = 3").reason
