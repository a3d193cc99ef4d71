"""Loading a model on the engine and device that suit it. It runs in the model's worker."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from transformers import TokenizersBackend

from jupyter_mindlake.connections.local.files import ModelFiles
from jupyter_mindlake.connections.local.inference import footprint
from jupyter_mindlake.connections.local.inference.architecture import (
    Architecture,
    Bits,
    parse_architecture,
    parse_drafter_architecture,
)
from jupyter_mindlake.connections.local.inference.checkpoint import (
    Checkpoint,
    read_checkpoint,
    report_damage,
)
from jupyter_mindlake.connections.local.inference.decoder import Context
from jupyter_mindlake.connections.local.inference.device import find_device
from jupyter_mindlake.connections.local.inference.engine import BackendFactory, Engine
from jupyter_mindlake.connections.local.inference.onnx_backend import OnnxBackend
from jupyter_mindlake.connections.local.inference.weights import Weights


@dataclass(frozen=True)
class LoadedModel:
    create_context: Callable[[], Context]
    context_tokens: int
    tokenizer: Any
    response_template: dict[str, Any] | None
    """How transformers would parse its replies."""


def load_model(
    files: ModelFiles, directory: Path, bits: Bits
) -> Generator[float, None, LoadedModel]:
    """Yields the fraction converted, the first time."""
    checkpoint = read_checkpoint(directory)
    if not (architecture := parse_architecture(checkpoint)):
        return _load_with_transformers(files, checkpoint)
    weights = Weights(checkpoint, architecture, bits, files.get_converted_file(directory, bits))
    drafter_weights = _find_drafter(files, architecture)
    all_weights = [each for each in (drafter_weights, weights) if each]
    files.remove_outdated_copies([each.file for each in all_weights])
    with ThreadPoolExecutor(1) as thread:
        tokenizing = thread.submit(_load_tokenizer, directory)
        for each in all_weights:
            yield from each.convert()
        engine = Engine(weights, _choose_backend(), drafter_weights)
        engine.create_context().forward([0], 1)  # a GPU gets its weights on first use
    tokenizer = tokenizing.result()
    context_tokens = footprint.choose_context_tokens(architecture)
    response_template = getattr(tokenizer, "response_template", None)
    return LoadedModel(engine.create_context, context_tokens, tokenizer, response_template)


def _load_tokenizer(directory: Path) -> Any:
    with report_damage(directory / "tokenizer*.json"):
        return TokenizersBackend.from_pretrained(directory)  # AutoTokenizer would import torch


def _find_drafter(files: ModelFiles, target: Architecture) -> Weights | None:
    if not (directory := files.find_drafter_directory()):
        return None
    checkpoint = read_checkpoint(directory)
    architecture = parse_drafter_architecture(checkpoint, target)
    file = files.get_converted_file(directory, 8)
    return Weights(checkpoint, architecture, 8, file) if architecture else None


def _choose_backend() -> BackendFactory:
    if (device := find_device()) == "cpu":
        return OnnxBackend
    from jupyter_mindlake.connections.local.inference.torch_backend import TorchBackend

    return partial(TorchBackend, device)


def _load_with_transformers(files: ModelFiles, checkpoint: Checkpoint) -> LoadedModel:
    from transformers import AutoTokenizer
    from transformers.cli.serving.utils import get_response_template

    from jupyter_mindlake.connections.local.inference.transformers_engine import TransformersEngine

    directory = checkpoint.directory
    file = files.get_converted_file(directory, None)
    files.remove_outdated_copies([file])
    engine = TransformersEngine(directory, file, find_device())
    tokenizer = AutoTokenizer.from_pretrained(directory, trust_remote_code=False)
    context_tokens = min(
        footprint.compute_footprint(checkpoint).cache_value_count // engine.count_cache_values(),
        engine.config.get_text_config().max_position_embeddings,
        footprint.MAX_CONTEXT_TOKENS,
    )
    response_template = get_response_template(tokenizer, engine.config)
    return LoadedModel(engine.create_context, context_tokens, tokenizer, response_template)
