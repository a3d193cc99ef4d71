"""A plan over several files is cut short at each point where it writes."""

import errno
import itertools
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from jupyter_mindlake.changes import disk, files
from tests.changes.bench import FILLER, Bench
from tests.support.files import ROOT, snapshot, write

OLD = {"a.md": b"A", "b.md": b"B", "one.md": b"[[a]]", "two.md": b"[[b]]"}
NEW_LINKS = {"one.md": b"[[x]]", "two.md": b"[[y]]"}
MOVES = {"a.md": "new/x.md", "b.md": "new/y.md"}
KILLED = 9


def sabotage(patch, at, disaster):
    """From the `at`-th write on, to a file or to the journal, call `disaster` first."""
    writes = itertools.count(1)

    def write_point():
        if next(writes) >= at:
            disaster()

    def guarded(function):
        return lambda *arguments: write_point() or function(*arguments)

    class Connection(sqlite3.Connection):
        def __exit__(self, *error):
            if self.in_transaction:
                write_point()
            return super().__exit__(*error)

    connect = sqlite3.connect
    patch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Connection))
    for name in ("fsync", "replace", "rename"):
        patch.setattr(os, name, guarded(getattr(os, name)))


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def fresh_bench(folder):
    write(folder / "vault", OLD)
    return Bench(folder / "vault", folder / "state")


def check_journal_tells_and_undoes(folder):
    """Returns how many steps were done."""
    bench = Bench(folder / "vault", folder / "state")
    done = [step for entry in bench.log() for step in entry.steps if step.done]
    expected = dict(OLD)
    for step in done:
        if step.action == "move":
            expected[step.destination] = expected.pop(step.path)
        else:
            expected[step.path] = NEW_LINKS.get(step.path)
    assert snapshot(bench.root) == expected
    assert all((entry.outcome == "applied") == (len(done) == 5) for entry in bench.log())
    if done:
        assert bench.undo().outcome == "applied"
    assert snapshot(bench.root) == OLD
    return len(done)


def test_a_full_disk_at_each_step(tmp_path):
    progress = set()
    for at in range(1, 22):
        bench = fresh_bench(tmp_path / str(at))
        with pytest.MonkeyPatch.context() as patch:
            sabotage(patch, at, disk_full)
            card = bench.do(files.move, MOVES)
        done = check_journal_tells_and_undoes(tmp_path / str(at))
        assert (card.outcome == "applied") == (done == 5)
        progress.add(done)
    assert progress == {0, 1, 2, 4, 5}, "the third step's directory is removed if it stays empty"


def test_an_undo_cut_short_can_be_finished(tmp_path):
    outcomes = set()
    for at in range(1, 22):
        bench = fresh_bench(tmp_path / str(at))
        bench.do(files.move, MOVES)
        with pytest.MonkeyPatch.context() as patch:
            sabotage(patch, at, disk_full)
            outcomes.add(outcome := bench.undo().outcome)
        if outcome != "applied" and not bench.log()[-1].undone:
            assert bench.undo().reason == ""
        assert snapshot(bench.root) == OLD
    assert {"partly applied", "applied"} <= outcomes


def test_failed_writes_do_not_push_versions_out_of_history(tmp_path, monkeypatch):
    bench = fresh_bench(tmp_path)
    bench.edit("a.md", "", "More")
    monkeypatch.setattr(bench.writer.executor.disk, "perform", lambda _: disk_full())
    for _ in range(21):
        bench.new_turn()
        assert "No space left" in bench.edit("a.md", "", "Yet more").reason
    assert len(bench.writer.journal.versions("a.md")) == 1


def test_the_trash_may_be_on_another_disk(tmp_path, monkeypatch):
    def rename(source, target, real=os.rename):
        if ("state" in Path(source).parts) != ("state" in Path(target).parts):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        real(source, target)

    bench = fresh_bench(tmp_path)
    write(bench.root, {"folder/c.md": "C"})
    original = snapshot(bench.root)
    monkeypatch.setattr(os, "rename", rename)
    bench.trash("a.md", "folder")
    assert snapshot(bench.root).keys() == {"b.md", "one.md", "two.md"}
    bench.undo()
    assert snapshot(bench.root) == original


def die_at_each_step(top):
    """Runs in a process of its own, which has no threads and so can fork."""
    for at in range(1, 22):
        if not os.fork():
            bench = fresh_bench(Path(top, str(at)))
            sabotage(pytest.MonkeyPatch(), at, lambda: os.kill(os.getpid(), KILLED))
            bench.do(files.move, MOVES)
            os._exit(0)
        os.wait()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_kill_at_each_step(tmp_path):
    script = f"from {__name__} import die_at_each_step; die_at_each_step({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    progress = {check_journal_tells_and_undoes(tmp_path / str(at)) for at in range(1, 22)}
    assert progress == set(range(6))


def test_a_failed_plan_leaves_no_directory(tmp_path, monkeypatch):
    bench = fresh_bench(tmp_path)
    monkeypatch.setattr(disk, "write_atomically", lambda *_: disk_full())
    assert bench.create("deep/er/new.md", "New").outcome == "failed"
    assert snapshot(bench.root) == OLD
    assert not bench.log()[0].can_be_undone


def die_while_writing_in_place(top):
    def write_half(file, data):
        with file.open("r+b", buffering=0) as stream:
            stream.write(data[: len(data) // 2])
        os.kill(os.getpid(), KILLED)

    bench = Bench(Path(top, "vault"), Path(top, "state"))
    disk._overwrite = write_half
    bench.edit("a.md", "Start", "The start")


@pytest.mark.parametrize("written_since", [None, "Typed after the crash"])
def test_a_kill_while_a_hard_link_is_written(tmp_path, written_since):
    write(tmp_path / "vault", {"a.md": f"Start\n{FILLER}"})
    (link := tmp_path / "link.md").hardlink_to(tmp_path / "vault" / "a.md")
    script = f"import {__name__} as test; test.die_while_writing_in_place({str(tmp_path)!r})"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode != 0
    if written_since:
        link.write_text(written_since)
    (entry,) = Bench(tmp_path / "vault", tmp_path / "state").log()
    assert entry.outcome == ("interrupted" if written_since else "applied")
    assert link.read_text() == (written_since or f"The start\n{FILLER}")
    assert snapshot(tmp_path / "vault").keys() == {"a.md"}
