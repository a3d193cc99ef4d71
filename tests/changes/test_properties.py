import json
import tempfile
from pathlib import Path

import nbformat
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jupyter_mindlake.changes import edits
from tests.changes.bench import Bench, apply_anyway
from tests.support.files import code, markdown, notebook, snapshot, write

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
texts = st.lists(
    st.sampled_from(["\n", "\r\n", "# ", '"', "\\", "[[a]]", "é🚀", "\u2028", "\x0c", "\ud800"])
    | st.text(max_size=4),
    max_size=5,
).map("".join)
paths = st.sampled_from(["a.md", "b.md", "n.ipynb", "sub/a.md", "sub/n.ipynb", "sub", "new"])
quotes = st.sampled_from(["", "one", "two", "one\ntwo"])
positions = st.integers(0, 2)
cell_changes = st.one_of(
    st.tuples(st.just(edits.replace_text), quotes, texts, st.none() | positions),
    st.tuples(st.just(edits.insert_cell), positions, st.sampled_from(["code", "markdown"]), texts),
    st.tuples(st.just(edits.move_cell), positions, st.just("one"), st.none() | positions),
)
changes = st.one_of(
    st.tuples(st.just("edit"), paths, quotes, texts),
    st.tuples(st.just("create"), paths, texts),
    st.tuples(st.sampled_from(["move", "copy"]), paths, paths),
    st.tuples(st.just("trash"), paths),
    cell_changes.map(lambda change: ("do", change[0], "n.ipynb", *change[1:])),
)


def bench_in(folder, minor):
    cells = markdown("one [a](a.md)"), code("one\ntwo", "42")
    files = {"a.md": "\ufeffone\r\ntwo [[n]]", "sub/a.md": "one [up](../a.md)\n".encode("utf-16")}
    write(Path(folder, "vault"), files | {"n.ipynb": notebook(*cells, minor=minor)})
    bench = Bench(Path(folder, "vault"), Path(folder, "state"))
    bench.new_turn("autonomous", apply_anyway)
    return bench


@seeded
@given(st.lists(changes, min_size=3, max_size=8), st.sampled_from([4, 5]))
def test_any_changes_followed_by_undo_give_the_original_bytes(changes, minor):
    with tempfile.TemporaryDirectory() as folder:
        bench = bench_in(folder, minor)
        history = []
        for method, *arguments in changes:
            before = snapshot(bench.root)
            if getattr(bench, method)(*arguments).outcome == "applied":
                history.append(before)
            else:
                assert snapshot(bench.root) == before
        for before in reversed(history):
            assert bench.undo().reason == ""
            assert snapshot(bench.root) == before


@seeded
@given(st.lists(cell_changes, min_size=2, max_size=6), st.sampled_from([4, 5]))
def test_any_accepted_notebook_edit_stays_valid(changes, minor):
    with tempfile.TemporaryDirectory() as folder:
        bench = bench_in(folder, minor)
        for planner, *arguments in changes:
            bench.do(planner, "n.ipynb", *arguments)
            nbformat.validate(json.loads(bench.text("n.ipynb")))
