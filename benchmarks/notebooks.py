"""The magics and the reports: python benchmarks/notebooks.py VAULT

Each report runs from nothing, with no server and no index, on the vault and on one ten times its
size.
"""

import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from common import multiply, report, seconds, use_scratch_home
from lab import lab_on

from jupyter_mindlake import Vault

MINDLAKE = str(Path(sys.executable).with_name("mindlake"))
REPORTS = ("overview", "digest", "lineage", "metrics", "health")
QUERIES = ("gradient descent", "KeyError", "validation accuracy", "git rebase", "attention mask")
IN_IPYTHON = f"""
import statistics, time
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
shell = InteractiveShell.instance()
def milliseconds(cell):
    started = time.perf_counter()
    with capture_output():
        shell.run_cell(cell).raise_error()
    return 1000 * (time.perf_counter() - started)
load = milliseconds("%load_ext jupyter_mindlake")
print(load, statistics.median(milliseconds("%mindlake search " + q) for q in {QUERIES!r} * 4))
"""


def time_magics(root: Path) -> None:
    with lab_on(root):
        Vault(root).index()
        runs = [
            subprocess.check_output([sys.executable, "-c", IN_IPYTHON], cwd=root) for _ in range(5)
        ]
    loads, searches = zip(*(map(float, run.split()) for run in runs), strict=True)
    report("%load_ext (target: 300 ms)", f"{statistics.median(loads):.0f} ms")
    report(
        "%mindlake search, with a server (target: 100 ms)", f"{statistics.median(searches):.0f} ms"
    )


def time_report(name: str, root: Path) -> float:
    home = use_scratch_home()
    command = [MINDLAKE, "report", name, "--vault", root, "--output", home / "report.html"]
    try:
        return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
    finally:
        shutil.rmtree(home)


def main(source: Path) -> None:
    scratch = use_scratch_home().resolve()
    small, large = scratch / "small", scratch / "large"
    shutil.copytree(source, small)
    multiply(source, large)
    time_magics(small)
    for name in REPORTS:
        once, many = time_report(name, small), time_report(name, large)
        report(f"mindlake report {name} (target: 15 s)", f"{once:.1f} s")
        report(
            "  on ten times the vault (target: 12 times that)",
            f"{many:.1f} s, {many / once:.1f} times",
        )
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
