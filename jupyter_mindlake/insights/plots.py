"""The pictures that cells have drawn."""

import itertools
import re
from collections.abc import Iterator

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.index.passages import title_of
from jupyter_mindlake.insights.facts import Plot
from jupyter_mindlake.insights.places import place_in, quoted
from jupyter_mindlake.notes.reader import Reader

_LARGEST = 1_000_000
_BASE64 = re.compile(r"(?:iVBOR|/9j/)[A-Za-z0-9+/]+=*")


def plots(reader: Reader, paths: list[str], limit: int) -> list[Plot]:
    """Up to `limit`, taken from each of these notebooks in turn."""
    each = [list(itertools.islice(_plots_in(reader, path), limit)) for path in paths[:limit]]
    in_turn = (plot for row in itertools.zip_longest(*each) for plot in row if plot)
    return list(itertools.islice(in_turn, limit))


def _plots_in(reader: Reader, path: str) -> Iterator[Plot]:
    """The last comes first, as it is usually the result."""
    try:
        note = reader.read(path)
    except NoteError:
        return
    headings = {block.cell: block.heading for block in note.blocks}
    for picture in reversed(note.pictures):
        data = "".join(picture.content.split()) if isinstance(picture.content, str) else ""
        if len(data) <= _LARGEST and _BASE64.fullmatch(data):
            yield Plot(
                place_in(note, picture.cell),
                quoted(headings.get(picture.cell) or title_of(note)),
                "image/png" if data.startswith("i") else "image/jpeg",
                data,
            )
