"""What all our HTML is made of. Vault text enters it only through `text` and `Links`."""

import html
import json
import os
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.kernel import notebook_folder

Bundle = tuple[dict[str, Any], dict[str, Any]]
"""An output's forms by media type, and its metadata."""

PLACE_ATTRIBUTE = "data-mindlake-place"

_LONG_PATH = 56
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(words: str) -> str:
    """A note's text must not be able to steer a terminal, or to turn a line around."""
    return _CONTROL.sub("\ufffd", words.replace("\r\n", "\n"))


def harmless(words: str) -> str:
    """Outputs get saved and sent to others, so credentials are masked too."""
    return printable(mask(words))


def text(value: object) -> str:
    return html.escape(harmless(str(value)))


def clipped(words: str, length: int, *, keep_end: bool = False) -> str:
    words = harmless(words)
    if len(words) <= length:
        return words
    return f"…{words[1 - length :]}" if keep_end else f"{words[: length - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


@cache
def stylesheet() -> str:
    rules = Path(__file__).with_name("style.css").read_text("utf-8")
    return f"<style>{' '.join(rules.split())}</style>"


def framed(markup: str) -> str:
    """MathJax is kept out, as it would take a note's dollar signs for commands."""
    return f'{stylesheet()}<div class="mlo mathjax_ignore tex2jax_ignore">{markup}</div>'


def bundle(markup: str, plain: str) -> Bundle:
    """The metadata keeps the output out of the index."""
    forms = {"text/html": framed(markup), "text/plain": harmless(plain)}
    return forms, {"mindlake": {"indexed": False}}


@dataclass(frozen=True, repr=False)
class Shown:
    """Something that a notebook can display."""

    markup: str
    plain: str

    def __repr__(self) -> str:
        return harmless(self.plain)

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self.markup, self.plain)


@dataclass(frozen=True)
class Links:
    root: Path
    in_jupyter: bool
    """Our extension can open the vault's files, at any cell or line."""

    def opening(self, place: Place) -> str:
        """The attribute that makes a click on any element open a place."""
        if not self.in_jupyter:
            return ""
        known = {name: value for name, value in vars(place).items() if value is not None}
        if place.cell_opening and _may_begin_a_credential(place.cell_opening):
            del known["cell_opening"]
        return f' {PLACE_ATTRIBUTE}="{html.escape(json.dumps(known))}"'

    def link(self, place: Place, label: str | None = None) -> str:
        """Without our extension, Jupyter follows the address, which is relative to the notebook."""
        if "://" in place.path:  # a web source that an answer cites
            return text(label or place)
        target = quote(self._way_to_root + place.path)
        if place.cell_id:
            target += f"#cell-id={quote(place.cell_id)}"
        shown = text(label) if label else path_html(place.path, str(place)[len(place.path) :])
        details = f'title="{text(place)}"{self.opening(place)}'
        return f'<a class="mlo-place" href="{target}" {details}>{shown}</a>'

    @cached_property
    def _way_to_root(self) -> str:
        folder = notebook_folder()
        start = folder if folder.drive == self.root.drive else self.root
        return f"{Path(os.path.relpath(self.root, start)).as_posix()}/".removeprefix("./")


def _may_begin_a_credential(opening: str) -> bool:
    """Whether it would be masked if it went on as a key does, or as a password in an address."""
    endings = (f"{'0' * 40}'", "0@")
    return any(mask(opening + ending) != opening + ending for ending in endings)


def short_path(path: str) -> str:
    """A long one without the folders in its middle."""
    first, *inner = path.split("/")
    if len(path) <= _LONG_PATH or len(inner) < 2 or "://" in path:
        return path
    *_, folder, name = inner
    has_room = len(inner) > 2 and len(first + folder + name) < _LONG_PATH
    return f"{first}/…/{folder}/{name}" if has_room else f"{first}/…/{name}"


def path_html(path: str, after: str = "") -> str:
    """The folder is fainter than the name."""
    folder, slash, name = short_path(path).rpartition("/")
    markup = text(name)
    if folder:
        markup = f'<span class="mlo-folder">{text(folder + slash)}</span>{markup}'
    if after:
        markup += f'<span class="mlo-folder mlo-whole">{text(after)}</span>'
    return markup
