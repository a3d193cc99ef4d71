"""Which files are notes, how large each may be, and which parser reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec

from jupyter_mindlake.core.errors import UnreadableNoteError
from jupyter_mindlake.notes import documents
from jupyter_mindlake.notes.front_matter import iso_date_in
from jupyter_mindlake.notes.markdown import parse_markdown
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.notebook import parse_notebook
from jupyter_mindlake.notes.scripts import parse_script
from jupyter_mindlake.notes.text import decode, tidy

OCR_INSTALLED = find_spec("rapidocr") is not None

_LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    max_megabytes: int
    parse: Callable[[Note, bytes], None]
    obeys_gitignore: bool = True
    editable: bool = True


def _from_text(parse: Callable[[Note, str], None]) -> Callable[[Note, bytes], None]:
    return lambda note, data: parse(note, tidy(decode(data)[0]))


NOTEBOOK = Format("notebook", 500, _from_text(parse_notebook), obeys_gitignore=False)
MARKDOWN = Format("note", 50, _from_text(parse_markdown), obeys_gitignore=False)
SCRIPT = Format("code", 2, _from_text(parse_script))
PLAIN = Format("text", 2, _from_text(documents.parse_plain))
TRANSCRIPT = Format("transcript", 10, _from_text(documents.parse_transcript))
CANVAS = Format("canvas", 10, _from_text(documents.parse_canvas), editable=False)
PDF = Format("pdf", 200, documents.parse_pdf, editable=False)
IMAGE = Format("image", 30, documents.parse_image, editable=False)

LOCKABLE = (NOTEBOOK, MARKDOWN, SCRIPT, PLAIN, TRANSCRIPT, CANVAS)
"""The formats that can hold a lock of their own."""

_BY_SUFFIX = {
    "ipynb": NOTEBOOK,
    **dict.fromkeys(("md", "markdown", "qmd", "rmd"), MARKDOWN),
    **dict.fromkeys(("py", "sql", "r", "jl"), SCRIPT),
    "txt": PLAIN,
    **dict.fromkeys(("vtt", "srt"), TRANSCRIPT),
    "canvas": CANVAS,
    "pdf": PDF,
    **dict.fromkeys(("png", "jpg", "jpeg", "webp", "tif", "tiff", "bmp"), IMAGE),
}


def format_of(path: str) -> Format | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


def may_hold_code(path: str) -> bool:
    """Whether it is a file that gets executed: a notebook, a script, R Markdown or Quarto."""
    return format_of(path) in (NOTEBOOK, SCRIPT) or path.lower().endswith((".rmd", ".qmd"))


def require_format(path: str) -> Format:
    if file_format := format_of(path):
        return file_format
    raise UnreadableNoteError(path, "Mindlake does not read this type of file")


def parse(path: str, data: bytes) -> Note:
    """The note in these bytes. This reports locks; `Reader` enforces them."""
    if data.startswith(_LFS_POINTER):
        raise UnreadableNoteError(path, "it is a git-LFS pointer; run `git lfs pull`")
    note = Note(path)
    require_format(path).parse(note, data)
    note.date = note.date or iso_date_in(path)
    return note
