import datetime
import os
import shutil
import subprocess

import pytest

from tests.support.files import code, notebook, write

TODAY = str(datetime.date.today())

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git(folder, *arguments, day="2020-01-01"):
    who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org", "-c", "commit.gpgsign=false"]
    environment = os.environ | {"GIT_AUTHOR_DATE": f"{day}T12:00:00"}
    subprocess.run(["git", *who, *arguments], cwd=folder, env=environment, check=True)


def commit(folder, day, files):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Work", day=day)


def days(vault, **dates):
    return [(each.day, each.path, each.source) for each in vault.timeline(**dates)]


def test_without_git_it_goes_by_file_times_and_stated_dates(root, vault):
    write(root, {"2024-03-01 call.md": "x"})
    assert [source for _, _, source in days(vault)] == ["file time", "stated"]
    assert days(vault, after="2024", before="2024-03") == [
        ("2024-03-01", "2024-03-01 call.md", "stated")
    ]


@needs_git
@pytest.mark.parametrize("where", [".", "project"])
def test_a_clone_keeps_its_dates(root, vault, tmp_path, where):
    origin, prefix = tmp_path / "origin", "project/" * (where != ".")
    git(tmp_path, "init", "-q", "origin")
    making = notebook(code("pd.read_csv('in.csv').to_csv('out.csv')"))
    commit(
        origin, "2021-01-05", {"old é.md": "a", "n.ipynb": making, "in.csv": "1", "out.csv": "1"}
    )
    git(origin, "mv", "old é.md", "new é.md")
    commit(origin, "2022-02-06", {"in.csv": "2"})
    git(root, "clone", "-q", origin, where)
    write(root / where, {"n.ipynb": making + " "})
    assert days(vault) == [
        (TODAY, f"{prefix}n.ipynb", "file time"),
        ("2021-01-05", f"{prefix}n.ipynb", "git"),
        ("2021-01-05", f"{prefix}new é.md", "git"),
    ]
    assert [note.changed[:10] for note in vault.notes()] == [TODAY, "2021-01-05"]
    assert [(s.result, s.made[:10]) for s in vault.stale()] == [(f"{prefix}out.csv", "2021-01-05")]


@needs_git
def test_a_repository_cannot_start_a_program(root, vault, tmp_path):
    git(root, "init", "-q")
    commit(root, "2021-01-05", {"a.md": "a", ".gitattributes": "*.md filter=x"})
    for setting in ("core.fsmonitor", "filter.x.clean"):
        git(root, "config", setting, f"touch {tmp_path.as_posix()}/ran; cat")
    git(root, "config", "filter.x.required", "true")
    write(root, {"a.md": "b"})
    assert days(vault) == [(TODAY, "a.md", "file time"), ("2021-01-05", "a.md", "git")]
    assert not (tmp_path / "ran").exists()
