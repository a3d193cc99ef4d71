"""How often the loss check warns about real edits: python benchmarks/loss_history.py GIT_DIRECTORY

Each modification of a .md or .ipynb file by a commit other than a merge is one edit. `--output`
writes the edits that have warnings as JSON lines, to be labelled as true or false alarms.
"""

import argparse
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import report

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import losses
from jupyter_mindlake.core.errors import NoteError


class Edit(NamedTuple):
    commit: str
    path: str
    old_blob: str
    new_blob: str


def run_git(git_directory: Path, *arguments: str) -> bytes:
    command = ["git", "-C", str(git_directory), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout


def list_edits(git_directory: Path) -> Iterator[Edit]:
    options = ["--no-merges", "--no-renames", "--diff-filter=M", "--raw", "--no-abbrev"]
    log = run_git(git_directory, "log", *options, "--format=%h", "--", "*.md", "*.ipynb")
    commit = ""
    for line in filter(None, log.decode(errors="replace").split("\n")):
        if line.startswith(":"):
            status, _, path = line.partition("\t")
            yield Edit(commit, path, *status.split()[2:4])
        else:
            commit = line


def get_warning_kind(warning: str) -> str:
    """Return `warning` without its quotes and numbers."""
    lead = re.sub(r"s? “.*|, including.*", "", warning, flags=re.DOTALL)
    return re.sub(r"\d+(?:, \d+)*", "N", lead).rstrip(".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git_directory", type=Path)
    parser.add_argument("--output", type=Path)
    options = parser.parse_args()
    edit_count, skipped_count, cpu_seconds = 0, 0, 0.0
    rows, kinds = [], Counter[str]()
    for edit in list_edits(options.git_directory):
        try:
            before, after = (
                Content(edit.path, run_git(options.git_directory, "cat-file", "blob", blob))
                for blob in (edit.old_blob, edit.new_blob)
            )
            started = time.process_time()
            warnings = losses(before, after)
        except subprocess.CalledProcessError, NoteError:
            skipped_count += 1
            continue
        cpu_seconds += time.process_time() - started
        edit_count += 1
        if warnings:
            rows.append(edit._asdict() | {"warnings": warnings})
            kinds.update(set(map(get_warning_kind, warnings)))
    if not edit_count:
        raise SystemExit(f"{options.git_directory} has no readable edit of a .md or .ipynb file.")
    report("edits", f"{edit_count}, and {skipped_count} skipped (missing blob or invalid notebook)")
    for kind, count in [("any warning", len(rows)), *kinds.most_common()]:
        report(f"  {kind}", f"{count} ({count / edit_count:.1%})")
    report("CPU time per edit, with parsing", f"{1000 * cpu_seconds / edit_count:.1f} ms")
    if options.output:
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        options.output.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
