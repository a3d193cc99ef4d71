"""Fetching a model into the Hub's standard cache. It runs in a worker, which Cancel ends."""

import hashlib
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from filelock import FileLock
from huggingface_hub import DryRunFileInfo, get_hf_file_metadata, hf_hub_url, snapshot_download
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from jupyter_mindlake.connections.local.catalog import OFFERS, format_gigabytes, require_memory
from jupyter_mindlake.connections.local.computer import Computer
from jupyter_mindlake.connections.local.files import PARTIAL_SUFFIX, ModelFiles
from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.local.inference.footprint import GB, estimate_footprint
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.hub import hub_errors

SPARE_DISK = 2 * GB

# No Python and no pickles: nothing from a model's repository is ever run.
_WANTED = ["*.json", "*.jinja", "merges.txt", "tokenizer.model", "model*.safetensors"]


class Downloader:
    def download(
        self, model: str, computer: Computer, bits: Bits | None
    ) -> Iterator[tuple[int, int]]:
        """Yields the bytes done and the bytes in all."""
        disable_progress_bars()
        files = ModelFiles(model)
        with hub_errors(model), ThreadPoolExecutor(1) as thread:
            listed = snapshot_download(
                model, allow_patterns=_WANTED, ignore_patterns="*/*", dry_run=True
            )
            missing = [file for file in listed if file.will_download]
            weights = [file for file in listed if file.filename.endswith(".safetensors")]
            total = sum(file.file_size or 0 for file in weights)
            missing_bytes = sum(file.file_size or 0 for file in missing)
            _require_space(files, total, missing_bytes, computer, bits)
            files.remember([f"{file.commit_hash}/{file.filename}" for file in missing])
            done = 0
            for file in weights:
                fetching = thread.submit(_fetch, files, file)
                while wait([fetching], timeout=0.3).not_done:
                    yield done + files.partial_bytes(), total
                fetching.result()
                done += file.file_size or 0
            # The weights are in place, so this only links them, and fetches the small files.
            snapshot_download(model, allow_patterns=_WANTED, ignore_patterns="*/*")
        if not files.find_directory():
            raise ModelError(f"{model} is not a chat model that transformers can load.")


def _require_space(
    files: ModelFiles, weight_bytes: int, missing_bytes: int, computer: Computer, bits: Bits | None
) -> None:
    if not weight_bytes:
        raise ModelError(f"{files.model} has no safetensors weights. Choose another model.")
    offer = OFFERS.get(files.model)
    footprint = offer.footprint if offer else estimate_footprint(weight_bytes // 2)
    require_memory(files.model, footprint, bits, computer)
    files.blobs.mkdir(parents=True, exist_ok=True)
    copy_bytes = footprint.count_weight_bytes(footprint.choose_bits(bits, computer))
    needed = missing_bytes - files.partial_bytes() + copy_bytes + SPARE_DISK
    if (free := shutil.disk_usage(files.blobs).free) < needed:
        raise ModelError(
            f"{files.model} needs {format_gigabytes(needed)} of free disk, with its quantised "
            f"copy and 2 GB to spare. There is {format_gigabytes(free)}."
        )


def _fetch(files: ModelFiles, file: DryRunFileInfo) -> None:
    """The Hub's own client starts an interrupted file again from its first byte."""
    if not file.will_download:
        return
    url = hf_hub_url(files.model, file.filename, revision=file.commit_hash)
    digest = get_hf_file_metadata(url).etag or ""
    if len(digest) != 64 or not digest.isalnum():
        return  # not a large file
    blob = files.blobs / digest
    partial = blob.with_suffix(PARTIAL_SUFFIX)
    with FileLock(files.blobs.parent / "mindlake.lock"):
        if not blob.exists():
            with partial.open("ab") as stream:
                http_get(
                    url,
                    stream,
                    resume_size=stream.tell(),
                    headers=build_hf_headers(),
                    expected_size=file.file_size,
                )
            _require_intact(partial, digest)
            partial.replace(blob)


def _require_intact(partial: Path, digest: str) -> None:
    with partial.open("rb") as stream:
        intact = hashlib.file_digest(stream, "sha256").hexdigest() == digest
    if not intact:
        partial.unlink()
        raise ModelError("The download was damaged on its way. Start it again.")
