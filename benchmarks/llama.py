"""The peer: llama.cpp, through llama-cpp-python built for this processor."""

import contextlib
import random
import time
from collections.abc import Iterator

import numpy as np
from llama_cpp import Llama
from llama_cpp.llama_speculative import LlamaPromptLookupDecoding

from jupyter_mindlake.connections.local.inference.device import count_threads


@contextlib.contextmanager
def open_model(file: str, **options: object) -> Iterator[Llama]:
    threads = {"n_threads": count_threads(), "n_threads_batch": count_threads()}
    with contextlib.closing(Llama(file, n_ctx=2048, verbose=False, **threads, **options)) as model:
        model.eval([5, 6, 7])  # pages the weights in
        model.reset()
        yield model


def measure_speed(file: str, *, flash_attention: bool) -> dict[str, float]:
    """As `mindlake models speed` does, but with no token selection."""
    with open_model(file, flash_attn=flash_attention, swa_full=False) as model:
        tokens = random.Random(0).choices(range(model.n_vocab()), k=1548)
        started = time.perf_counter()
        model.eval(tokens[:1500])
        prefilled = time.perf_counter()
        for token in tokens[1500:]:
            model.eval([token])
        return {
            "read": 1500 / (prefilled - started),
            "write": 48 / (time.perf_counter() - prefilled),
        }


def time_replies(file: str, prompts: list[list[int]], *, draft_length: int) -> float:
    """Seconds for greedy replies to all prompts but the first, whose prefix they reuse."""
    drafter = LlamaPromptLookupDecoding(num_pred_tokens=draft_length) if draft_length else None
    with open_model(file, draft_model=drafter, logits_all=bool(drafter)) as model:
        model.create_completion(prompts[0], max_tokens=500, temperature=0)
        started = time.perf_counter()
        for prompt in prompts[1:]:
            model.create_completion(prompt, max_tokens=500, temperature=0)
        return time.perf_counter() - started


def compute_logits(file: str, tokens: list[int]) -> np.ndarray:
    with open_model(file, logits_all=True) as model:
        model.eval(tokens)
        return model.scores[: len(tokens)].copy()
