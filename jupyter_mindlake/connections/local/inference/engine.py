"""A model that `network` implements: token ids in, logits out, on either backend."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from jupyter_mindlake.connections.local.inference.architecture import (
    CENTROIDS,
    EMBEDDINGS,
    PER_LAYER_EMBEDDINGS,
    Architecture,
)
from jupyter_mindlake.connections.local.inference.cache import KeyValueCache
from jupyter_mindlake.connections.local.inference.decoder import Logits
from jupyter_mindlake.connections.local.inference.network import (
    Backend,
    Network,
    run_drafter,
    run_language_model,
)
from jupyter_mindlake.connections.local.inference.quantization import Floats
from jupyter_mindlake.connections.local.inference.weights import Weights

BackendFactory = Callable[[Network, Weights], Backend]

_CENTROIDS_SEARCHED = 32


class Engine:
    def __init__(
        self, weights: Weights, create_backend: BackendFactory, drafter_weights: Weights | None
    ) -> None:
        self.architecture = weights.architecture
        self.backend = create_backend(run_language_model, weights)
        self.drafter = drafter_weights and _Drafter(drafter_weights, create_backend)
        # A token reads one row of each table, so they stay in the checkpoint, unquantised.
        self._read_rows = weights.read_rows

    def create_context(self) -> EngineContext:
        return EngineContext(self)

    def embed(self, tokens: list[int]) -> dict[str, Floats]:
        scale = self.architecture.hidden_size**0.5 if self.architecture.is_gemma else 1
        inputs = {"embeddings": self._read_rows(EMBEDDINGS, tokens) * scale}
        if PER_LAYER_EMBEDDINGS in self.architecture.shapes:
            rows = self._read_rows(PER_LAYER_EMBEDDINGS, tokens)
            width = rows.shape[1] // len(self.architecture.layers)
            inputs["per_layer_embeddings"] = rows * width**0.5
        return inputs

    def score_tokens(self, hidden: Floats, tokens: NDArray[np.intp]) -> Floats:
        # vecdot, because a matrix product would wake BLAS's threads, which then spin.
        scores: Floats = np.vecdot(self._read_rows(self.architecture.output_matrix, tokens), hidden)
        return scores


class EngineContext:
    """Implements `decoder.Context`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.cache = engine.backend.create_cache()
        self.hidden_states = np.empty((0, 0), np.float32)
        """Of the last tokens in the cache, as far as logits were returned for them."""

    def forward(self, tokens: list[int], logit_count: int) -> list[Logits]:
        engine, cache = self._engine, self.cache
        cache.reserve(len(tokens))
        positions = range(cache.length, cache.length + len(tokens))
        inputs = engine.embed(tokens) | _compute_rotations(engine.architecture, positions)
        self.hidden_states, logits = engine.backend.run(inputs, cache, positions.stop, logit_count)
        cache.length = positions.stop
        return [
            Logits(row, partial(engine.score_tokens, hidden))
            for row, hidden in zip(logits, self.hidden_states, strict=True)
        ]

    def truncate(self, length: int) -> int:
        dropped_count = self.cache.length - length
        self.hidden_states = self.hidden_states[: max(len(self.hidden_states) - dropped_count, 0)]
        self.cache.truncate(length)
        return self.cache.length

    def draft(self, token: int, count: int) -> list[int]:
        if not (drafter := self._engine.drafter):
            return []
        tokens, hidden = [], self.hidden_states[-1:]
        for _ in range(count):
            embedding = self._engine.embed([token])["embeddings"]
            token, hidden = drafter.predict(np.hstack([embedding, hidden]), self.cache)
            tokens.append(token)
        return tokens


class _Drafter:
    """Gemma's `-assistant` model. It has no cache of its own, and attends to its target's."""

    def __init__(self, weights: Weights, create_backend: BackendFactory) -> None:
        self._architecture = architecture = weights.architecture
        self._backend = create_backend(run_drafter, weights)
        self._output_table = weights.map_tensor(architecture.output_matrix)
        self._clusters = None
        if CENTROIDS in architecture.shapes:
            ordering = weights.map_tensor("masked_embedding.token_ordering")
            self._clusters = ordering.reshape(architecture.shapes[CENTROIDS][0], -1)

    def predict(self, embeddings: Floats, cache: KeyValueCache) -> tuple[int, Floats]:
        """The next token, and the hidden state that goes with it."""
        inputs = _compute_rotations(self._architecture, [cache.length]) | {"embeddings": embeddings}
        (hidden,), target_hidden, (scores,) = self._backend.run(inputs, cache, cache.length, 1)
        if self._clusters is None:
            return int(scores.argmax()), target_hidden
        candidates = self._clusters[scores.argsort()[-_CENTROIDS_SEARCHED:]].ravel()
        best = np.vecdot(self._output_table[candidates].astype(np.float32), hidden).argmax()
        return int(candidates[best]), target_hidden


def _compute_rotations(architecture: Architecture, positions: Iterable[int]) -> dict[str, Floats]:
    inputs, column = {}, np.fromiter(positions, np.float32)[:, None]
    for rotary in {layer.rotary for layer in architecture.layers if layer.rotary}:
        exponents = np.arange(0, rotary.head_size, 2, dtype=np.float32) / rotary.head_size
        frequencies = 1 / np.float32(rotary.theta) ** exponents
        frequencies[int(rotary.rotated_fraction * len(frequencies)) :] = 0
        inputs[f"cos_{rotary.name}"] = np.cos(column * frequencies)
        inputs[f"sin_{rotary.name}"] = np.sin(column * frequencies)
    return inputs
