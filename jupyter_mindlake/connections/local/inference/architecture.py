"""The dimensions of a model that `network` implements: Gemma 4, its drafter, SmolLM3 and Llama.

Widths come from the tensors' shapes, because Gemma's configuration states them in several ways.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from jupyter_mindlake.connections.local.inference.checkpoint import Checkpoint

Bits = Literal[4, 8]

CHUNK_TOKENS = 256
"""The most tokens that one forward pass reads. A cache's capacity is a multiple of it."""
EMBEDDINGS = "embed_tokens"
PER_LAYER_EMBEDDINGS = "embed_tokens_per_layer"
CENTROIDS = "masked_embedding.centroids"
FLOAT_DTYPES = {"BF16": "bfloat16", "F16": "float16", "F32": "float32"}

_GEMMA_TYPES = ("gemma4_text", "gemma4_unified_text")
_LLAMA_TYPES = ("llama", "smollm3")
_MATRIX_PREFIXES = ("layers.", "per_layer_model_projection", "pre_projection", "post_projection")
_MAX_WINDOWS_KEPT = 8
_SLIDING_CACHE_VALUES = 2**27
_KERNEL_MULTIPLE = 32
"""The four-bit kernels need each matrix dimension to be a multiple of this."""


@dataclass(frozen=True)
class Rotary:
    """A rotary position embedding, of which the first `rotated_fraction` of the pairs rotate."""

    head_size: int
    theta: float
    rotated_fraction: float

    @property
    def name(self) -> str:
        return f"{self.head_size}_{self.theta}_{self.rotated_fraction}"


@dataclass(frozen=True)
class CacheShape:
    """The keys, or the values, that one layer stores for each token."""

    head_count: int
    head_size: int
    window: int | None
    """How many tokens a query sees, itself included. None for full attention."""

    @property
    def value_count(self) -> int:
        """Of keys and values together."""
        return 2 * self.head_count * self.head_size


@dataclass(frozen=True)
class Layer:
    index: int
    head_count: int
    cache_index: int
    """The layer that writes the cache which this one reads. A drafter reads its target's."""
    cache: CacheShape
    writes_cache: bool
    rotary: Rotary | None


@dataclass(frozen=True)
class Architecture:
    shapes: dict[str, tuple[int, ...]]
    layers: list[Layer]
    is_gemma: bool
    norm_epsilon: float
    max_positions: int
    experts_per_token: int
    output_matrix: str
    """`lm_head`, or the embedding table where the two are tied."""

    @property
    def hidden_size(self) -> int:
        return self.shapes[EMBEDDINGS][1]

    @property
    def caches(self) -> dict[int, CacheShape]:
        return {layer.cache_index: layer.cache for layer in self.layers}

    @property
    def matrices(self) -> list[str]:
        """The tensors that are quantised, except the output matrix."""
        return [
            name
            for name, shape in self.shapes.items()
            if name.startswith(_MATRIX_PREFIXES) and len(shape) > 1 and ".router." not in name
        ]

    def count_cache_values(self, token_count: int) -> int:
        """How many numbers the caches hold after reading `token_count` tokens."""
        sliding = [shape for shape in self.caches.values() if shape.window]
        return sum(
            shape.value_count
            * min(
                token_count,
                get_sliding_capacity(sliding, shape.window) if shape.window else token_count,
            )
            for shape in self.caches.values()
        )


def get_sliding_capacity(shapes: Collection[CacheShape], window: int) -> int:
    """The most tokens that sliding layers keep. Those beyond `window` let a prefix be reused."""
    affordable = _SLIDING_CACHE_VALUES // sum(shape.value_count for shape in shapes)
    tokens = max(min(affordable, _MAX_WINDOWS_KEPT * window), window + 2 * CHUNK_TOKENS)
    return -(-tokens // CHUNK_TOKENS) * CHUNK_TOKENS


def parse_architecture(checkpoint: Checkpoint) -> Architecture | None:
    """None if `network` does not implement the model."""
    has_tokenizer = (checkpoint.directory / "tokenizer.json").is_file()
    return _parse_checkpoint(checkpoint, None) if has_tokenizer else None


def parse_drafter_architecture(checkpoint: Checkpoint, target: Architecture) -> Architecture | None:
    """None if the checkpoint is not a drafter for `target`."""
    drafter = _parse_checkpoint(checkpoint, target)
    is_compatible = (
        drafter
        and drafter.shapes.get("pre_projection", ())[1:] == (2 * target.hidden_size,)
        and drafter.shapes[EMBEDDINGS][0] == target.shapes[EMBEDDINGS][0]
    )
    return drafter if is_compatible else None


def _parse_checkpoint(checkpoint: Checkpoint, target: Architecture | None) -> Architecture | None:
    config = checkpoint.text_config
    shapes = {name: tensor.shape for name, tensor in checkpoint.tensors.items()}
    try:
        architecture = Architecture(
            shapes,
            _parse_layers(config, shapes, target),
            is_gemma=config["model_type"] in _GEMMA_TYPES,
            norm_epsilon=config["rms_norm_eps"],
            max_positions=config["max_position_embeddings"],
            experts_per_token=config.get("top_k_experts") or 0,
            output_matrix="lm_head" if "lm_head" in shapes else EMBEDDINGS,
        )
        return architecture if _is_implemented(architecture, checkpoint) else None
    except KeyError:
        return None


def _is_implemented(architecture: Architecture, checkpoint: Checkpoint) -> bool:
    config, shapes = checkpoint.text_config, architecture.shapes
    matrices = [*architecture.matrices, architecture.output_matrix]
    activation = config["hidden_activation" if architecture.is_gemma else "hidden_act"]
    return (
        config["model_type"] in _GEMMA_TYPES + _LLAMA_TYPES
        and activation == ("gelu_pytorch_tanh" if architecture.is_gemma else "silu")
        and not any(name.startswith("layers.") and name.endswith(".bias") for name in shapes)
        and all(checkpoint.tensors[name].dtype in FLOAT_DTYPES for name in matrices)
        and not any(size % _KERNEL_MULTIPLE for name in matrices for size in shapes[name][-2:])
    )


def _parse_layers(
    config: dict[str, Any], shapes: dict[str, tuple[int, ...]], target: Architecture | None
) -> list[Layer]:
    layer_count, head_count = config["num_hidden_layers"], config["num_attention_heads"]
    layer_types = config.get("layer_types") or ["full_attention"] * layer_count
    writer_count = 0 if target else layer_count - (config.get("num_kv_shared_layers") or 0)
    # A layer that writes no cache reads the last one of its type.
    last_caches = {
        cache.window is None: (index, cache)
        for index, cache in (target.caches if target else {}).items()
    }
    layers = []
    for index, layer_type in enumerate(layer_types):
        is_full = layer_type == "full_attention"
        head_size = shapes[f"layers.{index}.self_attn.q_proj"][0] // head_count
        if index < writer_count:
            key_width = shapes[f"layers.{index}.self_attn.k_proj"][0]
            window = None if is_full else config["sliding_window"]
            last_caches[is_full] = index, CacheShape(key_width // head_size, head_size, window)
        is_rotated = config["model_type"] != "smollm3" or config["no_rope_layers"][index]
        rotary = _parse_rotary(config, layer_type, head_size) if is_rotated else None
        layers.append(Layer(index, head_count, *last_caches[is_full], index < writer_count, rotary))
    return layers


def _parse_rotary(config: dict[str, Any], layer_type: str, head_size: int) -> Rotary:
    """Raises KeyError for a scaled embedding, which is not implemented."""
    parameters = config.get("rope_parameters") or config.get("rope_scaling") or {}
    parameters = parameters.get(layer_type, parameters)
    rope_type = parameters.get("rope_type") or parameters.get("type") or "default"
    fractions = {"default": 1.0, "proportional": parameters.get("partial_rotary_factor", 1.0)}
    theta = parameters.get("rope_theta") or config["rope_theta"]
    return Rotary(head_size, theta, fractions[rope_type])
