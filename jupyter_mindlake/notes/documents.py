"""Plain text, transcripts, canvases, PDFs and images."""

import contextlib
import re
import threading
from collections.abc import Iterator
from typing import Any

from jupyter_mindlake.core.errors import UnreadableNoteError
from jupyter_mindlake.notes.front_matter import apply_front_matter, apply_misplaced_marks
from jupyter_mindlake.notes.markdown import add_markdown
from jupyter_mindlake.notes.note import Block, Note, Picture
from jupyter_mindlake.notes.notebook import load_json
from jupyter_mindlake.notes.text import tidy

MAX_PDF_PAGES = 10_000

_CUE_TIMING = re.compile(r"^(?:\d+[ \t]*\n)?[\d:.,]+ --> .*$|\AWEBVTT.*$", re.MULTILINE)
_SPEAKER = re.compile(r"<v(?:\.[\w.]+)? ([^<>\n]+)>")
_CUE_MARKUP = re.compile(r"</?[^<>\n]+>")
_PDFIUM = threading.Lock()  # the library must be used by one thread at a time


def parse_plain(note: Note, text: str) -> None:
    note.text = text
    apply_misplaced_marks(note, text, apply_front_matter(note, text))
    note.blocks.append(Block("prose", text, line=1))


def parse_transcript(note: Note, text: str) -> None:
    note.text = text
    apply_misplaced_marks(note, text)
    note.people.update(speaker.casefold() for speaker in _SPEAKER.findall(text))
    # Timings leave their lines empty, so that line numbers still hold.
    spoken = _CUE_TIMING.sub(lambda timing: "\n" * timing[0].count("\n"), text)
    note.blocks.append(Block("prose", _CUE_MARKUP.sub("", _SPEAKER.sub(r"\1: ", spoken)), line=1))


def parse_canvas(note: Note, text: str) -> None:
    canvas = load_json(note.path, text)
    if not isinstance(canvas, dict):
        raise UnreadableNoteError(note.path, "it is not a JSON Canvas")
    for group in (canvas.get("nodes"), canvas.get("edges")):
        for item in group if isinstance(group, list) else []:
            match item:
                case {"text": str(words)} | {"label": str(words)} | {"url": str(words)}:
                    apply_misplaced_marks(note, tidy(words))
                    add_markdown(note, tidy(words))
                case {"file": str(file)}:
                    add_markdown(note, f"[[{tidy(file)}]]")
    note.blocks = [block._replace(line=None) for block in note.blocks]


def parse_pdf(note: Note, data: bytes) -> None:
    with open_pdf(note.path, data) as pdf:
        if len(pdf) > MAX_PDF_PAGES:
            raise UnreadableNoteError(note.path, f"it has over {MAX_PDF_PAGES:,} pages")
        for number, page in enumerate(pdf, start=1):
            text = tidy(page.get_textpage().get_text_range()).replace("\ufffe", "")
            page.close()
            if text.strip():
                note.blocks.append(Block("prose", text, page=number))
            else:
                note.pictures.append(Picture(data, page=number))


def parse_image(note: Note, data: bytes) -> None:
    note.pictures.append(Picture(data))


@contextlib.contextmanager
def open_pdf(path: str, data: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        raise UnreadableNoteError(path, f"the PDF cannot be opened. {error}") from error
