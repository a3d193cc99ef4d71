"""Any model that `network` does not implement: transformers' own code, with eight-bit weights."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import torch
from filelock import FileLock
from torch import Tensor, nn
from torch.nn import functional
from transformers import (
    AttentionInterface,
    AttentionMaskInterface,
    AutoConfig,
    AutoModelForCausalLM,
)
from transformers.cache_utils import Cache, DynamicLayer
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from jupyter_mindlake.connections.local.inference.decoder import Logits
from jupyter_mindlake.connections.local.inference.torch_matrices import Int8Matrix
from jupyter_mindlake.core.folders import make_private

_StoredWeights = dict[str, Tensor | tuple[Tensor, Tensor]]

_FLOAT32_ATTENTION = "sdpa_in_float32"
_CACHE_GROWTH_TOKENS = 256
_ROWS_AT_ONCE = 128


class TransformersEngine:
    def __init__(self, directory: Path, quantized_file: Path, device: str) -> None:
        self.config = AutoConfig.from_pretrained(directory, trust_remote_code=False)
        with FileLock(make_private(quantized_file.parent) / "conversion.lock"):
            stored = _read_weights(quantized_file) or _convert_weights(directory, quantized_file)
        with torch.device("meta"):
            self._model = AutoModelForCausalLM.from_config(
                self.config.get_text_config(),
                dtype=torch.bfloat16,
                experts_implementation="eager",
                attn_implementation=_FLOAT32_ATTENTION if device == "cpu" else "sdpa",
                trust_remote_code=False,
            ).eval()
        self._device = device
        _assign_weights(self._model, stored, device)

    def create_context(self) -> _Context:
        return _Context(self._model, self._device)

    def count_cache_values(self) -> int:
        """For each token. It is measured, as a configuration can state it in many ways."""
        context = self.create_context()
        context.forward([0], 1)
        return sum(layer.keys.numel() + layer.values.numel() for layer in context.cache.layers)


class _Context:
    """Implements `decoder.Context`."""

    def __init__(self, model: Any, device: str) -> None:
        self._model = model
        self._device = device
        self.cache: Any = Cache(layer_class_to_replicate=_GrowingLayer)

    def forward(self, tokens: list[int], logit_count: int) -> list[Logits]:
        with torch.inference_mode():
            inputs = torch.tensor([tokens], device=self._device)
            output = self._model(
                inputs, cache=self.cache, use_cache=True, logits_to_keep=logit_count
            )
        return [Logits(row, row.take) for row in output.logits[0].cpu().float().numpy()]

    def truncate(self, length: int) -> int:
        for layer in self.cache.layers:
            layer.crop(min(length - layer.get_seq_length(), 0))
        return length

    def draft(self, token: int, count: int) -> list[int]:
        return []


class _GrowingLayer(DynamicLayer):
    """Writes into spare capacity, where the stock layer copies the whole cache for each token."""

    def lazy_initialization(self, key_states: Tensor, value_states: Tensor) -> None:
        super().lazy_initialization(key_states, value_states)
        self._buffers = [key_states[..., :0, :], value_states[..., :0, :]]

    def update(
        self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(key_states, value_states)
        start = self.get_seq_length()
        end = start + key_states.shape[-2]
        for index, new in enumerate((key_states, value_states)):
            if end > self._buffers[index].shape[-2]:
                larger = new.new_empty((*new.shape[:-2], end + _CACHE_GROWTH_TOKENS, new.shape[-1]))
                larger[..., :start, :] = self._buffers[index][..., :start, :]
                self._buffers[index] = larger
            self._buffers[index][..., start:end, :] = new
        keys, values = (buffer[..., :end, :] for buffer in self._buffers)
        self.keys, self.values = keys, values
        return keys, values


class _Int8Weight:
    """Replaces the weight of a linear layer, an embedding, or a stack of experts."""

    def __init__(self, codes: Tensor, scales: Tensor) -> None:
        self.codes, self.scales = codes, scales
        self.dtype, self.device, self.shape = scales.dtype, codes.device, codes.shape

    def __getitem__(self, expert: Tensor) -> Self:
        return type(self)(self.codes[int(expert)], self.scales[int(expert)])

    @classmethod
    def __torch_function__(
        cls,
        function: Callable[..., Tensor],
        _: object,
        arguments: tuple[Any, ...],
        options: object = None,
    ) -> Tensor:
        inputs, weight, *rest = arguments
        result: Tensor
        if function is functional.embedding:
            result = weight.codes[inputs].to(weight.dtype) * weight.scales[inputs].unsqueeze(-1)
        elif function is functional.linear:
            rows = inputs.reshape(-1, inputs.shape[-1]).contiguous()
            product = Int8Matrix(weight.codes, weight.scales).multiply(rows)
            result = product.reshape(*inputs.shape[:-1], -1)
            if rest and (bias := rest[0]) is not None:
                result += bias
        else:
            raise TypeError(
                f"This model uses its weights in {function.__name__}, which is unsupported"
            )
        return result


def _assign_weights(model: nn.Module, stored: _StoredWeights, device: str) -> None:
    moved: dict[int, Tensor] = {}  # tied weights must go to the device once

    def move_to_device(tensor: Tensor) -> Tensor:
        if tensor.data_ptr() not in moved:
            moved[tensor.data_ptr()] = tensor.to(device)
        return moved[tensor.data_ptr()]

    for path, value in stored.items():
        module_path, _, name = path.rpartition(".")
        module = model.get_submodule(module_path)
        delattr(module, name)
        if isinstance(value, tuple):
            setattr(module, name, _Int8Weight(*map(move_to_device, value)))
        else:
            module.register_buffer(name, value.to(device))


def _read_weights(file: Path) -> _StoredWeights | None:
    """Memory-mapped. None if `file` is missing or damaged."""
    with contextlib.suppress(OSError, RuntimeError):
        stored: _StoredWeights = torch.load(file, mmap=True, weights_only=True)
        return stored
    return None


def _convert_weights(directory: Path, file: Path) -> _StoredWeights:
    stored = _quantize_model(directory)
    partial_file = file.with_suffix(".tmp")
    with contextlib.suppress(OSError, RuntimeError):  # on a full disk, it is done again next time
        torch.save(stored, partial_file)
        partial_file.replace(file)
    partial_file.unlink(missing_ok=True)
    return stored


def _quantize_model(directory: Path) -> _StoredWeights:
    model: Any = AutoModelForCausalLM.from_pretrained(
        directory, dtype=torch.bfloat16, use_safetensors=True, trust_remote_code=False
    )
    # A checkpoint may also hold models for images and sound, which are left on the disk.
    if language_model := getattr(model.base_model, "language_model", None):
        model = nn.ModuleDict({"model": language_model, "lm_head": model.lm_head})
    stored: _StoredWeights = {}
    quantized: dict[int, tuple[Tensor, Tensor]] = {}
    for prefix, module in model.named_modules():
        tensors = [
            *module.named_parameters(prefix, recurse=False),
            *module.named_buffers(prefix, recurse=False),
        ]
        for path, tensor in tensors:
            is_matrix = isinstance(module, nn.Linear | nn.Embedding) and tensor.ndim == 2
            if is_matrix or (prefix.endswith(".experts") and tensor.ndim == 3):
                if id(tensor) not in quantized:
                    quantized[id(tensor)] = _quantize_tensor(tensor.detach())
                stored[path] = quantized[id(tensor)]
            else:
                stored[path] = tensor.detach().clone()
    return stored


def _quantize_tensor(weight: Tensor) -> tuple[Tensor, Tensor]:
    rows = weight.flatten(end_dim=-2)
    codes = torch.empty(rows.shape, dtype=torch.int8)
    scales = torch.empty(len(rows), dtype=weight.dtype)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        scales[part] = rows[part].abs().amax(-1).float().clamp_min(1e-12) / 127
        codes[part] = rows[part].float().div(scales[part, None]).round_().clamp_(-127, 127)
    return codes.view(weight.shape), scales.view(weight.shape[:-1])


def _attend_in_float32(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *rest: Any, **options: Any
) -> tuple[Tensor, None]:
    """The CPU's sixteen-bit kernel is three times slower for a single token."""
    output, _ = sdpa_attention_forward(
        module, query.float(), key.float(), value.float(), *rest, **options
    )
    return output.to(query.dtype), None


AttentionInterface.register(_FLOAT32_ATTENTION, _attend_in_float32)
AttentionMaskInterface.register(_FLOAT32_ATTENTION, sdpa_mask)
