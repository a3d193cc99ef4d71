import contextlib
import itertools
import json
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx2

from jupyter_mindlake import MindlakeError, Vault
from tests.local.checkpoints import CONFIGS, save_checkpoint
from tests.support.command import mindlake
from tests.support.files import snapshot, write
from tests.support.jupyter import wait_until
from tests.support.loopback import call
from tests.support.processes import have_ended, kill, workers


def appending(request):
    """Adds each question to the log, as a line."""
    last = request["messages"][-1]
    if last["role"] == "tool":
        return "Done."
    return call("edit_note", path="log.md", old_text="", new_text=last["content"].split()[-1])


def test_the_index_worker_is_killed_at_random_moments(root, vault):
    rng = random.Random(1)
    for round_ in range(4):
        write(root, {f"{round_}/{n}.md": f"Walrus {round_} number {n}. " * 40 for n in range(200)})
        with ThreadPoolExecutor(1) as thread:
            indexing = thread.submit(vault.index)
            running = wait_until(workers)
            time.sleep(rng.uniform(0, 0.4))
            kill(running)
            with contextlib.suppress(MindlakeError):
                indexing.result()
        assert len(vault.search("walrus", limit=1000)) == 200 * (round_ + 1)


def test_the_model_worker_is_killed_at_random_moments(root, vault, tmp_path):
    write(root, {"a.md": "The ferry leaves at nine."})
    save_checkpoint(folder := tmp_path / "gemma", CONFIGS["E2B"], letters_only=True)
    ask = partial(vault.ask, "When?", model=f"local:{folder}", scope="a.md", chat="new")
    rng = random.Random(3)
    for latest in (0.5, 4):  # as it starts, and as it loads or answers
        with ThreadPoolExecutor(1) as thread:
            asking = thread.submit(ask)
            running = wait_until(workers)
            time.sleep(rng.uniform(latest / 2, latest))
            kill(running)
            with contextlib.suppress(MindlakeError):
                asking.result()
        wait_until(partial(have_ended, running))
    assert ask().usage.output_tokens > 0
    assert len(vault.call("chats")) == 3


def test_a_request_made_while_its_worker_is_dying_is_answered(root, vault):
    write(root, {"a.md": "A walrus."})
    assert len(vault.notes()) == 1
    (worker,) = workers()
    worker.suspend()
    threading.Timer(0.5, worker.kill).start()
    assert len(vault.notes()) == 1


def test_the_server_is_killed_at_random_moments(root, model, serve):
    write(root, {"log.md": "Log\n"})
    model.will(*[appending] * 2000)
    rng, numbers, answered = random.Random(2), itertools.count(), []

    def keep_asking(server):
        with contextlib.suppress(httpx2.HTTPError):
            while True:
                text = f"entry{next(numbers)}"
                server.call(
                    "ask", question={"text": text, "temporary": False, "autonomy": "autonomous"}
                )
                answered.append(text)

    for _ in range(3):
        server, before = serve(), len(answered)
        with ThreadPoolExecutor(1) as thread:
            asking = thread.submit(keep_asking, server)
            wait_until(lambda: len(answered) > before or asking.done())  # noqa: B023
            time.sleep(rng.uniform(0, 0.3))
            running = workers(server.process.pid)
            server.process.kill()
            server.process.wait()
            asking.result()
        assert running
        wait_until(partial(have_ended, running))

    with Vault(root) as vault:
        lines = (root / "log.md").read_text().split()[1:]
        assert set(answered) <= set(lines)
        assert set(answered) <= {chat["title"] for chat in vault.call("chats")}
        assert sum(entry.can_be_undone for entry in vault.log(1000)) == len(lines)
        vault.undo()
        assert (root / "log.md").read_text().split()[1:] == lines[:-1]
    assert not list(root.glob(".mindlake-*"))


def test_two_servers_and_the_command_line_share_one_vault(root, model, serve):
    write(root, {"log.md": "Log\n"})
    model.will(*[appending] * 200)
    servers = [serve(), serve()]

    def ask(number):
        text = f"entry{number}"
        if number % 3 == 2:
            return json.loads(mindlake(root, "ask", text, "--autonomy=autonomous", "--json").stdout)
        question = {"text": text, "temporary": False, "autonomy": "autonomous"}
        return servers[number % 3].call("ask", question=question)["answer"]

    with ThreadPoolExecutor(3) as threads:
        outcomes = [answer["changes"][0]["outcome"] for answer in threads.map(ask, range(12))]
    applied = [f"entry{number}" for number, outcome in enumerate(outcomes) if outcome == "applied"]
    assert set(outcomes) <= {"applied", "refused", "failed"}  # the loser of a race is told
    assert sorted((root / "log.md").read_text().split()[1:]) == sorted(applied)
    for server in servers:
        assert (len(server.call("log")), len(server.call("chats"))) == (12, 12)
        assert server.call("search", query=applied[-1])[0]["path"] == "log.md"


def test_a_switch_of_branch_that_changes_5000_files(root, vault):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "gc.auto=0"]
        subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)

    git("init", "--initial-branch=walrus")
    for branch, first in (("walrus", 0), ("narwhal", 1000)):
        git("checkout", "-B", branch)
        git("rm", "-rq", "--ignore-unmatch", ".")
        write(
            root,
            {
                f"{n // 100}/{n}.md": f"A {branch} numbered n{n}."
                for n in range(first, first + 4000)
            },
        )
        git("add", ".")
        git("commit", "-m", branch)
    assert vault.search("narwhal n4999")[0].path == "49/4999.md"
    with ThreadPoolExecutor(1) as thread:
        switching = thread.submit(git, "checkout", "walrus")
        while not switching.done():
            vault.search("numbered")
        switching.result()
    assert vault.search("narwhal") == []
    wait_until(lambda: vault.search("n0") and vault.search("n3999"))
    assert [vault.search(f"n{n}")[0].path for n in (0, 3999)] == ["0/0.md", "39/3999.md"]
    assert vault.index().notes == 4000 == sum(path.endswith(".md") for path in snapshot(root))
