import json
from dataclasses import astuple

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from jupyter_mindlake.connections.local import library
from jupyter_mindlake.connections.local.catalog import OFFERS
from jupyter_mindlake.connections.local.computer import Computer
from jupyter_mindlake.connections.local.inference.checkpoint import Checkpoint, TensorHeader
from jupyter_mindlake.connections.local.inference.footprint import GB, compute_footprint
from tests.support.files import SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("size", ["E2B", "E4B", "12B", "26B-A4B", "31B"])
def test_a_card_agrees_with_the_published_shape(tmp_path, size):
    shapes = json.loads((SHARED / "gemma-4/shapes.json").read_bytes())
    config = shapes["common"] | shapes[size]
    period, layers = config.pop("full_attention_every"), range(1, config["num_hidden_layers"] + 1)
    config["layer_types"] = [
        "sliding_attention" if n % period else "full_attention" for n in layers
    ]
    config["model_type"] = config.pop("checkpoint_type") + "_text"
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**config))
    tensors = {
        name.removesuffix(".weight"): TensorHeader(tmp_path, 0, "BF16", tuple(tensor.shape))
        for name, tensor in model.model.state_dict().items()
    }
    (tmp_path / "tokenizer.json").touch()
    actual = compute_footprint(Checkpoint(tmp_path, config, tensors))
    expected = OFFERS[f"google/gemma-4-{size}-it"].footprint
    assert astuple(actual) == pytest.approx(astuple(expected), rel=0.01)


@pytest.mark.parametrize(
    ("device", "model_memory", "bandwidth", "expected"),
    [
        ("cpu", 20, 30, "google/gemma-4-E2B-it"),  # two cores: 12B fits, but crawls
        ("cpu", 20, 5, "google/gemma-4-E2B-it"),  # nothing is fluent, so the fastest
        ("mps", 5.7, 60, "google/gemma-4-E2B-it"),  # a Mac with 8 GB
        ("mps", 11.4, 100, "google/gemma-4-E4B-it"),  # and with 16 GB
        ("cuda", 24, 900, "google/gemma-4-31B-it"),
        ("cpu", 1, 30, None),
    ],
)
def test_the_recommendation_weighs_speed_and_memory(
    vault, monkeypatch, tmp_path, device, model_memory, bandwidth, expected
):
    async def inspect_computer():
        return Computer("chip", device, 32 * GB, int(model_memory * GB), bandwidth * GB)

    monkeypatch.setattr(library, "inspect_computer", inspect_computer)
    shelf = vault.call("models")
    assert shelf["recommended"] == expected
    assert all(card["words_per_second"] > 0 for card in shelf["models"])
