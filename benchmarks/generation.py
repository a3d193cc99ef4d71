"""A local model beside its peers: python benchmarks/generation.py MEASURE MODEL [OPTIONS]

`--gguf` takes the same model for llama.cpp, as Q4_0 and then Q8_0. `--texts` takes a directory of
Markdown, from which paragraphs are drawn.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import stock
from common import report, seconds, use_scratch_home
from transformers import TokenizersBackend

from jupyter_mindlake import Vault
from jupyter_mindlake.connections.local.dialect import Dialect
from jupyter_mindlake.connections.local.files import ModelFiles
from jupyter_mindlake.connections.local.inference.checkpoint import read_checkpoint
from jupyter_mindlake.connections.local.inference.decoder import Decoder, Logits
from jupyter_mindlake.connections.local.inference.footprint import compute_footprint
from jupyter_mindlake.connections.local.loading import LoadedModel, load_model

BIT_WIDTHS = (4, 8)
ROUND_COUNT = 3
WARM_UP_TEXT = "This is only here to load the model."


def sample_paragraphs(directory: Path) -> list[str]:
    texts = (file.read_text(errors="replace") for file in sorted(directory.rglob("*.md")))
    paragraphs = (paragraph for text in texts for paragraph in text.split("\n\n"))
    plain = [each for each in paragraphs if re.fullmatch(r"[A-Za-z ,.'’]{250,900}", each)]
    return random.Random(11).sample(plain, len(plain))


def misspell(paragraph: str) -> str:
    words = paragraph.split()
    for index in [i for i, word in enumerate(words) if len(word) > 5][::8]:
        words[index] = words[index][:2] + words[index][3] + words[index][2] + words[index][4:]
    return " ".join(words)


def run_mindlake(vault: str, *arguments: str) -> str:
    command = [sys.executable, "-m", "jupyter_mindlake.cli", *arguments]
    return subprocess.run(command, cwd=vault, check=True, capture_output=True, text=True).stdout


def get_result(generator: Generator[Any, None, LoadedModel]) -> LoadedModel:
    try:
        while True:
            next(generator)
    except StopIteration as stop:
        return stop.value


def compare_speed(options: argparse.Namespace, vault: str) -> None:
    """The sides alternate. llama.cpp gets the better of its attention kernels in each figure."""
    import llama

    for bits, file in zip(BIT_WIDTHS, options.gguf, strict=True):
        command = "models", "speed", options.model, f"--bits={bits}", "--json"
        rounds = [
            [
                json.loads(run_mindlake(vault, *command)),
                *(llama.measure_speed(file, flash_attention=flag) for flag in (True, False)),
            ]
            for _ in range(options.rounds)
        ]
        for key in ("read", "write"):
            ours, *theirs = (
                statistics.median(run[key] for run in side) for side in zip(*rounds, strict=True)
            )
            report(
                f"{bits} bits, {key}",
                f"{ours:.1f} against {max(theirs):.1f}: {ours / max(theirs):.2f}",
            )


def compare_proofreading(options: argparse.Namespace, vault: str) -> None:
    """A note of four paragraphs, with both models loaded."""
    import llama

    paragraphs = [misspell(each) for each in sample_paragraphs(options.texts)[:4]]
    dialect = Dialect(TokenizersBackend.from_pretrained(options.directory))
    prompts = [dialect.encode(stock.build_prompt(each)) for each in (WARM_UP_TEXT, *paragraphs)]
    Path(vault, "a.md").write_text("\n\n".join(paragraphs), encoding="utf-8")
    for bits, file in zip(BIT_WIDTHS, options.gguf, strict=True):
        copy = Path(tempfile.mkdtemp(dir=vault))  # a new vault, so that no answer is cached
        Path(vault, "a.md").copy_into(copy)
        (copy / "b.md").write_text(WARM_UP_TEXT, encoding="utf-8")
        with Vault(copy) as opened:
            opened.call("configure", changes={"weight_bits": bits})
            proofread = partial(opened.run, "proofread", model=f"local:{options.model}")
            proofread("b.md")
            ours = seconds(partial(proofread, "a.md"))
        for draft_length in (0, 3, 7):
            theirs = llama.time_replies(file, prompts, draft_length=draft_length)
            name = f"{bits} bits, llama.cpp drafting {draft_length} tokens"
            report(name, f"{ours:.1f} s against {theirs:.1f} s: {theirs / ours:.2f}")


def compare_cold_start(options: argparse.Namespace, vault: str) -> None:
    """One paragraph, from the command line, after a first that converts the weights."""
    for paragraph in map(misspell, sample_paragraphs(options.texts)[4:6]):
        Path(vault, "a.md").write_text(paragraph, encoding="utf-8")
        arguments = "run", "proofread", "a.md", "--yes", f"--model=local:{options.model}"
        ours = seconds(partial(run_mindlake, vault, *arguments))
        command = [sys.executable, stock.__file__, options.directory, paragraph]
        theirs = seconds(partial(subprocess.run, command, check=True, capture_output=True))
    report("Cold proofread", f"{ours:.1f} s against {theirs:.1f} s: {theirs / ours:.2f}")


def compare_perplexity(options: argparse.Namespace, _: str) -> None:
    """Over three texts of 512 tokens, with the exact scores by which tokens are selected."""
    import llama
    import torch
    from transformers import AutoModelForCausalLM

    tokenizer = TokenizersBackend.from_pretrained(options.directory)
    tokens = tokenizer.encode("\n\n".join(sample_paragraphs(options.texts)))
    texts = np.reshape(tokens[: 3 * 512], (3, 512)).tolist()

    def compute_perplexity(compute_logits: Any) -> float:
        logits = torch.cat([torch.as_tensor(compute_logits(text))[:-1] for text in texts])
        return float(
            torch.nn.functional.cross_entropy(logits, torch.tensor(texts)[:, 1:].ravel()).exp()
        )

    def compute_our_logits(model: LoadedModel, text: list[int]) -> np.ndarray:
        context, hidden = model.create_context(), []
        for chunk in (text[:256], text[256:]):
            context.forward(chunk, len(chunk))
            hidden.append(context.hidden_states)
        return np.vstack(hidden) @ output_matrix.T

    original = AutoModelForCausalLM.from_pretrained(options.directory, dtype="float32")
    original.requires_grad_(False)
    reference = compute_perplexity(lambda text: original(torch.tensor([text])).logits[0])
    output_matrix, original = original.lm_head.weight.numpy(), None
    sides = {file: partial(llama.compute_logits, file) for file in options.gguf}
    for bits in BIT_WIDTHS:
        model = get_result(load_model(ModelFiles(options.model), options.directory, bits))
        sides[f"{bits} bits"] = partial(compute_our_logits, model)
    for name, compute_logits in sides.items():
        value = compute_perplexity(compute_logits)
        report(name, f"{value:.2f} against {reference:.2f}: {value / reference - 1:+.1%}")


def measure_memory(options: argparse.Namespace, _: str) -> None:
    """Peak resident memory on Linux, in this process, up to a full context."""

    def report_peak(name: str) -> None:
        kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        report(name, f"{int(kilobytes) * 1024 / 1e9:.2f} GB")

    footprint = compute_footprint(read_checkpoint(options.directory))
    bits = options.bits
    report(f"Its card, at {bits} bits", f"{footprint.estimate_memory(bits, 'cpu') / 1e9:.2f} GB")
    loading = load_model(ModelFiles(options.model), options.directory, bits)
    next(fraction for fraction in loading if fraction > 0.999)
    report_peak("Converting")
    model = get_result(loading)
    report_peak("Loaded")
    decoders = []
    for length in (1000, model.context_tokens - 16):  # a job, and a chat
        decoders.append(Decoder(model.create_context()))
        prompt = random.Random(0).choices(range(len(model.tokenizer)), k=length)
        next(filter(None, decoders[-1].generate(prompt, Logits.select_best)))
        report_peak(f"After {length:,} tokens")


MEASURES = {
    "speed": compare_speed,
    "proofreading": compare_proofreading,
    "cold-start": compare_cold_start,
    "perplexity": compare_perplexity,
    "memory": measure_memory,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("model", help="a Hub id, or a directory's full path")
    parser.add_argument("--gguf", nargs=2, default=[])
    parser.add_argument("--texts", type=Path)
    parser.add_argument("--rounds", type=int, default=ROUND_COUNT)
    parser.add_argument("--bits", type=int, choices=BIT_WIDTHS, default=4, help="for `memory`")
    arguments = parser.parse_args()
    arguments.directory = ModelFiles(arguments.model).find_directory()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as scratch:
        use_scratch_home(Path(home))
        MEASURES[arguments.measure](arguments, scratch)
