"""The CPU backend: the network as one ONNX Runtime graph, so that no Python runs between layers."""

import itertools
import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from jupyter_mindlake.connections.local.inference.architecture import Layer
from jupyter_mindlake.connections.local.inference.cache import CacheGroup, KeyValueCache
from jupyter_mindlake.connections.local.inference.device import count_threads
from jupyter_mindlake.connections.local.inference.network import Network
from jupyter_mindlake.connections.local.inference.quantization import (
    Floats,
    build_hadamard,
    get_block_size,
)
from jupyter_mindlake.connections.local.inference.weights import Extent, Matrix, Weights

_MICROSOFT = "com.microsoft"
_ACTIVATION_PEAK = 63
"""Activations get seven bits, as AVX2's product of bytes saturates with eight."""
_REBINDING_ROWS = 16
_SESSION_CONFIG = {
    # Threads spin across the gap between two operators, but no longer: a kernel may need the core.
    "session.intra_op.spin_duration_us": "300",
    "session.force_spinning_stop": "1",
    "session.set_denormal_as_zero": "1",
}


class OnnxBackend:
    def __init__(self, network: Network, weights: Weights) -> None:
        self._caches = weights.architecture.caches
        graph = _GraphBuilder(weights)
        self._outputs = [value.name for value in network(graph, weights.architecture)]
        self._inputs = graph.inputs.keys()
        self._written_caches = graph.written_caches
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = count_threads()
        options.enable_mem_pattern = False  # it would keep a plan for every token count
        # The graph is already made of fused operators, and optimising it takes seconds.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4  # errors are raised as well
        directory = {"session.model_external_initializers_file_folder_path": weights.file.parent}
        for key, value in (_SESSION_CONFIG | directory).items():
            options.add_session_config_entry(key, str(value))
        # Its tiled attention is slower than the plain one, by a third for a single token.
        os.environ["ORT_GQA_DISABLE_FLASH_ATTENTION"] = "1"
        self._session = onnxruntime.InferenceSession(
            graph.serialize(self._outputs), options, ["CPUExecutionProvider"]
        )

    def create_cache(self) -> KeyValueCache:
        return KeyValueCache(self._caches, _allocate_buffer)

    def run(
        self, inputs: dict[str, Floats], cache: KeyValueCache, length: int, output_row_count: int
    ) -> list[Floats]:
        if self not in cache.bindings:
            cache.bindings[self] = self._session.io_binding(), {}
        binding, bound_rows = cache.bindings[self]
        feeds: dict[str, Any] = {name: rows[None] for name, rows in inputs.items()}
        feeds["first_output_row"] = np.array([-output_row_count])
        for window, group in cache.groups.items():
            # The operator multiplies masked rows too, so it is not shown those before the window.
            hidden_count = max(cache.length - group.start - window, 0) if window else 0
            first_row = hidden_count - hidden_count % _REBINDING_ROWS
            if bound_rows.get(window) != first_row:
                self._bind_buffers(binding, group, first_row)
                bound_rows[window] = first_row
            row_count = length - group.start - first_row
            feeds[f"row_count_{window}"] = np.array(row_count, np.int32)
            feeds[f"last_row_{window}"] = np.array([row_count - 1], np.int32)
        for name in feeds.keys() & self._inputs:
            binding.bind_cpu_input(name, feeds[name])
        for name in self._outputs:  # or the last call's shapes would be required
            binding.bind_output(name)
        self._session.run_with_iobinding(binding)
        outputs = binding.get_outputs_as_ortvaluevector()
        return [outputs[index].numpy()[0] for index in range(len(outputs))[-len(self._outputs) :]]

    def _bind_buffers(self, binding: Any, group: CacheGroup, first_row: int) -> None:
        """With the same buffer as input and output, attention appends in place."""
        for index in group.buffers.keys() & self._caches:
            for kind, buffer in enumerate(group.buffers[index]):
                shifted = buffer.base[first_row * buffer.shape[-1] :][: buffer.size]
                value = onnxruntime.OrtValue.ortvalue_from_numpy(shifted.reshape(buffer.shape))
                binding.bind_ortvalue_input(f"past_{index}_{kind}", value)
                if index in self._written_caches:
                    binding.bind_ortvalue_output(self._written_caches[index][kind], value)


def _allocate_buffer(shape: tuple[int, ...]) -> Floats:
    """Its `base` has room for one more head, never touched, so that a view can start at any row."""
    size = math.prod(shape)
    return np.zeros(size + math.prod(shape[-2:]), np.float32)[:size].reshape(shape)


@dataclass(frozen=True)
class _Value:
    """A tensor of the graph, of the shape (1, rows, width)."""

    name: str
    width: int


class _GraphBuilder:
    """Implements `network.Operations` by adding nodes."""

    def __init__(self, weights: Weights) -> None:
        self.inputs: dict[str, Any] = {}
        self.written_caches: dict[int, list[str]] = {}
        self._weights = weights
        self._architecture = weights.architecture
        self._nodes: list[Any] = []
        self._initializers: list[TensorProto] = []
        self._constants: dict[object, str] = {}
        self._names = map("t{}".format, itertools.count())

    def serialize(self, outputs: list[str]) -> bytes:
        names = itertools.chain(outputs, *self.written_caches.values())
        graph = helper.make_graph(
            self._nodes,
            "network",
            list(self.inputs.values()),
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names],
            self._initializers,
        )
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=11)
        return bytes(model.SerializeToString())

    def get_input(self, name: str, width: int) -> _Value:
        return _Value(self._add_input(name, TensorProto.FLOAT, [1, "tokens", width]), width)

    def project(self, x: _Value, *matrices: str) -> list[_Value]:
        chosen = [self._weights.matrices[name][0] for name in matrices]
        operand, row_scales = self._prepare_operand(x, chosen[0])
        return [self._rescale(self._multiply(operand, each), row_scales) for each in chosen]

    def project_exactly(self, x: _Value, matrix: str) -> _Value:
        array = self._weights.read_tensor(matrix)
        return _Value(self._add("MatMul", x.name, self._add_constant(array.T)), len(array))

    def project_experts(self, x: _Value, matrices: str, experts: _Value) -> _Value:
        """Rows are sorted by expert, and split. Multiplying an expert's zero rows costs nothing."""
        add, constant, chosen = self._add, self._add_constant, self._weights.matrices[matrices]
        flat = add("Reshape", experts.name, constant([-1]))
        pair_count = add("Shape", flat)
        _, order = self._add_outputs(2, "TopK", flat, pair_count, largest=0)
        _, inverse_order = self._add_outputs(2, "TopK", order, pair_count, largest=0)
        is_chosen = add("Equal", flat, constant(np.arange(len(chosen))[:, None]))
        counts = add(
            "ReduceSum", add("Cast", is_chosen, to=TensorProto.INT64), constant([1]), keepdims=0
        )
        pairs_per_row = add("Div", pair_count, add("Shape", x.name, start=1, end=2))
        rows = add("Gather", x.name, add("Div", order, pairs_per_row), axis=1)
        operand, row_scales = self._prepare_operand(_Value(rows, x.width), chosen[0])
        groups = self._add_outputs(len(chosen), "Split", operand, counts, axis=1)
        products = [value.name for value in map(self._multiply, groups, chosen, strict=True)]
        joined = self._rescale(
            _Value(add("Concat", *products, axis=1), chosen[0].row_count), row_scales
        )
        return _Value(add("Gather", joined.name, inverse_order, axis=1), joined.width)

    def select_experts(self, scores: _Value, expert_scales: str) -> tuple[_Value, _Value]:
        count = self._architecture.experts_per_token
        best, experts = self._add_outputs(2, "TopK", scores.name, self._add_constant([count]))
        scales = self._add("Gather", self._add_tensor(expert_scales), experts)
        weights = self._add("Mul", self._add("Softmax", best), scales)
        return _Value(experts, count), _Value(weights, count)

    def sum_experts(self, x: _Value, weights: _Value, width: int) -> _Value:
        rows = self._reshape(x.name, -1, weights.width, width)
        total = self._add("MatMul", self._reshape(weights.name, -1, 1, weights.width), rows)
        return _Value(self._reshape(total, 1, -1, width), width)

    def normalize(self, x: _Value, width: int, scales: str | None) -> _Value:
        factors = self._add_tensor(scales) if scales else self._add_constant(np.ones(width, "f"))
        runs = x.name if width == x.width else self._reshape(x.name, 1, -1, width)
        epsilon = self._architecture.norm_epsilon
        result = self._add("SimplifiedLayerNormalization", runs, factors, epsilon=epsilon)
        return _Value(
            result if width == x.width else self._reshape(result, 1, -1, x.width), x.width
        )

    def activate(self, gate: _Value, x: _Value) -> _Value:
        if self._architecture.is_gemma:
            activated = self._add("FastGelu", gate.name, domain=_MICROSOFT)
        else:
            activated = self._add("QuickGelu", gate.name, alpha=1.0, domain=_MICROSOFT)  # SiLU
        return _Value(self._add("Mul", activated, x.name), x.width)

    def add(self, x: _Value, y: _Value) -> _Value:
        return _Value(self._add("Add", x.name, y.name), x.width)

    def scale(self, x: _Value, factor: float | str) -> _Value:
        array = self._weights.read_tensor(factor) if isinstance(factor, str) else np.float32(factor)
        return _Value(self._add("Mul", x.name, self._add_constant(array)), x.width)

    def split(self, x: _Value, count: int) -> list[_Value]:
        names = self._add_outputs(count, "Split", x.name, axis=-1, num_outputs=count)
        return [_Value(name, x.width // count) for name in names]

    def take_output_rows(self, x: _Value) -> _Value:
        start = self._add_input("first_output_row", TensorProto.INT64, [1])
        end, axis = self._add_constant([2**62]), self._add_constant([1])
        return _Value(self._add("Slice", x.name, start, end, axis), x.width)

    def rotate(self, x: _Value, cosines: _Value, sines: _Value, head_count: int) -> _Value:
        result = self._add(
            "RotaryEmbedding", x.name, cosines.name, sines.name, num_heads=head_count
        )
        return _Value(result, x.width)

    def attend(
        self, query: _Value, new_keys_and_values: list[_Value], layer: Layer, scale: float
    ) -> _Value:
        shape, index = layer.cache, layer.cache_index
        dimensions = [1, shape.head_count, f"capacity_{shape.window}", shape.head_size]
        past = self.written_caches.get(index) or [
            self._add_input(f"past_{index}_{kind}", TensorProto.FLOAT, dimensions)
            for kind in range(2)
        ]
        no_rows = np.zeros((1, 0, shape.head_count * shape.head_size), np.float32)
        new = [value.name for value in new_keys_and_values] or [self._add_constant(no_rows)] * 2
        output, *present = self._add_outputs(
            3 if layer.writes_cache else 1,
            "GroupQueryAttention",
            query.name,
            *new,
            *past,
            self._add_input(f"last_row_{shape.window}", TensorProto.INT32, [1]),
            self._add_input(f"row_count_{shape.window}", TensorProto.INT32, []),
            num_heads=layer.head_count,
            kv_num_heads=shape.head_count,
            local_window_size=shape.window or -1,
            scale=scale,
            domain=_MICROSOFT,
        )
        if present:
            self.written_caches[index] = present
        return _Value(output, query.width)

    def _prepare_operand(self, x: _Value, matrix: Matrix) -> tuple[str, str | None]:
        """`x` as the kernel for `matrix` takes it, and the factors that it was divided by."""
        if matrix.bits is None:
            return x.name, None
        add, constant, size = self._add, self._add_constant, get_block_size(x.width)
        mixed = add("MatMul", self._reshape(x.name, -1, size), constant(build_hadamard(size)))
        mixed = self._reshape(mixed, 1, -1, x.width)
        if matrix.bits == 4:
            return mixed, None
        peaks = add("ReduceMax", add("Abs", mixed), constant([-1]))
        return add("QuantizeLinear", add("Div", mixed, peaks), *self._add_activation_range()), peaks

    def _multiply(self, operand: str, matrix: Matrix) -> _Value:
        codes = self._add_extent(matrix.codes)
        match matrix.bits:
            case 4:
                product = self._add(
                    "MatMulNBits",
                    operand,
                    codes,
                    self._add_extent(matrix.scales),
                    K=matrix.column_count,
                    N=matrix.row_count,
                    block_size=get_block_size(matrix.column_count),
                    accuracy_level=4,  # multiply in eight-bit integers
                    domain=_MICROSOFT,
                )
            case 8:
                step, zero_point = self._add_activation_range()
                arguments = operand, codes, step, self._add_extent(matrix.scales), zero_point
                product = self._add("MatMulIntegerToFloat", *arguments, domain=_MICROSOFT)
            case None:
                product = self._add("MatMul", operand, codes)
        return _Value(product, matrix.row_count)

    def _rescale(self, x: _Value, row_scales: str | None) -> _Value:
        return _Value(self._add("Mul", x.name, row_scales), x.width) if row_scales else x

    def _reshape(self, name: str, *shape: int) -> str:
        return self._add("Reshape", name, self._add_constant(shape))

    def _add_activation_range(self) -> tuple[str, str]:
        step, zero_point = np.float32(1 / _ACTIVATION_PEAK), np.uint8(_ACTIVATION_PEAK + 1)
        return self._add_constant(step), self._add_constant(zero_point)

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self._add_outputs(1, operator, *inputs, **attributes)[0]

    def _add_outputs(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = list(itertools.islice(self._names, count))
        self._nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def _add_input(self, name: str, dtype: int, shape: list[Any]) -> str:
        self.inputs[name] = helper.make_tensor_value_info(name, dtype, shape)
        return name

    def _add_tensor(self, name: str) -> str:
        return self._add_constant(self._weights.read_tensor(name))

    def _add_constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            self._constants[key] = next(self._names)
            self._initializers.append(numpy_helper.from_array(array, self._constants[key]))
        return self._constants[key]

    def _add_extent(self, extent: Extent) -> str:
        tensor = TensorProto(
            name=next(self._names),
            dims=extent.shape,
            data_type=helper.np_dtype_to_tensor_dtype(extent.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        file, offset, length = self._weights.file.name, extent.offset, extent.byte_count
        for key, value in {"location": file, "offset": offset, "length": length}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._initializers.append(tensor)
        return tensor.name
