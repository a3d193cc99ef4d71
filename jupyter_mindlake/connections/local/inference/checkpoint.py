"""A safetensors checkpoint's configuration and tensor headers. Reading them loads no weights."""

import contextlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_mindlake.core.errors import ModelError

_MAX_HEADER_BYTES = 100_000_000  # the format's own limit


@dataclass(frozen=True)
class TensorHeader:
    file: Path
    offset: int
    """Of the first byte, from the start of `file`."""
    dtype: str
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Checkpoint:
    directory: Path
    config: dict[str, Any]
    tensors: dict[str, TensorHeader]
    """By name within the text model, such as `layers.0.mlp.up_proj`, without `.weight`."""

    @property
    def text_config(self) -> dict[str, Any]:
        text_config: dict[str, Any] = self.config.get("text_config") or self.config
        return text_config


def list_shards(directory: Path) -> list[Path]:
    index = directory / "model.safetensors.index.json"
    if not index.is_file():
        return [directory / "model.safetensors"]
    with report_damage(index):
        names = set(json.loads(index.read_bytes())["weight_map"].values())
        return [directory / name for name in sorted(names)]


def read_checkpoint(directory: Path) -> Checkpoint:
    with report_damage(directory / "config.json"):
        config = {**json.loads((directory / "config.json").read_bytes())}
    tensors: dict[str, TensorHeader] = {}
    for shard in list_shards(directory):
        with report_damage(shard):
            tensors |= {_normalize_name(name): each for name, each in _read_headers(shard).items()}
    return Checkpoint(directory, config, tensors)


@contextlib.contextmanager
def report_damage(file: Path) -> Iterator[None]:
    """Name `file` in any failure to read or parse it."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{file} is damaged ({error}). Replace it, or remove the model and get it again."
        ) from error


def _read_headers(shard: Path) -> dict[str, TensorHeader]:
    with shard.open("rb") as stream:
        header_bytes = int.from_bytes(stream.read(8), "little")
        entries = json.loads(stream.read(min(header_bytes, _MAX_HEADER_BYTES)))
    entries.pop("__metadata__", None)
    data_start = 8 + header_bytes
    data_bytes = max((entry["data_offsets"][1] for entry in entries.values()), default=0)
    if shard.stat().st_size < data_start + data_bytes:
        raise ValueError("it is truncated")
    return {
        name: TensorHeader(
            shard, data_start + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"])
        )
        for name, entry in entries.items()
    }


def _normalize_name(name: str) -> str:
    return name.removeprefix("model.").removeprefix("language_model.").removesuffix(".weight")
