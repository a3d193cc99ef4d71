"""A report that has run."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.core.errors import RequestError, StorageError
from jupyter_mindlake.core.storage import write_atomically
from jupyter_mindlake.display.markup import PLACE_ATTRIBUTE, Bundle, bundle, framed, text

NAMES = ("overview", "digest", "brief", "lineage", "metrics", "health")

_PAGE_START = '<!doctype html>\n<html lang="en" class="mlo-page">'
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# Escaped text holds no quotation mark, so these match only attributes.
_ADDRESS = re.compile(r'(?<=<a class="mlo-place") href="[^"]*"')
_PLACE = re.compile(rf' {PLACE_ATTRIBUTE}="[^"]*"')


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    body: str

    @property
    def html(self) -> str:
        """One page that loads nothing. Its reader has no vault, so places are not links."""
        body = _PLACE.sub("", _ADDRESS.sub("", self.body))
        return (
            f'{_PAGE_START}<head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{text(self.title)}</title></head>\n<body>{framed(body)}</body></html>\n"
        )

    def save(self, file: str | os.PathLike[str]) -> Path:
        target = page_file(file)
        try:
            write_atomically(target, self.html.encode(errors="replace"))
        except OSError as error:
            raise StorageError(f"{file} cannot be written: {error.strerror}.") from error
        return target

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: save() writes it as one page>"

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(_ADDRESS.sub("", self.body), repr(self))


def page_file(name: str | os.PathLike[str]) -> Path:
    """Checked, so that a report replaces nothing but an earlier report."""
    file = Path(name).expanduser().resolve()
    if file.suffix.lower() not in (".html", ".htm"):
        raise RequestError(f"A report is saved as FILE.html, and not as {file.name}.")
    if not file.parent.is_dir():
        raise RequestError(f"There is no folder {file.parent}.")
    if file.exists() and not _is_replaceable(file):
        raise RequestError(f"{file} exists and is not a Mindlake report. Choose another name.")
    return file


def _is_replaceable(file: Path) -> bool:
    try:
        with file.open(encoding="utf-8", errors="replace") as stream:
            return stream.read(len(_PAGE_START)) in ("", _PAGE_START)
    except OSError:
        return False


def parameters_in(settings: Iterable[str]) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings]
    if wrong := [name for name, equals, _ in pairs if not equals]:
        raise RequestError(f"Write the parameter {wrong[0]!r} as NAME=VALUE.")
    return {name.strip(): value for name, _, value in pairs}
