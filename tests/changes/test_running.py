import os

import pytest

from jupyter_mindlake.changes import running
from jupyter_mindlake.core.errors import ChangeError
from tests.changes.bench import approve, run
from tests.support.files import code, notebook, write
from tests.support.jupyter import wait_until
from tests.support.processes import has_ended

posix_shell = pytest.mark.skipif(os.name != "posix", reason="the commands are for a POSIX shell")


@posix_shell
def test_a_command_that_runs_too_long_is_stopped_with_its_children(bench, monkeypatch):
    monkeypatch.setattr(running, "COMMAND_SECONDS", 1)
    bench.new_turn("confirm", approve)
    card, _ = run(running.run_command(bench.writer, bench.author, "sleep 99 & echo $! > pid; wait"))
    assert (card.outcome, card.reason) == ("failed", "It was stopped after 1 seconds.")
    wait_until(lambda: has_ended(int(bench.text("pid"))), 10)


@posix_shell
def test_a_command_is_not_given_keys(bench, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "made-up")
    monkeypatch.setenv("COLOUR", "teal")
    bench.new_turn("confirm", approve)
    _, output = run(running.run_command(bench.writer, bench.author, 'echo "$COLOUR$SOME_API_KEY"'))
    assert output.split()[0] == "teal"


def test_a_closed_notebooks_cell_cannot_be_run(bench, root):
    write(root, {"n.ipynb": notebook(code("f()"))})
    with pytest.raises(ChangeError, match="open in JupyterLab"):
        run(running.run_cell(bench.writer, bench.author, "n.ipynb", 0, "f()"))


@posix_shell
def test_a_command_that_exits_with_an_error_has_failed(bench):
    bench.new_turn("confirm", approve)
    card, output = run(running.run_command(bench.writer, bench.author, "echo oops; exit 3"))
    assert (card.outcome, card.reason) == ("failed", "It exited with status 3.")
    assert output.startswith("oops")
    assert bench.log()[0].outcome == "failed"
