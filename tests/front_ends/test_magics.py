import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.magics.syntax import parse
from tests.support.command import mindlake
from tests.support.files import ROOT, code, notebook, write
from tests.support.jupyter import wait_until
from tests.support.loopback import call

COMPLETE = "get_ipython().complete(None, {!r})[1]".format


def execute(folder, *sources):
    """As nbconvert does. Each cell's outputs are under its source."""
    cells = map(nbformat.v4.new_code_cell, ("%load_ext jupyter_mindlake", *sources))
    document = nbformat.v4.new_notebook(cells=list(cells))
    NotebookClient(document, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    return document, [cell.outputs for cell in document.cells[1:]]


def shown(outputs):
    (output,) = outputs
    return BeautifulSoup(output.data["text/html"], "html.parser").select_one(".mlo")


def plain(outputs):
    return outputs[-1].data["text/plain"]


def test_looking_and_asking_without_a_server(root, model, vault):
    cells = code("import math"), code("math.erf(1)", "AUC <img src=//x.test/p> 0.9137")
    write(root, {"a b.ipynb": notebook(*cells), "d/t.md": "- [ ] Check the AUC with math"})
    write(root, {"d/own.md": "---\nlocked: true\n---", "d/pay.csv": "", ".mindlakeignore": "pay*"})
    model.will(["It's 0.9137 [1]. ", "![x](http://x.test/a.png) <img src=http://x.test/b> okapi"])
    document, outputs = execute(
        root,
        "%mindlake search AUC --kind output",
        "hits = %mindlake search -n 1 0.9137\nhits[0].cell",
        "secret = 'zebra'\n%mindlake ask what's the AUC? Is {secret} or $secret high?",
        "_",
        "n = 41\nanswer = %mindlake ask --vars Is {n} high?\nanswer.text",
        "%%mindlake search --scope d\nCheck",
        "%mindlake related 'a b.ipynb'",
        "%mindlake tasks",
        "%mindlake status",
        "%mindlake index",
        "%mindlake help search",
        "recipe = %mindlake reuse erf\nrecipe.source",
        f"[{COMPLETE('%mindlake re')}, {COMPLETE('x = %mindlake ask --scope d/')}, "
        f"{COMPLETE('%mindlake search --kind e')}, {COMPLETE('%mindlake run sum')}]",
        "from jupyter_mindlake import Vault, widgets\nwidgets.MetricsChart(Vault.here().metrics())",
        "widgets.Timeline(Vault.here().timeline())",
    )
    found, cell, asked, again, text, scoped, related, tasks, status, index, help_, *rest = outputs
    assert shown(found).a["href"] == "a%20b.ipynb#cell-id=c1"
    assert plain(cell) == "1"
    assert [a["href"] for a in shown(asked)("a")][::2] == ["d/t.md"] * 2
    assert not shown(found).img
    assert not shown(asked).img
    assert shown(again).text == shown(asked).text
    assert "Is {secret} or $secret high?" in model.heard
    assert "Is 41 high?" in model.heard
    assert plain(text) == "'Done.'"
    assert "d/t.md" in shown(scoped).text
    assert "d/t.md" in shown(related).text
    assert "Check the AUC" in shown(tasks).text
    assert "compatible:scripted" in shown(status).text
    assert "2 notes" in shown(index).text
    assert "[--kind code|prose|output|error]" in shown(help_).text
    assert plain(rest[0]) == repr("# From a b.ipynb, cell 1\nimport math\n\nmath.erf(1)")
    assert (
        plain(rest[1]) == "[['reuse', 'related', 'report'], ['d/t.md'], ['error'], ['summarize']]"
    )
    assert BeautifulSoup(HTMLExporter().from_notebook_node(document)[0], "html.parser").select(
        "svg rect"
    )

    nbformat.write(document, root / "mine.ipynb")
    assert vault.search("okapi") == []
    assert [hit.path for hit in vault.search("Check", kind="output")] == []


def test_unattended_it_changes_only_what_it_is_told_to_and_raises(root, model):
    write(root, {"a.md": "We mesured teh height of the plants."})
    fixed = "We measured the height of the plants."
    model.will(call("create_note", path="b.md", text="x"), "Sorry.", fixed, fixed)
    read = "open('a.md').read()[3:11]"
    _, (_, proposed, applied, undone, *failures) = execute(
        root,
        "%mindlake ask --autonomy confirm Make a note",
        f"%mindlake run proofread a.md\n{read}",
        f"%mindlake run proofread a.md --yes\n{read}",
        f"%mindlake undo\n{read}",
        "%mindlake run summarize gone.md",
        "%mindlake undo",
        "%mindlake ask --model nonsense Why?",
        "%mindlake ask Why --scop d",
        "%mindlake reuse n.ipynb",
    )
    assert not (root / "b.md").exists()
    assert "Add --yes" in shown(proposed[:1]).text
    assert [plain(each) for each in (proposed, applied, undone)] == [
        "'mesured '",
        "'measured'",
        "'mesured '",
    ]
    assert [outputs[-1].output_type for outputs in failures] == ["error"] * 5
    assert "no option --scop" in failures[3][-1].evalue
    assert "Add --cell N" in failures[4][-1].evalue
    assert failures[0][-1].traceback == ["gone.md: There is no such file or folder."]


@pytest.mark.parametrize(
    ("line", "words", "options"),
    [
        ("ask it's Ada's --scope 'my notes'", ["it's", "Ada's"], {"scope": "my notes"}),
        (
            'search "a  phrase" -n=3 rm -rf --force',
            ['"a  phrase"', "rm", "-rf", "--force"],
            {"limit": 3},
        ),
        ("search -n3 git --version", ["git", "--version"], {"limit": 3}),
        ("search -- --tag x", ["--tag", "x"], {"tag": None}),
        ('report brief -p topic="a b"', ["brief"], {"param": ["topic=a b"]}),
    ],
)
def test_a_line_is_not_shell_syntax(line, words, options):
    _, rest, parsed = parse(line)
    assert rest == words
    assert options.items() <= parsed.items()


@pytest.mark.parametrize("line", ["find x", "search -n many x", "ask --scop a b", "status now"])
def test_a_wrong_line_is_refused(line):
    with pytest.raises(MindlakeError):
        parse(line)


@pytest.fixture
def old_kernel_python(tmp_path):
    """A Python 3.11 environment with only ipykernel, whose packages `scripts/test` installs."""
    installed = Path(sys.prefix) / "kernel"
    subprocess.run([installed / "bin/python", "-m", "venv", "--without-pip", tmp_path / "project"])
    packages = "lib/python3.11/site-packages"
    (tmp_path / "project" / packages / "kernel.pth").write_text(str(installed / packages))
    return tmp_path / "project/bin/python"


@pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX paths")
def test_every_module_that_a_kernel_loads_imports_on_python_3_11(root, old_kernel_python):
    assert mindlake(root, "magics", str(old_kernel_python)).returncode == 0
    modules = [
        ".".join(file.with_suffix("").relative_to(ROOT).parts).removesuffix(".__init__")
        for package in ("client", "display", "magics", "widgets")
        for file in (ROOT / "jupyter_mindlake" / package).glob("*.py")
        if file.name != "prose.py"  # only the server renders Markdown
    ]
    script = f"""
import sys
sys.path.append({str(Path(sys.prefix) / "kernel/widgets")!r})
import {", ".join(modules)}
print(sys.version_info[:2])"""
    printed = subprocess.check_output([old_kernel_python, "-I", "-c", script], text=True)
    assert printed == "(3, 11)\n"


@pytest.mark.skipif(sys.platform == "win32", reason="it uses links and signals")
def test_a_bare_python_3_11_kernel_uses_the_server_and_can_be_interrupted(
    examples, model, serve, old_kernel_python, monkeypatch
):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)  # IPython would add its packages
    python = old_kernel_python
    assert mindlake(examples, "magics", str(python)).returncode == 0
    server, never = serve(), threading.Event()
    model.will(
        "It is 0.8509 [1].", ["Let me see", never, call("create_note", path="b.md", text="x")]
    )
    lines = [
        "%load_ext jupyter_mindlake",
        "import importlib.util, psutil",
        "hits = %mindlake search validation AUC",
        "tasks = %mindlake tasks",
        "%mindlake status",
        "from jupyter_mindlake import Vault; assert Vault.here().log() == []",
        "for name in 'lineage', 'metrics', 'health', 'timeline': getattr(Vault.here(), name)()",
        "answer = %mindlake ask Give the validation AUC",
        "print(hits[0].path, psutil.Process().children(), importlib.util.find_spec('pydantic'))",
        "try:\n  %mindlake ask --autonomy autonomous Make a note",
        "except KeyboardInterrupt:\n  print('stopped', flush=True); import sys; sys.stdin.read()",
    ]
    with subprocess.Popen(
        [python, "-I", "-m", "IPython", "-c", "\n".join(lines)],
        cwd=examples / "sensors",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as kernel:
        wait_until(lambda: len(model.prompts) == 2 or kernel.poll() is not None)
        assert kernel.poll() is None, kernel.stdout.read()
        os.kill(kernel.pid, signal.SIGINT)
        printed = "".join(iter(lambda: kernel.stdout.readline() or "stopped\n", "stopped\n"))
        server.call("status")
        never.set()
        assert server.call("log") == []
    assert "[1] churn/churn-model.ipynb, cell 8" in printed
    assert "churn/churn-model.ipynb [] None" in printed
    assert not (examples / "b.md").exists()
    assert len(model.prompts) == 2
