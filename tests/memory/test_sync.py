import asyncio
import itertools
import shutil
import time

import pytest

from jupyter_mindlake.changes.disk import Disk
from jupyter_mindlake.core.errors import ModelError, RequestError
from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.jobs import remembering
from jupyter_mindlake.memory import backlog
from jupyter_mindlake.owner.owner import Owner
from tests.support.command import mindlake, mindlake_json
from tests.support.files import snapshot, write
from tests.support.loopback import Response

FERRY, TRAM = "The ferry leaves at nine.", "The tram leaves at ten."


def test_it_needs_its_switch_and_does_nothing_when_nothing_is_new(work, model):
    work.save("a.md", FERRY)
    for off, on, reason in [
        ({"wiki_sync": False}, {"wiki_sync": True}, "sync is off"),
        ({"autonomy": "read-only"}, {"autonomy": "confirm"}, "read-only"),
    ]:
        work.configure(**off)
        with pytest.raises(RequestError, match=reason):
            work.sync()
        work.configure(**on)
    model.will(f"topic | ../../Ferry | {FERRY} ![ferry](http://127.0.0.1/x) [[ferry]]")
    work.sync()
    before = snapshot(work.root)
    assert work.sync()["total"] == 0

    assert (len(model.prompts), snapshot(work.root)) == (1, before)
    (entry,) = work.vault.log()
    assert (entry.author, entry.outcome) == ("wiki sync", "applied")
    assert [step.path for step in entry.steps] == [
        "wiki",
        *(f"wiki/{name}.md" for name in ("SCHEMA", "Ferry", "index", "log")),
    ]
    assert f"- {FERRY} ferry ferry (2026" in work.text("wiki/Ferry.md")


def test_the_users_edits_to_a_page_and_to_the_schema_hold(work, model):
    work.save("a.md", f"{FERRY} The ferry costs five euros.")
    model.will(f"topic | Ferry | {FERRY}\ntopic | Ferry | The ferry costs five euros.")
    work.sync()
    kept = [line for line in work.text("wiki/Ferry.md").splitlines(True) if "costs" not in line]
    mine = "".join(kept).replace(f'"{FERRY}"', "Mine") + "\nIt is often late!"
    work.save("wiki/Ferry.md", mine)
    work.save("wiki/SCHEMA.md", work.text("wiki/SCHEMA.md") + "Always note the pier.")
    work.save("a.md", f"{FERRY} The ferry costs five euros. The ferry has a café.")
    model.will(
        "topic | Ferry | The ferry costs five euros.\ntopic | ferry | The ferry has a café.\n"
        "topic | Ferry | At nine the ferry leaves."
    )
    assert work.sync()["entries"] == 1
    added = "\n\n- The ferry has a café. (2026-03-02, [a](../a.md))\n"
    assert work.text("wiki/Ferry.md") == mine + added
    system = model.prompts[-1]["messages"][0]["content"]
    assert "Always note the pier." in system
    assert FERRY in system


def test_a_crash_at_any_write_doubles_and_loses_nothing(work, model, home, monkeypatch, tmp_path):
    work.save("a.md", f"{FERRY} {TRAM}")
    for folder in (work.root, home):
        shutil.copytree(folder, tmp_path / "saved" / folder.name)
    outcomes = []
    for at in itertools.count():
        writes = itertools.count()

        def crashing(function, at=at, writes=writes):
            def call(*arguments, **named):
                if next(writes) == at:
                    raise ZeroDivisionError  # nothing handles it, so nothing is cleaned up
                return function(*arguments, **named)

            return call

        model.replies.clear()
        model.requests.clear()
        model.will(
            f"topic | Ferry | {FERRY}\ntopic | Tram | {TRAM}", "topic | Ferry | Ferry at nine"
        )
        with monkeypatch.context() as patch:
            patch.setattr(Disk, "perform", crashing(Disk.perform))
            patch.setattr(backlog, "mark_written", crashing(backlog.mark_written))
            try:
                work.sync()
                break
            except ZeroDivisionError:
                pass
        work.sync()
        write(work.root, {"wiki/log.md": work.text("wiki/log.md").replace("Updated", "Created")})
        outcomes.append((snapshot(work.root), len(model.prompts)))
        shutil.rmtree(work.root / "wiki")
        shutil.copytree(tmp_path / "saved" / home.name, home, dirs_exist_ok=True)
    assert outcomes == [(snapshot(work.root), 1)] * 10


def test_what_was_distilled_before_a_failure_is_written_and_the_rest_waits(work, model):
    work.save("a.md", FERRY)
    work.save("b.md", TRAM)
    model.will(f"topic | Ferry | {FERRY}", Response({"error": {"message": "No."}}, 400))
    with pytest.raises(ModelError):
        work.sync()
    assert FERRY in work.text("wiki/Ferry.md")
    model.will(f"topic | Tram | {TRAM}")
    assert work.sync()["pages"] == ["wiki/Tram.md"]


def test_a_server_captures_saves_and_syncs_every_half_hour(work, model, monkeypatch):
    monkeypatch.setattr(remembering, "_SECONDS_BETWEEN_CHECKS", 0.02)
    monkeypatch.setattr(remembering, "_SECONDS_BETWEEN_LOOKS", 0.02)
    model.will(f"topic | Ferry | {FERRY}")

    async def until(condition):
        started = time.monotonic()
        while not await condition():
            assert time.monotonic() - started < 60
            await asyncio.sleep(0.02)

    async def serve():
        owner = Owner(work.root, Policy())
        owner.start_routines()
        await until(lambda: asyncio.to_thread(lambda: "sync" in owner.remembering.problems))
        write(work.root, {"a.md": FERRY})
        await until(owner.assistant.captures.exist)
        work.now += 29 * 60
        await asyncio.sleep(0.2)
        assert model.prompts == []
        work.now += 60
        await until(lambda: asyncio.to_thread((work.root / "wiki/log.md").exists))
        await owner.close()

    asyncio.run(serve())
    assert FERRY in work.text("wiki/Ferry.md")


def test_the_command_line(root, model):
    write(root, {"old.md": TRAM, "pay.md": "---\nlocked: true\n---\nmarzipan"})
    unasked = mindlake(root, "wiki", "seed")
    assert f"This sends {len(TRAM)} characters from 1 note to" in unasked.stderr
    assert (unasked.returncode, model.prompts) == (1, [])
    model.will(f"topic | Tram | {TRAM}", f"topic | Ferry | {FERRY}")
    assert mindlake_json(root, "wiki", "seed", "--yes")["pages"] == ["wiki/Tram.md"]

    assert mindlake(root, "wiki", "on").returncode == 0
    write(root, {"new.md": FERRY})
    assert "wiki/Ferry.md" in mindlake(root, "wiki", "sync").stdout
    assert FERRY in mindlake(root, "wiki", "search", "today").stdout
    assert "marzipan" not in model.heard
