import datetime
import os
import subprocess

import pytest

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.memory.days import days_named
from tests.support.files import code, markdown, notebook, write


def stored(home):
    return b"".join(file.read_bytes() for file in home.rglob("captures.sqlite*"))


def told(captures):
    return [(c["verb"], c["source"], c["earlier_output"], c["output"]) for c in reversed(captures)]


def test_nothing_is_kept_until_they_are_on_or_while_they_are_paused(idle, home):
    idle.save("a.md", "# One\n\nbefore")
    assert not stored(home)
    idle.configure(captures=True)
    idle.save("a.md", "# One\n\nbefore\n\n# Two\n\nrecorded")
    idle.configure(captures=False)
    idle.save("b.md", "# Three\n\npaused")
    idle.vault.close()
    write(idle.root, {"c.md": "paused, with nothing watching"})
    idle.configure(captures=True)
    idle.save("b.md", "# Three\n\npaused\n\n# Four\n\nresumed")
    assert [c["source"] for c in idle.captures()] == ["# Four\n\nresumed", "# Two\n\nrecorded"]

    number = idle.captures()[0]["place"]["capture"]
    idle.vault.call("erase_captures")
    assert idle.captures() == []
    assert b"resum" not in stored(home)
    with pytest.raises(RequestError, match="erased"):
        idle.vault.call("snapshot", capture=number)


@pytest.mark.parametrize("minor", [4, 5], ids=["without ids", "with ids"])
def test_a_save_records_only_the_cells_that_changed(idle, minor):
    def save(*cells):
        named = [{**cell, "id": name} if minor == 5 else cell for name, cell in cells]
        idle.save("a.ipynb", notebook(*named, minor=minor))

    load, fit = ("l", code("load()", "9 rows")), "model = fit()\nscore(model)"
    save(load, ("f", code(fit, "0.7")))
    idle.configure(captures=True)
    save(("n", markdown("# Notes")), load, ("f", code(fit)))
    save(("n", markdown("# Notes")), load, ("f", code(fit, "0.8")))
    save(("f", code(fit.replace("fit()", "fit(9)"), "0.9")), ("n", markdown("# Notes")))
    assert told(idle.captures()) == [
        ("added", "# Notes", "", ""),
        ("ran", fit, "0.7", "0.8"),
        ("edited", "model = fit(9)\nscore(model)", "0.8", "0.9"),
        ("removed", "", "9 rows", ""),
    ]


def test_storage_grows_with_the_change_and_other_bytes_are_no_change(idle, home):
    lines = [f"Line {number} of a long diary without headings." for number in range(20_000)]
    idle.save("diary.md", "\n".join(lines))
    idle.configure(captures=True)
    size = len(stored(home))
    for number in range(10):
        lines[5000 + number] = f"Change {number}."
        idle.save("diary.md", "\n".join(lines))
    idle.save("diary.md", ("\ufeff" + "\r\n".join(lines)).encode("utf-16-le"))

    (latest, *others) = idle.captures()
    assert (latest["source"], latest["place"]["line"]) == ("Change 8.\nChange 9.", 5009)
    assert len(others) == 9
    assert len(stored(home)) - size < 150_000  # of the 9 MB that were saved


def test_search_by_words_days_and_folder(work, home):
    work.save("a/ferry.md", "The ferry leaves at nine. 渡轮九点开 password: hunter2hunter2")
    work.at("2026-03-04 12:00")
    work.save("b/tram.md", "Trams and ferries: see load_timetable")

    def paths(query="", **dates):
        return [capture["place"]["path"] for capture in work.captures(query, **dates)]

    assert paths("ferry") == ["b/tram.md", "a/ferry.md"]
    assert paths("ferry nine")[0] == paths("渡轮")[0] == "a/ferry.md"
    assert paths("ferry on Monday") == paths(before="2026-03-03") == ["a/ferry.md"]
    assert paths("timetable") == paths("after:2026-03-03") == paths("folder:b") == ["b/tram.md"]
    assert paths('zebra" OR (* NEAR') == paths("yesterday") == paths(after="9999") == []
    assert b"hunter2" not in stored(home)
    with pytest.raises(RequestError, match="not a date"):
        paths(after="soon")

    work.configure(capture_days=1)
    assert paths() == ["b/tram.md"]
    assert b"nine" not in stored(home)


def test_captures_follow_a_rename_and_never_pass_to_another_note(work):
    work.save("Untitled.md", "First thoughts\n")
    (work.root / "Untitled.md").rename(work.root / "thoughts.md")
    work.save("Untitled.md", "Something else\n")
    assert {c["place"]["path"]: c["source"] for c in work.captures()} == {
        "thoughts.md": "First thoughts",
        "Untitled.md": "Something else",
    }


def test_filling_from_git_skips_what_is_or_was_locked(idle):
    def commit(day, files):
        write(idle.root, files)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T10:00:00")
        for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@b commit -qm work"):
            git = ["git", "-c", "commit.gpgsign=false", *command.split()]
            subprocess.run(git, cwd=idle.root, env=os.environ | dates, check=True)

    def run(score, *more):
        return notebook(code("fit()", score), *more)

    commit("2025-01-05", {"my run.ipynb": run("0.5"), "old.md": "too old"})
    commit("2026-02-10", {"my run.ipynb": run("0.6", code("marzipan")), "pay.md": "marzipan"})
    commit("2026-02-11", {"was.md": "---\nlocked: true\n---\nmarzipan", "é.md": "kept"})
    commit("2026-02-12", {"was.md": "open", "pay.md": "---\nlocked: true\n---\nmarzipan"})
    write(idle.root, {"my run.ipynb": run("0.6", code("marzipan", tags=["locked"]))})
    idle.configure(captures=True)

    assert idle.vault.call("memory_status")["offers_git"]
    assert [idle.vault.call("fill_from_git") for _ in range(2)] == [2, 0]
    assert told(idle.captures()) == [("ran", "fit()", "0.5", "0.6"), ("added", "kept", "", "")]
    assert not idle.vault.call("memory_status")["offers_git"]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on Tuesday", "03-03", "03-03"),
        ("Friday's results", "02-27", "02-27"),
        ("on wednesday", "03-04", "03-04"),
        ("last Wednesday", "02-25", "02-25"),
        ("Tuesday last week", "02-24", "02-24"),
        ("Tuesday, 10 February", "02-10", "02-10"),
        ("last week", "02-23", "03-01"),
        ("last month", "02-01", "02-28"),
        ("since Monday", "03-02", "03-04"),
        ("between 2026-01-05 and 3 days ago", "01-05", "03-01"),
    ],
)
def test_days_in_words(text, first, last):
    days = days_named(text, datetime.date(2026, 3, 4))[0]
    assert list(map(str, days)) == [f"2026-{first}", f"2026-{last}"]


@pytest.mark.parametrize("text", ["it may fail", "30 February", "notes/2026-03-01-call.md"])
def test_what_names_no_day(text):
    assert days_named(text, datetime.date(2026, 3, 4)) == (None, text)
