"""The backend for MPS and CUDA: the network in torch, with one wait for the device in each pass."""

import threading
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jupyter_mindlake.connections.local.inference.architecture import Layer
from jupyter_mindlake.connections.local.inference.cache import KeyValueCache
from jupyter_mindlake.connections.local.inference.network import Network
from jupyter_mindlake.connections.local.inference.quantization import (
    Floats,
    build_hadamard,
    get_block_size,
)
from jupyter_mindlake.connections.local.inference.torch_matrices import (
    DeviceMatrix,
    FloatMatrix,
    Int4Matrix,
    Int8Matrix,
)
from jupyter_mindlake.connections.local.inference.weights import OUTPUT_MATRIX, Weights

_MAX_DECODING_TOKENS = 32
"""A pass over more tokens is a prefill, which may wait for the device to group them by expert."""

_DEVICE_LOCK = threading.Lock()  # a CUDA graph's capture must not include another thread's work


class TorchBackend:
    def __init__(self, device: str, network: Network, weights: Weights) -> None:
        self._network = network
        self._weights = _DeviceWeights(weights, device)

    def create_cache(self) -> KeyValueCache:
        weights = self._weights
        allocate = partial(torch.zeros, dtype=weights.dtype, device=weights.device)
        return KeyValueCache(weights.architecture.caches, allocate)

    def run(
        self, inputs: dict[str, Floats], cache: KeyValueCache, length: int, output_row_count: int
    ) -> list[Floats]:
        token_count = len(inputs["embeddings"])
        # Row numbers are inputs too, so that one CUDA graph serves every position.
        inputs = inputs | {
            f"rows_{window}": np.arange(-token_count, 0, dtype="f")[:, None] + length - group.start
            for window, group in cache.groups.items()
        }
        input_widths = {name: rows.shape[1] for name, rows in inputs.items()}
        joined = torch.from_numpy(np.hstack(list(inputs.values())))

        def forward(joined_inputs: Tensor) -> list[Tensor]:
            parts = joined_inputs.split_with_sizes(list(input_widths.values()), 1)
            named = dict(zip(input_widths, parts, strict=True))
            operations = _Operations(self._weights, named, cache, output_row_count)
            return self._network(operations, self._weights.architecture)

        with _DEVICE_LOCK, torch.no_grad():
            on_device = joined.to(self._weights.device, non_blocking=True)
            if on_device.is_cuda and token_count == output_row_count <= _MAX_DECODING_TOKENS:
                if (self, token_count) not in cache.bindings:
                    cache.bindings[self, token_count] = _CudaGraph(forward, on_device)
                outputs = cache.bindings[self, token_count].replay(on_device)
            else:
                outputs = forward(on_device)
            on_host = torch.cat(outputs, 1).float().cpu()
        widths = [output.shape[1] for output in outputs]
        return [part.numpy() for part in on_host.split_with_sizes(widths, 1)]


class _CudaGraph:
    """A recorded forward pass. Launching its kernels from Python takes longer than running them."""

    def __init__(self, forward: Callable[[Tensor], list[Tensor]], inputs: Tensor) -> None:
        forward(inputs)  # weights are loaded, and libraries initialised, on first use
        self._inputs, self._graph = inputs, torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            self._outputs = forward(inputs)

    def replay(self, inputs: Tensor) -> list[Tensor]:
        self._inputs.copy_(inputs)
        self._graph.replay()
        return self._outputs


class _DeviceWeights:
    """Moves each weight to the device on first use."""

    def __init__(self, weights: Weights, device: str) -> None:
        self.architecture = weights.architecture
        self.matrices = weights.matrices
        self.device = device
        self.is_quantized = weights.matrices[OUTPUT_MATRIX][0].bits is not None
        self.dtype = torch.bfloat16 if self.is_quantized else torch.float32
        self.get_matrix = cache(self._load_matrix)
        self.get_tensor = cache(lambda name: self._upload(weights.read_tensor(name)))
        self.get_hadamard = cache(lambda size: self._upload(build_hadamard(size)))
        self._weights = weights

    def _load_matrix(self, *names: str) -> DeviceMatrix:
        """The rows of all the named matrices as one, so that one kernel multiplies them."""
        parts = [matrix for name in names for matrix in self.matrices[name]]
        codes = [self._upload(self._weights.read_extent(part.codes)) for part in parts]
        scales = torch.cat([self._upload(self._weights.read_extent(p.scales)) for p in parts])
        if parts[0].bits == 4:
            return Int4Matrix(torch.cat(codes), scales).pack()
        rows = torch.cat([part.T for part in codes]).contiguous()
        return Int8Matrix(rows, scales) if parts[0].bits == 8 else FloatMatrix(rows)

    def _upload(self, array: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor.to(self.device, self.dtype if tensor.is_floating_point() else None)


class _Operations:
    """Implements `network.Operations` for one forward pass, on tensors of (rows, width)."""

    def __init__(
        self,
        weights: _DeviceWeights,
        inputs: dict[str, Tensor],
        cache: KeyValueCache,
        output_row_count: int,
    ) -> None:
        self._weights = weights
        self._architecture = weights.architecture
        self._inputs = inputs
        self._cache = cache
        self._output_row_count = output_row_count
        self._converted_inputs: dict[str, Tensor] = {}
        self._rows = {window: inputs[f"rows_{window}"][:, 0].long() for window in cache.groups}
        self._masks = {window: self._build_mask(window) for window in cache.groups}

    def get_input(self, name: str, width: int) -> Tensor:
        if name not in self._converted_inputs:
            self._converted_inputs[name] = self._inputs[name].to(self._weights.dtype)
        return self._converted_inputs[name]

    def project(self, x: Tensor, *matrices: str) -> list[Tensor]:
        product = self._weights.get_matrix(*matrices).multiply(self._mix_blocks(x))
        widths = [self._weights.matrices[name][0].row_count for name in matrices]
        return list(product.split_with_sizes(widths, 1))

    def project_exactly(self, x: Tensor, matrix: str) -> Tensor:
        return functional.linear(x, self._weights.get_tensor(matrix))

    def project_experts(self, x: Tensor, matrices: str, experts: Tensor) -> Tensor:
        stack, count = self._weights.get_matrix(matrices), len(self._weights.matrices[matrices])
        token_count, experts_per_token = experts.shape
        x = torch.unflatten(self._mix_blocks(x), 0, (token_count, -1))
        if token_count > _MAX_DECODING_TOKENS:
            rows = x.expand(-1, experts_per_token, -1).flatten(0, 1)
            return _multiply_by_expert(rows, stack, count, experts.flatten())
        # The experts are gathered on the device. Reading their numbers would wait for it.
        products = torch.stack(
            [stack.select_groups(e, count).multiply(r) for r, e in zip(x, experts, strict=True)]
        )
        if x.shape[1] == 1:
            return products.view(token_count * experts_per_token, -1)
        squares = products.view(token_count, experts_per_token, experts_per_token, -1)
        return squares.diagonal(0, 1, 2).transpose(1, 2).flatten(0, 1)

    def select_experts(self, scores: Tensor, expert_scales: str) -> tuple[Tensor, Tensor]:
        best, experts = scores.topk(self._architecture.experts_per_token)
        return experts, best.softmax(-1) * self._weights.get_tensor(expert_scales)[experts]

    def sum_experts(self, x: Tensor, weights: Tensor, width: int) -> Tensor:
        return (weights[:, None] @ x.reshape(*weights.shape, width))[:, 0]

    def normalize(self, x: Tensor, width: int, scales: str | None) -> Tensor:
        factors = self._weights.get_tensor(scales) if scales else None
        runs = x.reshape(-1, width)
        return torch.rms_norm(runs, (width,), factors, self._architecture.norm_epsilon).view(
            x.shape
        )

    def activate(self, gate: Tensor, x: Tensor) -> Tensor:
        if self._architecture.is_gemma:
            return functional.gelu(gate, approximate="tanh") * x
        return functional.silu(gate) * x

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return x + y

    def scale(self, x: Tensor, factor: float | str) -> Tensor:
        return x * (self._weights.get_tensor(factor) if isinstance(factor, str) else factor)

    def split(self, x: Tensor, count: int) -> list[Tensor]:
        return list(x.chunk(count, 1))

    def take_output_rows(self, x: Tensor) -> Tensor:
        return x[-self._output_row_count :]

    def rotate(self, x: Tensor, cosines: Tensor, sines: Tensor, head_count: int) -> Tensor:
        first, second = x.reshape(len(x), head_count, -1).chunk(2, -1)
        cosines, sines = cosines[:, None], sines[:, None]
        rotated_first = torch.addcmul(first * cosines, second, sines, value=-1)
        rotated_second = torch.addcmul(second * cosines, first, sines)
        return torch.cat([rotated_first, rotated_second], -1).flatten(1)

    def attend(
        self, query: Tensor, new_keys_and_values: list[Tensor], layer: Layer, scale: float
    ) -> Tensor:
        shape, token_count = layer.cache, len(query)
        buffers = self._cache.groups[shape.window].buffers[layer.cache_index]
        keys, values = (buffer[0] for buffer in buffers)
        for buffer, new in zip((keys, values), new_keys_and_values, strict=False):
            by_head = new.reshape(token_count, shape.head_count, -1).transpose(0, 1)
            buffer.index_copy_(1, self._rows[shape.window], by_head)
        # Queries that share keys become rows of one product. The whole buffer is read, and masked,
        # so that shapes do not change from token to token.
        queries = query.reshape(token_count, -1, shape.head_size).transpose(0, 1)
        queries = queries.reshape(shape.head_count, -1, shape.head_size)
        scores = (queries @ keys.transpose(1, 2)).view(layer.head_count, token_count, -1)
        weights = self._masks[shape.window][-token_count:].add(scores, alpha=scale).softmax(-1)
        output: Tensor = weights.view(shape.head_count, -1, keys.shape[1]) @ values
        return output.view(layer.head_count, token_count, -1).transpose(0, 1).flatten(1)

    def _build_mask(self, window: int | None) -> Tensor:
        rows, capacity = self._rows[window], self._cache.groups[window].capacity
        distances = rows[:, None] - torch.arange(capacity, device=rows.device)
        is_masked = (distances < 0) | (distances >= (window or capacity))
        zeros = torch.zeros_like(distances, dtype=self._weights.dtype)
        return zeros.masked_fill_(is_masked, -torch.inf)

    def _mix_blocks(self, x: Tensor) -> Tensor:
        if not self._weights.is_quantized:
            return x
        size = get_block_size(x.shape[1])
        return (x.reshape(-1, size) @ self._weights.get_hadamard(size)).view(x.shape)


def _multiply_by_expert(rows: Tensor, stack: DeviceMatrix, count: int, experts: Tensor) -> Tensor:
    """Each row times the matrix of its expert, of the `count` in `stack`."""
    order, indices = experts.argsort(), torch.arange(count, device=rows.device)[:, None]
    groups = rows[order].split_with_sizes((experts == indices).sum(1).tolist())
    products = [
        stack.select_groups(index, count).multiply(group)
        for index, group in zip(indices, groups, strict=True)
        if len(group)
    ]
    return torch.cat(products)[order.argsort()]
