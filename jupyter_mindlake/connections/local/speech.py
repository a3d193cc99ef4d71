"""Speech as text, by Whisper. It runs in a worker."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from transformers import pipeline
from transformers.utils import logging

from jupyter_mindlake.connections.local.inference.device import find_device
from jupyter_mindlake.connections.local.recordings import SAMPLES_PER_SECOND, stretches
from jupyter_mindlake.core.hub import fetch_file, hub_errors
from jupyter_mindlake.notes.raw import open_raw
from jupyter_mindlake.notes.reader import Reader

_SILENCE = 0.005


class Listener:
    def __init__(self, model: str) -> None:
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        for name in (
            "config.json",
            "generation_config.json",
            "preprocessor_config.json",
            "tokenizer_config.json",
            "tokenizer.json",
        ):
            fetch_file(model, name)
        folder = fetch_file(model, "model.safetensors").parent
        with hub_errors(model):
            self._whisper = pipeline(
                "automatic-speech-recognition",
                str(folder),
                device=find_device(),
                trust_remote_code=False,
            )

    def transcribe_file(self, root: Path, path: str) -> Iterator[tuple[int, str]]:
        """What is said in each stretch, with the second at which that begins."""
        with open_raw(Reader(root), path) as stream:
            for second, pcm in stretches(path, stream):
                yield second, self.transcribe(pcm)

    def transcribe(self, pcm: bytes) -> str:
        """`pcm` is one channel of sixteen-bit samples."""
        samples = np.frombuffer(pcm, "<i2", len(pcm) // 2).astype(np.float32) / 2**15
        if not (np.abs(samples) > _SILENCE).any():
            return ""  # Whisper hears words in silence
        heard: Any = self._whisper(
            {"raw": samples, "sampling_rate": SAMPLES_PER_SECOND}, return_timestamps=True
        )
        return str(heard["text"]).strip()
