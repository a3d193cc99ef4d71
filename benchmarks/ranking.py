"""Ranking and first indexing, beside the baseline: python benchmarks/ranking.py FOLDER

FOLDER holds `vault/` and `queries.jsonl`. Needs sentence-transformers. With SKIP_BASELINE set,
only Mindlake is measured.
"""

import math
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from baseline import MODEL, Baseline, passages
from common import read_lines, report, seconds, use_scratch_home
from sentence_transformers import SentenceTransformer

from jupyter_mindlake import Vault
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.index.embedder import Embedder
from jupyter_mindlake.index.host import IndexHost
from jupyter_mindlake.index.ranking import Likeness
from jupyter_mindlake.index.results import NO_FILTERS
from jupyter_mindlake.index.store import Store


def score(name: str, queries: list[dict], search: Callable[[str], list[str]]) -> None:
    """Print nDCG@10, in all and for each kind of query."""
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    by_kind = defaultdict(list)
    for query in queries:
        relevant = {each["path"] for each in query["relevant"]}
        gained = sum(
            g for g, path in zip(gains, search(query["query"]), strict=False) if path in relevant
        )
        for kind in ("all", query["kind"]):
            by_kind[kind].append(gained / sum(gains[: len(relevant)]))
    report(name, "  ".join(f"{kind} {statistics.mean(each):.3f}" for kind, each in by_kind.items()))


def by_vectors_alone(root: Path) -> Callable[[str], list[str]]:
    model = SettingsStore(Policy()).load().embedding_model
    store, embedder = Store(state_folder(root)), Embedder(model)
    store.use_model(model)
    store.refresh()

    def search(query: str) -> list[str]:
        best = Likeness(store.catalog.layout, embedder.embed(query)).best
        return [store.catalog.notes[position].path for position in (-best).argsort()[:10]]

    return search


def main(folder: Path) -> None:
    root, queries = (folder / "vault").resolve(), read_lines(folder / "queries.jsonl")
    use_scratch_home()
    keywords = seconds(lambda: IndexHost(root).search(None, "first", NO_FILTERS, 10, False))
    report("Keyword search ready, after imports", f"{keywords:.1f} s")
    use_scratch_home()
    with Vault(root) as vault:

        def search(query: str) -> list[str]:
            return [hit.path for hit in vault.search(query)]

        score("Mindlake, keywords alone", queries, search)
        ours = seconds(lambda: vault.index(meaning=True, rebuild=True))
        score("Mindlake", queries, search)
    score("Mindlake, vectors alone", queries, by_vectors_alone(root))
    if "SKIP_BASELINE" in os.environ:
        return report("First index with meaning", f"{ours:.0f} s")

    model, started = SentenceTransformer(MODEL), time.perf_counter()
    rows = passages(root)
    baseline = Baseline(rows, model.encode([text for _, text in rows]))
    theirs = time.perf_counter() - started
    score("Baseline", queries, lambda query: baseline.search(query, model.encode(query), 100))
    return report(
        "First index with meaning",
        f"{ours:.0f} s against {theirs:.0f} s: {theirs / ours:.1f} times",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
