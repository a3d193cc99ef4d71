"""Search after 90 days of 500 saves each: python benchmarks/memory.py FOLDER [DAYS]

FOLDER holds `vault/` and `queries.jsonl`. The vault is copied, and every save is a real one: a cell
of a notebook is edited and re-run, or a paragraph is added to a note.
"""

import json
import os
import random
import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from common import median_ms, read_lines, report, seconds, use_scratch_home

from jupyter_mindlake import Vault
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.memory.captures import Orders
from jupyter_mindlake.memory.recorder import Recorder

SAVES_A_DAY = 500
NOTES_A_DAY = 20
LARGEST_BYTES = 300_000
ABOUT_THE_PAST = [
    "What did I do on Tuesday?",
    "What did I do last week?",
    "What was the score before I re-ran that cell?",
]


def edit(file: Path, sentence: str, rng: random.Random) -> int:
    """Returns the size of what was saved."""
    text = file.read_text(encoding="utf-8", errors="replace")
    if file.suffix == ".md":
        return file.write_text(f"{text}\n{sentence}\n", encoding="utf-8")
    document = json.loads(text)
    cell = rng.choice([c for c in document["cells"] if c["cell_type"] == "code"])
    cell["source"] = f"{''.join(cell['source']).partition('  # edit:')[0]}  # edit: {sentence}"
    score = f"score {rng.random():.4f}"
    cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": score}]
    return file.write_text(json.dumps(document), encoding="utf-8")


def work_for(days: int, root: Path, since: float) -> None:
    """The recorder is called in this process, so that no time goes on waiting for it."""
    rng, now = random.Random(0), time.time()
    small = [f for f in sorted(root.rglob("*")) if f.stat().st_size < LARGEST_BYTES]
    notes = [f for f in small if f.suffix == ".md"]
    notebooks = [f for f in small if f.suffix == ".ipynb" and b'"source"' in f.read_bytes()]
    files = notes + [f for f in notebooks if b'"execution_count"' in f.read_bytes()]
    words = re.findall(r"[a-z]{3,}", " ".join(f.read_text(errors="replace") for f in notes))
    recorder, orders = Recorder(root), Orders(True, since, now, oldest=now - 91 * 86_400)
    recorder.catch_up(orders)
    saved, capturing = 0, 0.0
    for day in range(days):
        todays = rng.sample(files, NOTES_A_DAY)
        for first in range(0, SAVES_A_DAY, NOTES_A_DAY):
            for number, file in enumerate(todays, first):
                saved += edit(file, " ".join(rng.choices(words, k=12)), rng)
                os.utime(file, (moment := now - (days - day) * 86_400 + number * 60, moment))
            time.sleep(0.01)  # for the system to report the last of them
            capturing += seconds(lambda: recorder.catch_up(orders))
    report("Saves, and what they wrote", f"{days * SAVES_A_DAY:,}, {saved / 1e6:,.0f} MB")
    report("Capturing a save, in the worker", f"{1000 * capturing / days / SAVES_A_DAY:.1f} ms")


def main(folder: Path, days: int) -> None:
    root = use_scratch_home() / "vault"
    shutil.copytree(folder / "vault", root)
    queries = [each["query"] for each in read_lines(folder / "queries.jsonl")]
    with Vault(root) as vault:

        def timed(name: str, search: Callable, asked: list[str], usual: float = 0) -> float:
            took = min(median_ms(search, asked) for _ in range(3))
            report(name, f"{took:.1f} ms" + f": {took / (usual or 1):.2f} times" * bool(usual))
            return took

        def recall(query: str) -> object:
            return vault.call("search_captures", query=query, limit=10)

        vault.index()
        usual = timed("Keyword search, with no captures", vault.search, queries)
        vault.call("configure", changes={"captures": True})
        report("Switching captures on", f"{seconds(lambda: vault.call('capture_now')):.1f} s")
        since, store = vault.call("setup")["settings"]["captures_since"], state_folder(vault.root)
        first_size = (store / "captures.sqlite").stat().st_size
        vault.close()
        work_for(days, vault.root, since)
        vault.index()
        holdings = vault.call("memory_status")["holdings"]
        report("Captures", f"{holdings['count']:,}")
        report("Disk at first and now", f"{first_size / 1e6:.1f}, {holdings['bytes'] / 1e6:.1f} MB")
        timed("Keyword search", vault.search, queries, usual)
        timed("Search of the captures, same queries", recall, queries, usual)
        for question in ABOUT_THE_PAST:
            timed(question, recall, [question] * 5, usual)
    shutil.rmtree(root.parent)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 90)
