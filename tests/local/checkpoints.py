"""Small checkpoints with random weights, and the traits that make the real ones hard to run."""

import json
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, TokenizersBackend

VOCABULARY_SIZE = 288
WINDOW = 16

_GEMMA_TOKENS = [
    *("<pad>", "<eos>", "<bos>", "<|turn>", "<turn|>", '<|"|>', "<|channel>", "<channel|>"),
    *("<|tool_call>", "<tool_call|>", "<|tool_response>", "<tool_response|>"),
]
_CHATML_TOKENS = ["<pad>", "<eos>", "<bos>", "<|im_start|>", "<|im_end|>"]
_SMOLLM3_TAGS = [
    *("<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>")
]

_COMMON = {
    "vocab_size": VOCABULARY_SIZE,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 16_384,
    "initializer_range": 0.1,
    "tie_word_embeddings": True,
    "pad_token_id": 0,
    "eos_token_id": 1,
    "bos_token_id": 2,
}
_GEMMA = _COMMON | {
    "layer_types": ["sliding_attention", "full_attention"] * 2,
    "sliding_window": WINDOW,
    "head_dim": 32,
    "global_head_dim": 64,
    "hidden_activation": "gelu_pytorch_tanh",
    "rms_norm_eps": 1e-6,
    "final_logit_softcapping": 30.0,
    "rope_parameters": {
        "full_attention": {
            "rope_type": "proportional",
            "rope_theta": 1e6,
            "partial_rotary_factor": 0.25,
        },
        "sliding_attention": {"rope_type": "default", "rope_theta": 1e4},
    },
}
_SMALL_GEMMA = _GEMMA | {
    "hidden_size_per_layer_input": 32,
    "vocab_size_per_layer_input": VOCABULARY_SIZE,
    "num_kv_shared_layers": 2,
}
_LARGE_GEMMA = _GEMMA | {
    "hidden_size_per_layer_input": 0,
    "attention_k_eq_v": True,
    "num_global_key_value_heads": 1,
    "use_bidirectional_attention": "vision",
}
_EXPERTS = {
    "enable_moe_block": True,
    "num_experts": 8,
    "top_k_experts": 3,
    "moe_intermediate_size": 32,
}


def _wrap(model_type, text_config, **more):
    text_type = model_type.removesuffix("_assistant") + "_text"
    return {"model_type": model_type, "text_config": text_config | {"model_type": text_type}} | more


CONFIGS = {
    "E2B": _wrap("gemma4", _SMALL_GEMMA | {"num_key_value_heads": 1, "use_double_wide_mlp": True}),
    "E4B": _wrap("gemma4", _SMALL_GEMMA),
    "12B": _wrap("gemma4_unified", _LARGE_GEMMA),
    "26B-A4B": _wrap("gemma4", _LARGE_GEMMA | _EXPERTS),
    "31B": _wrap(
        "gemma4", _LARGE_GEMMA | {"num_global_key_value_heads": 2, "num_key_value_heads": 4}
    ),
    # Rounding cannot change which experts this one uses, only their order.
    "all-experts": _wrap("gemma4", _LARGE_GEMMA | _EXPERTS | {"top_k_experts": 8}),
    "smollm3": _COMMON | {"model_type": "smollm3", "no_rope_layers": [1, 1, 1, 0]},
    "llama": _COMMON | {"model_type": "llama", "tie_word_embeddings": False},
}
OTHER_CONFIG = _COMMON | {"model_type": "qwen2"}
"""An architecture that only transformers implements."""


def get_drafter_config(*, has_centroids):
    text = _GEMMA | {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_kv_shared_layers": 2,
        "layer_types": ["sliding_attention", "full_attention"],
        "hidden_size_per_layer_input": 0,
        "vocab_size_per_layer_input": 0,
        "sliding_window": 512,
    }
    return _wrap(
        "gemma4_assistant",
        text,
        backbone_hidden_size=64,
        use_ordered_embeddings=has_centroids,
        num_centroids=72,
    )


def create_tokenizer(template):
    """`template` names a file in `templates/`, or is `gemma-first`."""
    name = "gemma" if template.startswith("gemma") else template
    special = _GEMMA_TOKENS if name == "gemma" else _CHATML_TOKENS
    tokens = special + sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    inner.add_special_tokens(special)
    inner.add_tokens(_SMOLLM3_TAGS if name == "smollm3" else [])
    text = (Path(__file__).parent / "templates" / f"{name}.jinja").read_text("utf-8")
    version = f"{{%- set is_first = {str(template == 'gemma-first').lower()} %}}"
    return TokenizersBackend(
        tokenizer_object=inner, eos_token="<eos>", chat_template=version + text
    )


def save_checkpoint(directory, config, *, template="gemma", letters_only=False):
    """Returns transformers' model, in float32. With `letters_only`, it never ends its turn."""
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**config)).eval()
    tokenizer = create_tokenizer(template)
    for name, tensor in model.state_dict().items():
        if name.endswith("token_ordering"):
            tensor.copy_(torch.randperm(VOCABULARY_SIZE))
        elif name.endswith("q_norm.weight"):  # Gemma leaves it to these to scale its attention
            tensor.uniform_(0.1, 0.3)
        elif tensor.ndim == 1:  # scales of one would hide a missing multiplication
            tensor.uniform_(0.5, 1.2)
    if letters_only:
        letters = tokenizer.convert_tokens_to_ids(list("abcdefghijklmnopqrstuvwxyz"))
        model.lm_head.weight.data[[i for i in range(VOCABULARY_SIZE) if i not in letters]] = 0
    for tensor in model.state_dict().values():
        if tensor.is_floating_point():
            tensor.copy_(tensor.bfloat16())
    stored = {
        name: t.bfloat16() if t.is_floating_point() else t
        for name, t in model.state_dict().items()
        if name != "lm_head.weight" or not config.get("tie_word_embeddings", True)
    }
    model.save_pretrained(directory, state_dict=stored, max_shard_size="200KB")
    tokenizer.save_pretrained(directory)
    if "text_config" in config:  # as Google publishes it, not as transformers rewrites it
        (directory / "config.json").write_text(json.dumps(config))
    return model
