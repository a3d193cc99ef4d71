"""The words in images, scans and plots, with the `ocr` extra."""

import base64
import io
import logging
import os
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.notes.documents import open_pdf
from jupyter_mindlake.notes.note import Block, Note, Picture
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.text import tidy

_PDF_SCALE = 2  # 144 dots an inch
_NICENESS = 10
_ENGINE_SETTINGS = {
    "Global.log_level": "error",
    "Det.limit_type": "max",
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
}


def digests(pictures: list[Picture]) -> list[str]:
    """A name for each picture that stays the same while the picture does."""
    checksum = cache(
        lambda data: zlib.crc32(data.encode(errors="replace") if isinstance(data, str) else data)
    )
    return [f"{checksum(p.content)}-{len(p.content)}-{p.page}" for p in pictures]


def add_picture_text(note: Note, known: dict[str, str | None]) -> dict[str, str | None]:
    """Add what is known of the note's pictures to its blocks, and return that part of `known`."""
    names = digests(note.pictures)
    for picture, name in zip(note.pictures, names, strict=True):
        if text := known.get(name):
            if picture.cell is None:
                note.blocks.append(Block("prose", text, page=picture.page))
            else:
                note.blocks.append(Block("output", text, picture.cell))
    return {name: known.get(name) for name in names}


def damage_of(path: str, picture: Picture) -> str:
    """Why an image cannot be read. Empty if it is sound."""
    try:
        _open_image(path, picture).verify()
    except Exception:  # decoders fail in many ways
        logging.getLogger(__name__).info("%s cannot be read", path, exc_info=True)
        return "it is damaged, or is not an image"
    return ""


class PictureReader:
    """Runs in a process of its own, on one core and at low priority, to leave searches alone."""

    def __init__(self, root: Path) -> None:
        if sys.platform != "win32":
            os.nice(_NICENESS)
        self._reader = Reader(root)
        self._engine = _start_engine()

    def read(self, path: str, wanted: list[str]) -> dict[str, str]:
        """The text in those of a note's pictures that are wanted, by digest."""
        pictures = self._reader.read(path).pictures
        by_digest = dict(zip(digests(pictures), pictures, strict=True))
        return {name: self._recognise(path, by_digest[name]) for name in by_digest.keys() & wanted}

    def _recognise(self, path: str, picture: Picture) -> str:
        try:
            return tidy("\n".join(self._engine(_open_image(path, picture)).txts or ()))
        except Exception:  # decoders fail in many ways, and one picture must not stop the rest
            logging.getLogger(__name__).info("A picture in %s cannot be read", path, exc_info=True)
            return ""


def _open_image(path: str, picture: Picture) -> Any:
    from PIL import Image

    content = picture.content
    data = base64.b64decode(content) if isinstance(content, str) else content
    if picture.page is None:
        return Image.open(io.BytesIO(data))
    with open_pdf(path, data) as pdf:
        return pdf[picture.page - 1].render(scale=_PDF_SCALE).to_pil().copy()


def _start_engine() -> Any:
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params=_ENGINE_SETTINGS)
    except Exception as error:  # such as OpenCV lacking a system library
        raise ModelError(f"OCR cannot start, so pictures are not read: {error}") from error
