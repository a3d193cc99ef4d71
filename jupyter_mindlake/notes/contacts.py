"""vCard files, which are read only when the user has switched contacts on."""

import contextlib
from collections.abc import Iterator

import vobject

from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.text import decode

_FIELDS = ("fn", "nickname", "org", "title", "email", "tel", "note")
_MAX_BYTES = 20_000_000


def contacts(reader: Reader, folder: str) -> Iterator[tuple[str, str]]:
    """Each card's file, and the card as text."""
    for entry in reader.walk(folder):
        if entry.path.lower().endswith(".vcf") and not entry.problem and entry.size < _MAX_BYTES:
            with contextlib.suppress(OSError, ValueError, vobject.base.VObjectError):
                text = decode(reader.boundary.locate(entry.path).read_bytes())[0]
                for card in vobject.readComponents(text, ignoreUnreadable=True):
                    yield entry.path, _as_text(card)


def _as_text(card: vobject.base.Component) -> str:
    values = [line.value for name in _FIELDS for line in card.contents.get(name, [])]
    return "; ".join(" ".join(v) if isinstance(v, list) else str(v) for v in values)
