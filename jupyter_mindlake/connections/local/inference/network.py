"""The transformer, written once over `Operations`, which each backend implements.

Every value has a row for each token. Weights are named as in the checkpoint.
"""

from collections.abc import Callable
from typing import Any, Protocol

from jupyter_mindlake.connections.local.inference.architecture import (
    CENTROIDS,
    PER_LAYER_EMBEDDINGS,
    Architecture,
    Layer,
)
from jupyter_mindlake.connections.local.inference.cache import KeyValueCache
from jupyter_mindlake.connections.local.inference.quantization import Floats
from jupyter_mindlake.connections.local.inference.weights import OUTPUT_MATRIX


class Operations[T](Protocol):
    def get_input(self, name: str, width: int) -> T: ...

    def project(self, x: T, *matrices: str) -> list[T]:
        """`x` times each of the converted `matrices`."""

    def project_exactly(self, x: T, matrix: str) -> T:
        """`x` times a small matrix of the checkpoint, which is not quantised."""

    def project_experts(self, x: T, matrices: str, experts: T) -> T:
        """A row for each token and each of its `experts`. `x` has such rows, or one per token."""

    def select_experts(self, scores: T, expert_scales: str) -> tuple[T, T]:
        """The best experts of each token, and the softmax of their scores times their scales."""

    def sum_experts(self, x: T, weights: T, width: int) -> T: ...

    def normalize(self, x: T, width: int, scales: str | None) -> T:
        """RMS normalisation of each run of `width` columns."""

    def activate(self, gate: T, x: T) -> T:
        """The activation function of `gate`, times `x`."""

    def add(self, x: T, y: T) -> T: ...

    def scale(self, x: T, factor: float | str) -> T:
        """Multiply by a number, or by a tensor of the checkpoint."""

    def split(self, x: T, count: int) -> list[T]: ...

    def take_output_rows(self, x: T) -> T:
        """The last rows, for which the caller has asked for logits."""

    def rotate(self, x: T, cosines: T, sines: T, head_count: int) -> T: ...

    def attend(self, query: T, new_keys_and_values: list[T], layer: Layer, scale: float) -> T:
        """Append to the layer's cache, if it writes one. The queries are of the last tokens."""


type Network = Callable[[Operations[Any], Architecture], list[Any]]


class Backend(Protocol):
    def create_cache(self) -> KeyValueCache: ...

    def run(
        self, inputs: dict[str, Floats], cache: KeyValueCache, length: int, output_row_count: int
    ) -> list[Floats]:
        """The network's outputs. `length` counts the cached tokens and those that it appends."""


def run_language_model[T](operations: Operations[T], architecture: Architecture) -> list[T]:
    """The final hidden states and the logits. Gemma's soft cap keeps their order, so is omitted."""
    embeddings = operations.get_input("embeddings", architecture.hidden_size)
    hidden = _Transformer(operations, architecture).run(embeddings)
    return [hidden, *operations.project(hidden, OUTPUT_MATRIX)]


def run_drafter[T](operations: Operations[T], architecture: Architecture) -> list[T]:
    """The final hidden state, and its projection to the target's width for the next step."""
    inputs = operations.get_input("embeddings", architecture.shapes["pre_projection"][1])
    hidden = _Transformer(operations, architecture).run(
        *operations.project(inputs, "pre_projection")
    )
    outputs = [hidden, *operations.project(hidden, "post_projection")]
    if CENTROIDS in architecture.shapes:
        return [*outputs, operations.project_exactly(hidden, CENTROIDS)]
    return [*outputs, *operations.project(hidden, OUTPUT_MATRIX)]


class _Transformer[T]:
    def __init__(self, operations: Operations[T], architecture: Architecture) -> None:
        self._ops = operations
        self._architecture = architecture
        self._shapes = architecture.shapes
        self._width = architecture.hidden_size

    def run(self, hidden: T) -> T:
        ops, layers = self._ops, self._architecture.layers
        per_layer_inputs = self._project_per_layer_inputs(hidden)
        last_writer = max((layer.index for layer in layers if layer.writes_cache), default=-1)
        for layer in layers:
            prefix = f"layers.{layer.index}."
            attended = self._attend(self._normalize(hidden, prefix + "input_layernorm"), layer)
            if layer.index == last_writer:
                # The caches are complete, so the other tokens cannot affect the output any more.
                hidden, attended = ops.take_output_rows(hidden), ops.take_output_rows(attended)
            (update,) = ops.project(attended, prefix + "self_attn.o_proj")
            if self._architecture.is_gemma:
                hidden = self._finish_gemma_layer(hidden, update, prefix)
            else:
                hidden = ops.add(hidden, update)
                normalized = self._normalize(hidden, prefix + "post_attention_layernorm")
                hidden = ops.add(hidden, self._feed_forward(normalized, prefix))
            if per_layer_inputs:
                per_layer_input = per_layer_inputs[layer.index]
                if layer.index >= last_writer:
                    per_layer_input = ops.take_output_rows(per_layer_input)
                hidden = self._add_per_layer_input(hidden, per_layer_input, prefix)
            if prefix + "layer_scalar" in self._shapes:
                hidden = ops.scale(hidden, prefix + "layer_scalar")
        return self._normalize(hidden, "norm")

    def _attend(self, x: T, layer: Layer) -> T:
        ops, size, is_gemma = self._ops, layer.cache.head_size, self._architecture.is_gemma
        prefix = f"layers.{layer.index}.self_attn."
        names = ("q_proj", "k_proj", "v_proj") if layer.writes_cache else ("q_proj",)
        query, *new = ops.project(x, *(prefix + n for n in names if prefix + n in self._shapes))
        if is_gemma:
            query = ops.normalize(query, size, prefix + "q_norm")
        query = self._rotate(query, layer, layer.head_count)
        if new:
            key, value = new[0], new[-1]  # the larger Gemmas project both with one matrix
            if is_gemma:
                key = ops.normalize(key, size, prefix + "k_norm")
                value = ops.normalize(value, size, None)
            new = [self._rotate(key, layer, layer.cache.head_count), value]
        return ops.attend(query, new, layer, 1.0 if is_gemma else size**-0.5)

    def _rotate(self, x: T, layer: Layer, head_count: int) -> T:
        if not (rotary := layer.rotary):
            return x
        cosines, sines = (
            self._ops.get_input(f"{function}_{rotary.name}", rotary.head_size // 2)
            for function in ("cos", "sin")
        )
        if not layer.writes_cache:
            cosines, sines = map(self._ops.take_output_rows, (cosines, sines))
        return self._ops.rotate(x, cosines, sines, head_count)

    def _finish_gemma_layer(self, hidden: T, attention_output: T, prefix: str) -> T:
        ops, normalize = self._ops, self._normalize
        hidden = ops.add(hidden, normalize(attention_output, prefix + "post_attention_layernorm"))
        update = self._feed_forward(normalize(hidden, prefix + "pre_feedforward_layernorm"), prefix)
        if prefix + "router.proj" in self._shapes:
            update = ops.add(
                normalize(update, prefix + "post_feedforward_layernorm_1"),
                normalize(
                    self._run_experts(hidden, prefix), prefix + "post_feedforward_layernorm_2"
                ),
            )
        return ops.add(hidden, normalize(update, prefix + "post_feedforward_layernorm"))

    def _feed_forward(self, x: T, prefix: str) -> T:
        gate, up = self._ops.project(x, prefix + "mlp.gate_proj", prefix + "mlp.up_proj")
        return self._ops.project(self._ops.activate(gate, up), prefix + "mlp.down_proj")[0]

    def _run_experts(self, hidden: T, prefix: str) -> T:
        ops = self._ops
        router_input = ops.scale(
            self._normalize(hidden, prefix + "router.scale"), self._width**-0.5
        )
        scores = ops.project_exactly(router_input, prefix + "router.proj")
        experts, weights = ops.select_experts(scores, prefix + "router.per_expert_scale")
        x = self._normalize(hidden, prefix + "pre_feedforward_layernorm_2")
        gate, up = ops.split(ops.project_experts(x, prefix + "experts.gate_up_proj", experts), 2)
        x = ops.project_experts(ops.activate(gate, up), prefix + "experts.down_proj", experts)
        return ops.sum_experts(x, weights, self._width)

    def _project_per_layer_inputs(self, embeddings: T) -> list[T]:
        if PER_LAYER_EMBEDDINGS not in self._shapes:
            return []
        ops, layer_count = self._ops, len(self._architecture.layers)
        total_width = self._shapes[PER_LAYER_EMBEDDINGS][1]
        (projected,) = ops.project(embeddings, "per_layer_model_projection")
        projected = ops.scale(projected, self._width**-0.5)
        projected = ops.normalize(
            projected, total_width // layer_count, "per_layer_projection_norm"
        )
        combined = ops.add(projected, ops.get_input("per_layer_embeddings", total_width))
        return ops.split(ops.scale(combined, 2**-0.5), layer_count)

    def _add_per_layer_input(self, hidden: T, per_layer_input: T, prefix: str) -> T:
        ops = self._ops
        (gate,) = ops.project(hidden, prefix + "per_layer_input_gate")
        (update,) = ops.project(
            ops.activate(gate, per_layer_input), prefix + "per_layer_projection"
        )
        return ops.add(hidden, self._normalize(update, prefix + "post_per_layer_input_norm"))

    def _normalize(self, x: T, scales: str) -> T:
        return self._ops.normalize(x, self._width, scales)
