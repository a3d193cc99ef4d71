"""The local models: which there are, downloading them, and the one that is loaded."""

import asyncio
import contextlib
import shutil
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.connections.local.catalog import GEMMA_IDS, OFFERS, Offer, require_memory
from jupyter_mindlake.connections.local.computer import (
    Computer,
    inspect_computer,
    require_installed,
)
from jupyter_mindlake.connections.local.files import ModelFiles
from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.local.inference.checkpoint import (
    Checkpoint,
    list_shards,
    read_checkpoint,
)
from jupyter_mindlake.connections.local.inference.footprint import (
    compute_footprint,
    estimate_footprint,
)
from jupyter_mindlake.connections.local.model import LocalModel
from jupyter_mindlake.core.errors import MindlakeError, ModelError, RequestError
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.core.steps import Steps
from jupyter_mindlake.core.worker import Worker

_FLUENT_WORDS_PER_SECOND = 10
"""Over twice the pace of reading. Slower models also take a minute to read a question."""
_CANCELLED = "The download was cancelled. It will resume where it stopped."


@dataclass(frozen=True)
class ModelCard:
    id: str
    name: str
    note: str
    download_bytes: int
    bits: Bits
    memory_bytes: int
    words_per_second: float
    """An estimate for this computer. Zero if it is not known."""
    fits: bool
    location: str | None
    """Where it is, if all of it is on this computer."""
    partial_bytes: int
    removable: bool
    progress: float | None
    """From 0 to 1, while it is being downloaded."""
    problem: str
    """Why its last download stopped, or why its files cannot be read."""


@dataclass(frozen=True)
class Shelf:
    computer: Computer
    free_disk: int
    recommended: str | None
    models: list[ModelCard]


class Library:
    def __init__(self, settings: SettingsStore, on_change: Callable[[], None]) -> None:
        self._settings = settings
        self._on_change = on_change
        self._computer: asyncio.Task[Computer] | None = None
        self._downloads: dict[str, asyncio.Task[None]] = {}
        self._progress: dict[str, float] = {}
        self._problems: dict[str, str] = {}
        self._models: dict[tuple[str, Bits | None], LocalModel] = {}

    async def shelf(self) -> Shelf:
        return await asyncio.to_thread(self._shelf, await self._inspect())

    async def download(self, model: str, steps: Steps) -> None:
        """Return when the model is here. Callers share one download, which outlives them."""
        require_installed()
        files = ModelFiles(model)
        if await asyncio.to_thread(files.find_directory):
            return
        if files.is_folder:
            raise ModelError(
                f"There is no model at {model}. It needs to be a folder with config.json, "
                "a tokenizer and safetensors."
            )
        if model not in self._downloads:
            self._progress[model] = 0
            self._problems.pop(model, None)
            self._downloads[model] = asyncio.create_task(self._download(model))
        task = self._downloads[model]
        with steps.running(f"Downloading {model}", f"Downloaded {model}") as step:
            while (await asyncio.wait([task], timeout=2))[1]:
                step.relabel(f"Downloading {model}: {self._progress.get(model, 1):.0%}")
            if task.cancelled():
                raise ModelError(_CANCELLED)
            task.result()

    async def register(self, model: str) -> None:
        """Check the files of a model that is here, and give it a card."""
        await asyncio.to_thread(_register_model, model)
        self._on_change()

    async def cancel(self, model: str) -> None:
        if task := self._downloads.get(model):
            task.cancel()
            await asyncio.wait([task])

    async def remove(self, model: str) -> None:
        if any(each.users for each in self._models.values() if each.name == model):
            raise RequestError("The model is answering. Stop it first.")
        await self.cancel(model)
        self.unload()
        await asyncio.to_thread(ModelFiles(model).remove)
        self._problems.pop(model, None)
        self._on_change()

    @contextlib.asynccontextmanager
    async def open(
        self, name: str, steps: Steps, bits: Bits | None = None
    ) -> AsyncIterator[LocalModel]:
        """`bits` overrides the setting."""
        await self.download(name, steps)
        key = name, bits or self._settings.load().weight_bits
        if key not in self._models:
            created = await asyncio.to_thread(_create_model, *key, await self._inspect())
            self.unload()  # two seldom fit in memory
            self._models.setdefault(key, created)
        model = self._models[key]
        async with model.loaded(steps):
            yield model

    def unload(self) -> None:
        """End the processes of the models that nobody is using."""
        for key in [key for key, model in self._models.items() if not model.users]:
            self._models.pop(key).close()

    async def close(self) -> None:
        await asyncio.gather(*map(self.cancel, list(self._downloads)))
        for model in self._models.values():
            model.close()

    async def _inspect(self) -> Computer:
        if not self._computer or (self._computer.done() and self._computer.exception()):
            self._computer = asyncio.create_task(inspect_computer())
        return await asyncio.shield(self._computer)

    async def _download(self, model: str) -> None:
        worker = Worker("download", "jupyter_mindlake.connections.local.downloader:Downloader")
        try:
            self._on_change()
            computer, bits = await self._inspect(), self._settings.load().weight_bits
            if offer := OFFERS.get(model):
                require_memory(model, offer.footprint, bits, computer)
            async for done, total in worker.stream("download", model, computer, bits):
                self._progress[model] = min(done / total, 1)
                self._on_change()
        except (MindlakeError, asyncio.CancelledError) as error:
            self._problems[model] = str(error) or _CANCELLED
            raise
        finally:
            worker.stop()
            del self._downloads[model], self._progress[model]
            self._on_change()

    def _shelf(self, computer: Computer) -> Shelf:
        offers, bits = dict(OFFERS), self._settings.load().weight_bits
        for model in [*ModelFiles.known(), *self._progress]:
            offers.setdefault(
                model, Offer(model, Path(model).name, model, 0, estimate_footprint(0))
            )
        cards = [self._build_card(offer, computer, bits) for offer in offers.values()]
        blobs = ModelFiles(cards[0].id).blobs
        free_disk = shutil.disk_usage(next(path for path in blobs.parents if path.exists())).free
        return Shelf(computer, free_disk, _recommend_model(cards), cards)

    def _build_card(self, offer: Offer, computer: Computer, bits: Bits | None) -> ModelCard:
        files, footprint, size = ModelFiles(offer.id), offer.footprint, offer.download_bytes
        problem = self._problems.get(offer.id, "")
        if directory := files.find_directory():
            try:
                size = sum(shard.stat().st_size for shard in list_shards(directory))
                footprint, problem = compute_footprint(read_checkpoint(directory)), ""
            except ModelError as error:
                problem = str(error)
        bits = footprint.choose_bits(bits, computer)
        memory_bytes = footprint.estimate_memory(bits, computer.device)
        is_known = computer.bandwidth and footprint.weight_count
        rate = footprint.estimate_words_per_second(bits, computer.bandwidth) if is_known else 0
        return ModelCard(
            offer.id,
            offer.name,
            offer.note,
            download_bytes=size,
            bits=bits,
            memory_bytes=memory_bytes,
            words_per_second=rate,
            fits=memory_bytes <= computer.model_memory,
            location=str(directory) if directory else None,
            partial_bytes=files.partial_bytes(),
            removable=offer.id in ModelFiles.known(),
            progress=self._progress.get(offer.id),
            problem=problem,
        )


def _recommend_model(cards: list[ModelCard]) -> str | None:
    """The most capable Gemma that fits and is fluent, or else the fastest that fits."""
    fitting = [card for card in cards if card.fits and card.id in GEMMA_IDS]
    best = max(
        fitting, key=lambda card: min(card.words_per_second, _FLUENT_WORDS_PER_SECOND), default=None
    )
    return best.id if best else None


def _register_model(name: str) -> Checkpoint:
    files = ModelFiles(name)
    if not (directory := files.find_directory()):
        raise ModelError(f"{name} is no longer on this computer. Download it again.")
    files.remember([])
    return read_checkpoint(directory)


def _create_model(name: str, bits: Bits | None, computer: Computer) -> LocalModel:
    checkpoint = _register_model(name)
    bits = compute_footprint(checkpoint).choose_bits(bits, computer)
    parameter_count = sum(tensor.size for tensor in checkpoint.tensors.values())
    return LocalModel(name, checkpoint.directory, bits, parameter_count)
