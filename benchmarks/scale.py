"""Search at ten times a vault, beside the baseline: python benchmarks/scale.py FOLDER WORK

FOLDER holds `vault/` and `queries.jsonl`. The large vault and its index are kept in WORK, so that
a second run skips the embedding. Needs sentence-transformers.
"""

import random
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from baseline import MODEL, Baseline, passages
from common import median_ms, multiply, read_lines, report, seconds, use_scratch_home

from jupyter_mindlake import Vault
from jupyter_mindlake.index.embedder import quantize
from jupyter_mindlake.index.host import IndexHost
from jupyter_mindlake.index.results import NO_FILTERS

SAVES = 200


def megabytes_under(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def save_and_find(vault: Vault, file: Path, round_: int) -> float:
    word = f"zebra{time.time_ns()}"
    text = re.sub(r"\nzebra\d+\n", "", file.read_text(encoding="utf-8"))
    started = time.perf_counter()
    file.write_text(f"{text}\n{word}\n", encoding="utf-8")
    while not any(word in match.excerpt for hit in vault.search(word, 1) for match in hit.matches):
        assert time.perf_counter() - started < 60, f"save {round_} was never found"
    return time.perf_counter() - started


def recall(vectors: np.ndarray, queries: np.ndarray) -> float:
    """How many of the ten nearest vectors at 32 bits are still the nearest at our eight."""
    coarse = np.stack([quantize(vector) for vector in vectors]).astype(np.float32)
    coarse /= np.linalg.norm(coarse, axis=1, keepdims=True)
    pairs = (
        ((vectors @ q).argsort()[-10:], (coarse @ quantize(q)).argsort()[-10:]) for q in queries
    )
    return statistics.mean(len(set(exact) & set(ours)) / 10 for exact, ours in pairs)


def baseline_search(root: Path, queries: list[str]) -> Callable[[str], object]:
    from sentence_transformers import SentenceTransformer

    model, rows = SentenceTransformer(MODEL), passages(root)
    # A flat scan takes as long whatever the vectors are, so only a sample is really embedded.
    sample = model.encode([text for _, text in random.Random(0).sample(rows, 1000)])
    asked = dict(zip(queries, model.encode(queries), strict=True))
    report("Recall of eight-bit vectors", f"{recall(sample, np.stack(list(asked.values()))):.3f}")
    baseline = Baseline(rows, np.resize(sample, (len(rows), sample.shape[1])))
    return lambda query: baseline.search(query, model.encode(query))


def main(folder: Path, work: Path) -> None:
    root, home = work / "vault", use_scratch_home(work / "home")
    queries = [each["query"] for each in read_lines(folder / "queries.jsonl")]
    if not root.exists():
        multiply(folder / "vault", root)
    with Vault(root) as vault:
        report("Notes", f"{vault.index(meaning=True).notes:,}")
        (worker,) = psutil.Process().children()
        report("Worker memory after indexing", f"{worker.memory_info().rss / 1e6:.0f} MB")
        baseline = baseline_search(root, queries)

        def compare(name: str) -> None:
            ours, theirs = (
                min(median_ms(s, queries) for _ in "12") for s in (vault.search, baseline)
            )
            report(name, f"{ours:.1f} ms against {theirs:.1f} ms: {theirs / ours:.1f} times")

        compare("Warm hybrid query")
        disk, notes = (
            megabytes_under(home),
            random.Random(1).sample(sorted(root.rglob("*.md")), SAVES),
        )
        waits = sorted(save_and_find(vault, file, number) for number, file in enumerate(notes))
        report("Save to searchable", f"median {waits[SAVES // 2]:.2f} s, worst {waits[-1]:.2f} s")
        time.sleep(15)  # it compacts once the vault is quiet
        compare(f"Warm hybrid query after {SAVES} saves")
        report("Disk before and after the saves", f"{disk:.0f} MB, {megabytes_under(home):.0f} MB")
        report("Worker memory at the end", f"{worker.memory_info().rss / 1e6:.0f} MB")
        model = vault.call("setup")["settings"]["embedding_model"]
    restart = seconds(lambda: IndexHost(root).search(model, queries[0], NO_FILTERS, 10, False))
    report("Restart to the first result, after imports", f"{restart:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
