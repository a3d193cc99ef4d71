"""Where a local model's files are: its own in the Hub's cache or a folder, and ours beside them."""

import contextlib
import hashlib
import shutil
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import constants
from huggingface_hub.errors import CacheNotFound

from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.local.inference.checkpoint import list_shards
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.folders import data_folder
from jupyter_mindlake.core.hub import hub_errors
from jupyter_mindlake.core.storage import read_record, write_record

PARTIAL_SUFFIX = ".mindlake-part"

_FORMAT = 1
_WEIGHTS_FORMAT = 1
"""Raise it when the layout or the arithmetic of `inference.weights` changes."""


class ModelFiles:
    def __init__(self, model: str) -> None:
        """`model` is a Hub id or an absolute path."""
        self.model = model
        self.is_folder = Path(model).is_absolute()
        self._ours = data_folder() / "models" / hashlib.sha256(model.encode()).hexdigest()[:16]

    @staticmethod
    def known() -> list[str]:
        """Every model that has been downloaded, begun or used."""
        records = (data_folder() / "models").glob("*/record.json")
        return sorted(read_record(file, _FORMAT)["model"] for file in records)

    @property
    def blobs(self) -> Path:
        return Path(constants.HF_HUB_CACHE, f"models--{self.model.replace('/', '--')}", "blobs")

    def find_directory(self) -> Path | None:
        """None unless the whole model is on this computer. Makes no request."""
        return _find_checkpoint(self.model, "tokenizer_config.json")

    def find_drafter_directory(self) -> Path | None:
        return _find_checkpoint(f"{self.model}-assistant")

    def get_converted_file(self, directory: Path, bits: Bits | None) -> Path:
        """Named after the weights in `directory`, so that new ones get a new copy.

        `bits` is None for the copy that transformers' own code runs on.
        """
        shards = [shard.stat() for shard in list_shards(directory)]
        facts = repr([_FORMAT, *((shard.st_size, shard.st_mtime_ns) for shard in shards)])
        digest = hashlib.sha256(facts.encode()).hexdigest()[:16]
        return self._ours / (f"{digest}.v{_WEIGHTS_FORMAT}.{bits}bit" if bits else f"{digest}.pt")

    def remove_outdated_copies(self, current: list[Path]) -> None:
        """Delete the converted files that differ from `current` by more than their bits."""
        stems = {file.stem for file in current}
        for pattern in ("*.pt", "*bit"):
            for file in self._ours.glob(pattern):
                if file.stem not in stems:
                    file.unlink(missing_ok=True)

    def partial_bytes(self) -> int:
        return sum(file.stat().st_size for file in self._partial_files())

    def remember(self, downloaded: list[str]) -> None:
        """Record the model, and which of its files it was we who fetched."""
        record = {"model": self.model, "downloaded": sorted({*self.downloaded(), *downloaded})}
        write_record(self._ours / "record.json", _FORMAT, record)

    def downloaded(self) -> list[str]:
        return list(read_record(self._ours / "record.json", _FORMAT).get("downloaded", []))

    def remove(self) -> None:
        """Delete only what we downloaded or made. Other programs share the Hub's cache."""
        ours = set(self.downloaded())
        for file in [*self._partial_files(), *(self._cached_files(ours) if ours else ())]:
            file.unlink(missing_ok=True)
        shutil.rmtree(self._ours, ignore_errors=True)

    def _partial_files(self) -> list[Path]:
        return [] if self.is_folder else list(self.blobs.glob(f"*{PARTIAL_SUFFIX}"))

    def _cached_files(self, names: set[str]) -> set[Path]:
        try:
            repos = [
                repo
                for repo in hub.scan_cache_dir(constants.HF_HUB_CACHE).repos
                if repo.repo_path == self.blobs.parent.resolve()
            ]
        except CacheNotFound:
            return set()
        ours, others = set[Path](), set[Path]()
        for revision in (revision for repo in repos for revision in repo.revisions):
            for file in revision.files:
                is_ours = f"{revision.commit_hash}/{file.file_name}" in names
                (ours if is_ours else others).update((file.file_path, file.blob_path))
        return ours - others


def _find_checkpoint(model: str, *required_files: str) -> Path | None:
    with hub_errors(model):
        config = (
            Path(model, "config.json")
            if Path(model).is_absolute()
            else hub.try_to_load_from_cache(model, "config.json")
        )
    if not isinstance(config, str | Path):
        return None
    directory = Path(config).parent
    files = [Path(config), *(directory / name for name in required_files)]
    with contextlib.suppress(ModelError):  # a damaged index is reported when the model is read
        files += list_shards(directory)
    return directory if all(file.is_file() for file in files) else None
