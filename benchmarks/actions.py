"""Duplicates and the vault table at ten times a vault: python benchmarks/actions.py VAULT WORK"""

import shutil
import sys
from pathlib import Path

from common import multiply, report, seconds, use_scratch_home

from jupyter_mindlake import Vault


def measure(name: str, root: Path) -> None:
    with Vault(root) as vault:
        vault.search("first")  # builds the keyword index
    with Vault(root) as vault:
        results = []
        took = seconds(lambda: results.extend(vault.run("find-duplicates", ".")))
        copies = sum(len(group.copies) for group in results[0].duplicates)
        report(f"{name}: duplicates, from a cold start", f"{took:.1f} s, {copies:,} copies")
        for when in ("first", "again"):
            report(f"{name}: the table, {when}", f"{seconds(lambda: vault.call('table')):.1f} s")


if __name__ == "__main__":
    source, work = map(Path, sys.argv[1:])
    use_scratch_home(work / "home")
    if not (work / "vault").exists():
        multiply(source, work / "vault")
    if not (work / "copies").exists():
        for copy in range(10):
            shutil.copytree(source, work / "copies" / str(copy))
    measure("Ten varied copies", work / "vault")
    measure("Ten exact copies", work / "copies")
