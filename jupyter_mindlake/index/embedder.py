"""Text as vectors, from an ONNX sentence model."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.hub import fetch_file

Vectors = NDArray[np.int8]

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx")
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")
_MAX_TOKENS = 256
_MAX_THREADS = 8


class Embedder:
    """Downloads the model if this computer lacks it. Choosing search by meaning is the consent."""

    def __init__(self, model: str) -> None:
        tokenizer, weights = fetch_file(model, "tokenizer.json"), fetch_file(model, *_WEIGHTS)
        self._threads = ThreadPoolExecutor(
            min(os.cpu_count() or 1, _MAX_THREADS), initializer=_give_way
        )
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self._session = _open_session(weights)
            self._inputs = [item.name for item in self._session.get_inputs()]
            self.embed("")  # a model that does not fit fails here, and not in a search
        except Exception as error:  # these libraries' errors share no narrower base
            raise ModelError(f"{model} is not a usable ONNX sentence model: {error}") from error

    def embed(self, text: str) -> Vectors:
        """A vector scaled to fill eight bits. Only its direction means anything."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        hidden = self._session.run(None, {n: feed.get(n, np.zeros_like(ids)) for n in self._inputs})
        return quantize(hidden[0][0].mean(axis=0))

    def fluency(self, text: str) -> float:
        """The share of the letters that the model reads as words, not one by one or not at all."""
        encoding = self._tokenizer.encode(text)
        pieces = [
            (end - start, token)
            for (start, end), token in zip(encoding.offsets, encoding.tokens, strict=True)
            if text[start:end].strip().isalpha()
        ]
        known = sum(size for size, token in pieces if size > 1 and token not in _UNKNOWN_TOKENS)
        return known / max(sum(size for size, _ in pieces), 1)

    def embed_all(self, texts: list[str]) -> Vectors:
        # One text a call and one call a core: nothing is padded, and no thread waits for another.
        return np.stack(list(self._threads.map(self.embed, texts)))


def quantize(vector: NDArray[np.floating]) -> Vectors:
    scaled: NDArray[np.floating] = vector * (127 / (np.abs(vector).max() or 1))
    return np.asarray(np.rint(scaled), np.int8)


def _give_way() -> None:
    """Let kernels and the local model go first. Only Linux can lower one thread's priority."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


def _open_session(weights: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
