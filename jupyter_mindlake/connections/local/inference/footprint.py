"""What a model needs of a computer: memory, and time for each token."""

import math
from dataclasses import dataclass

from jupyter_mindlake.connections.local.computer import Computer
from jupyter_mindlake.connections.local.inference.architecture import (
    CHUNK_TOKENS,
    Architecture,
    Bits,
    parse_architecture,
)
from jupyter_mindlake.connections.local.inference.checkpoint import Checkpoint

GB = 1_000_000_000
MAX_CONTEXT_TOKENS = 16_384
WORDS_PER_TOKEN = 0.75

_BYTES_PER_WEIGHT = {4: 0.5 + 4 / 128, 8: 1.0}
_EIGHT_BIT_MEMORY_SHARE = 1 / 3
_RUNTIME_BYTES = 900_000_000
"""The libraries, the tokenizer, and the activations of one forward pass."""
_JOB_TOKENS = 1024
"""A job has its own cache, beside the chat's."""
_BANDWIDTH_SHARE = {4: 0.45, 8: 0.6}
"""How much of the probed bandwidth decoding reached on a CPU, after 1,500 tokens."""
_OVERHEAD_SECONDS = 0.004


@dataclass(frozen=True)
class Footprint:
    weight_count: int
    """In the layers. Embedding tables are not counted, as they stay memory-mapped."""
    active_weight_count: int
    """Of those, how many a token uses."""
    output_weight_count: int
    cache_value_count: int
    """With a full context, counting one layer's attention scores."""
    has_four_bits: bool = True

    def choose_bits(self, requested: Bits | None, computer: Computer) -> Bits:
        """Eight where memory is ample: they are more exact, and a CPU reads a prompt faster."""
        if not self.has_four_bits:
            return 8
        ample_bytes = computer.model_memory * _EIGHT_BIT_MEMORY_SHARE
        return requested or (8 if self.estimate_memory(8, computer.device) <= ample_bytes else 4)

    def count_weight_bytes(self, bits: Bits) -> int:
        return self._count_bytes(self.weight_count, bits)

    def estimate_memory(self, bits: Bits, device: str | None) -> int:
        cache_bytes = self.cache_value_count * (4 if device == "cpu" and self.has_four_bits else 2)
        return self.count_weight_bytes(bits) + cache_bytes + _RUNTIME_BYTES

    def estimate_words_per_second(self, bits: Bits, bandwidth: float) -> float:
        """`bandwidth` is the device's, in bytes a second."""
        byte_count = self._count_bytes(self.active_weight_count, bits)
        seconds = byte_count / (bandwidth * _BANDWIDTH_SHARE[bits]) + _OVERHEAD_SECONDS
        return WORDS_PER_TOKEN / seconds

    def _count_bytes(self, weight_count: int, bits: Bits) -> int:
        output_bytes = self.output_weight_count * _BYTES_PER_WEIGHT[4]
        return int(weight_count * _BYTES_PER_WEIGHT[bits] + output_bytes)


def compute_footprint(checkpoint: Checkpoint) -> Footprint:
    if not (architecture := parse_architecture(checkpoint)):
        return estimate_footprint(sum(tensor.size for tensor in checkpoint.tensors.values()))
    shapes = [architecture.shapes[name] for name in architecture.matrices]
    experts = architecture.experts_per_token
    context_tokens = choose_context_tokens(architecture)
    cache_values = sum(map(architecture.count_cache_values, (context_tokens, _JOB_TOKENS)))
    # Twice, because the allocator keeps the buffers that shorter contexts used.
    score_values = 2 * architecture.layers[0].head_count * CHUNK_TOKENS * context_tokens
    return Footprint(
        weight_count=sum(map(math.prod, shapes)),
        active_weight_count=sum(math.prod(s[-2:]) * (experts if s[2:] else 1) for s in shapes),
        output_weight_count=math.prod(architecture.shapes[architecture.output_matrix]),
        cache_value_count=cache_values + score_values,
    )


def estimate_footprint(weight_count: int) -> Footprint:
    """For transformers' own code, whose context is sized to the cache that is allowed here."""
    cache_bytes = max(min(weight_count, 2 * GB), weight_count // 4, GB // 5)
    return Footprint(weight_count, weight_count, 0, cache_bytes // 2, has_four_bits=False)


def choose_context_tokens(architecture: Architecture) -> int:
    """Halved until the cache has at most 450 million values, or one for every 16 weights."""
    weight_count = sum(math.prod(architecture.shapes[name]) for name in architecture.matrices)
    token_count = min(MAX_CONTEXT_TOKENS, architecture.max_positions)
    while architecture.count_cache_values(token_count) > max(450_000_000, weight_count // 16):
        token_count //= 2
    return token_count
