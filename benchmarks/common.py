"""What the benchmarks share."""

import contextlib
import json
import os
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from tests.support.loopback import ScriptedModel

WORD = re.compile(r"\b[a-z]{4,12}\b")


def use_scratch_home(folder: Path | None = None) -> Path:
    """Keep the benchmark's index and settings apart from the user's own."""
    home = folder or Path(tempfile.mkdtemp(prefix="mindlake-benchmark-"))
    os.environ["MINDLAKE_HOME"] = str(home)
    return home


@contextlib.contextmanager
def scripted_model() -> Iterator[ScriptedModel]:
    """The chosen connection, for this process and those that it starts."""
    with contextlib.closing(ScriptedModel()) as model:
        os.environ.update(MINDLAKE_MODEL="compatible:script", MINDLAKE_BASE_URL=f"{model.url}/v1")
        yield model


def multiply(source: Path, target: Path) -> None:
    """Ten copies. In nine, a fifth of the words are swapped for others, so each text is new."""
    rng, files = random.Random(0), sorted([*source.rglob("*.md"), *source.rglob("*.ipynb")])
    words = WORD.findall(
        " ".join(f.read_text(errors="replace") for f in files if f.suffix == ".md")
    )

    def vary(text: str | list[str]) -> str:
        return WORD.sub(lambda m: rng.choice(words) if rng.random() < 0.2 else m[0], "".join(text))

    for copy in range(10):
        for file in files:
            text = file.read_text(errors="replace")
            if copy and file.suffix == ".md":
                text = vary(text)
            elif copy:
                document = json.loads(text)
                for cell in document["cells"]:
                    cell["source"] = vary(cell["source"])
                    for output in cell.get("outputs", []):
                        for holder, key in (
                            (output, "text"),
                            (output.get("data", {}), "text/plain"),
                        ):
                            if key in holder:
                                holder[key] = vary(holder[key])
                text = json.dumps(document)
            written = target / str(copy) / file.relative_to(source)
            written.parent.mkdir(parents=True, exist_ok=True)
            written.write_text(text, encoding="utf-8")


def read_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return 1000 * statistics.median(seconds(lambda each=each: work(each)) for each in inputs)


def report(name: str, value: str) -> None:
    print(f"{name:<52}{value}", flush=True)
