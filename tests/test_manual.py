"""The manual's examples run, in the example vault and with a scripted model."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from jupyter_mindlake.core.policy import policy_from_files
from jupyter_mindlake.core.settings import SettingsStore
from tests.support.command import mindlake
from tests.support.files import ROOT, write
from tests.support.loopback import call

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# These need gigabytes, or another environment. tests/local and tests/front_ends have their like.
NOT_RUN = re.compile(r"mindlake (?:models \w|magics )")
IN_IPYTHON = """
import builtins, sys
from IPython.core.interactiveshell import InteractiveShell
shell, builtins.input = InteractiveShell.instance(), lambda _: "y"
for cell in ["scores = [0.85]", *sys.argv[1:]]:
    shell.run_cell(cell).raise_error()
"""


def examples_in(page, language):
    text = PAGES[page].read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands_in(page):
    lines = "".join(examples_in(page, "sh")).splitlines()
    ours = [line for line in lines if line.startswith("mindlake ") and not NOT_RUN.match(line)]
    return [shlex.split(re.sub(r" --model \S+", "", line), comments=True)[1:] for line in ours]


def cells_in(page):
    return [cell for cell in examples_in(page, "python") if not cell.startswith("c.Mindlake")]


@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)))
def test_commands(page, examples, vault, model):
    for number in range(3 if page == "changes.md" else 0):  # something to undo
        model.will(call("create_note", path=f"{number}.md", text="New."), "Done.")
        vault.ask("Make a note", autonomy="autonomous")
    for arguments in commands_in(page):
        finished = mindlake(examples, *arguments)
        assert finished.returncode == 0, (arguments, finished.stderr)


@pytest.mark.parametrize("page", list(filter(cells_in, PAGES)))
def test_python(page, examples, model):
    cells = [cell.replace("~/research", examples.as_posix()) for cell in cells_in(page)]
    command = [sys.executable, "-c", IN_IPYTHON, *cells]
    finished = subprocess.run(command, cwd=examples, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout[-2000:] + finished.stderr[-2000:]


def test_configuration(tmp_path, vault):
    for example in examples_in("operators.md", "python"):
        write(tmp_path, {"jupyter-config/jupyter_server_config.py": example})
        policy = policy_from_files()
        assert policy.defaults
        assert policy.defaults.items() <= vars(SettingsStore(policy).load()).items()
    (example,) = examples_in("actions.md", "toml")
    vault.call("reword_actions", text=example)
    assert [vault.call("actions")["actions"][-1]["id"]] == list(tomllib.loads(example))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[page].read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = PAGES[page].parent / (name or page)
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
