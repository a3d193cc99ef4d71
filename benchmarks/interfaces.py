"""Each feature through each interface, with a server: python benchmarks/interfaces.py VAULT

It works on a copy of the vault. The model is a script that answers at once, so the times are
Mindlake's own. Each is a warm median, in milliseconds.
"""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from common import median_ms, report, scripted_model, seconds, use_scratch_home
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from lab import lab_on

from jupyter_mindlake import Vault
from jupyter_mindlake.owner.address import Address

MINDLAKE = str(Path(sys.executable).with_name("mindlake"))
INTERFACES = ("Sidebar", "Python", "Magic", "Command", "MCP")
QUERY, NOTE = "gradient descent accuracy", "probe.md"
LOAD = """
import time, jupyter_server.serverapp, jupyter_server.extension.application
started = time.perf_counter()
import jupyter_mindlake.owner.address
jupyter_mindlake._jupyter_server_extension_points()[0]["app"]().initialize_handlers()
print(1000 * (time.perf_counter() - started))
"""

Work = Callable[[], object]


def command(*arguments: str) -> Work:
    return partial(subprocess.run, [MINDLAKE, *arguments], check=True, capture_output=True)


def magic(line: str) -> Work:
    def run() -> None:
        with capture_output():
            InteractiveShell.instance().run_cell(f"%mindlake {line}").raise_error()

    return run


def requester(address: Address) -> Callable[..., Work]:
    """The request that the sidebar makes, without the drawing."""

    def post(operation: str, **parameters: object) -> None:
        url = f"{address.url}mindlake/api/{operation}?token={address.token}"
        with urllib.request.urlopen(url, json.dumps(parameters).encode()) as reply:
            assert json.loads(reply.readlines()[-1]) == {"end": True}

    return lambda operation, **parameters: partial(post, operation, **parameters)


@contextmanager
def mcp_tools() -> Iterator[Callable[..., Work]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([MINDLAKE, "mcp"], **pipes) as server:

        def send(method: str, **message: object) -> None:
            line = json.dumps({"jsonrpc": "2.0", "method": method, **message})
            print(line, file=server.stdin, flush=True)

        def call(tool: str, **arguments: object) -> None:
            send("tools/call", id=1, params={"name": tool, "arguments": arguments})
            assert not json.loads(server.stdout.readline())["result"].get("isError"), tool

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
        send("initialize", id=0, params=hello | {"clientInfo": {"name": "timer", "version": "1"}})
        server.stdout.readline()
        send("notifications/initialized")
        yield lambda tool, **arguments: partial(call, tool, **arguments)


def features(
    vault: Vault, bar: Callable[..., Work], tool: Callable[..., Work]
) -> dict[str, list[Work | None]]:
    def action(id_: str, path: str) -> list[Work | None]:
        sidebar = bar("run_action", action=id_, paths=[path])
        return [
            sidebar,
            partial(vault.run, id_, path),
            magic(f"run {id_} {path}"),
            command("run", id_, path),
            None,
        ]

    def facts(kind: str) -> list[Work | None]:
        return [None, getattr(vault, kind), None, None, tool("vault_facts", kind=kind)]

    def renaming() -> None:
        move = {"type": "arrange", "action": "move", "destination": f"moved-{NOTE}"}
        bar("apply_proposals", proposals=[{"path": NOTE, "label": "", "change": move}])()
        bar("undo")()

    return {
        "Search": [
            bar("search", query=QUERY),
            partial(vault.search, QUERY),
            magic(f"search {QUERY}"),
            command("search", QUERY),
            tool("search_notes", query=QUERY),
        ],
        "Related notes": [
            bar("related", path=NOTE),
            partial(vault.related, NOTE),
            magic(f"related {NOTE}"),
            command("related", NOTE),
            None,
        ],
        "Ask": [
            bar("ask", question={"text": QUERY}),
            partial(vault.ask, QUERY),
            magic(f"ask {QUERY}"),
            command("ask", QUERY),
            None,
        ],
        "Read a note": [bar("preview", path=NOTE), None, None, None, tool("read_note", path=NOTE)],
        "Names to attach, list notes": [
            bar("names", containing="a"),
            None,
            None,
            None,
            tool("list_notes"),
        ],
        "Tasks": [bar("tasks"), vault.tasks, magic("tasks"), None, tool("list_tasks")],
        "Calendar": [bar("dated_notes", month="2022-04"), None, None, None, None],
        "Summarize": action("summarize", NOTE),
        "Retag and link": action("retag-and-link", NOTE),
        "Find duplicates": action("find-duplicates", "."),
        "Vault table": [bar("table"), None, None, None, None],
        "Rename and undo": [renaming, None, None, None, None],
        "Journal": [bar("log"), vault.log, None, command("log"), None],
        "Search memory": [None, None, None, None, tool("search_memory", query=QUERY)],
        **{kind.capitalize(): facts(kind) for kind in ("lineage", "metrics", "health", "timeline")},
    }


def timed(work: Work | None) -> str:
    if work is None:
        return ""
    rounds = 3 if seconds(work) > 0.5 else 7
    return f"{median_ms(lambda _: work(), range(rounds)):,.0f}"


def main(source: Path) -> None:
    root = Path(shutil.copytree(source, use_scratch_home() / "vault")).resolve()
    (root / NOTE).write_text("# Probe\n\nOn gradient descent.\n\n- [ ] Check its accuracy\n")
    os.chdir(root)
    loads = sorted(float(subprocess.check_output([sys.executable, "-c", LOAD])) for _ in range(5))
    report("Loading the server extension", f"{loads[2]:.0f}")
    report("mindlake --help", timed(command("--help")))
    report("mindlake search, without a server", timed(command("search", QUERY)))
    with scripted_model(), lab_on(root) as address, mcp_tools() as tool:
        vault = Vault(root)
        vault.index()
        InteractiveShell.instance().run_cell("%load_ext jupyter_mindlake")
        report("", "".join(f"{name:>9}" for name in INTERFACES))
        for name, ways in features(vault, requester(address), tool).items():
            report(name, "".join(f"{timed(work):>9}" for work in ways))
    os.chdir(source)
    shutil.rmtree(root.parent)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
