"""What can be wrong with one note, seen on its own."""

from collections.abc import Iterator

from jupyter_mindlake.insights.credentials import credentials_in
from jupyter_mindlake.insights.facts import Concern
from jupyter_mindlake.insights.places import place_in, quoted
from jupyter_mindlake.notes.note import Cell, Note


def concerns_in(note: Note) -> Iterator[Concern]:
    yield from credentials_in(note)
    code = [cell for cell in note.cells if cell.type == "code" and _does_something(cell)]
    if errored := [cell for cell in code if cell.state == "errored"]:
        error = next(output.text for output in errored[0].outputs if output.kind == "error")
        more = f" (and {len(errored) - 1} more)" if errored[1:] else ""
        detail = quoted(error.partition("\n")[0]) + more
        yield Concern(place_in(note, errored[0].index), "errored", detail)
    if unrun := [cell for cell in code if cell.state == "never ran"]:
        detail = f"{len(unrun)} of {len(code)} code cells never ran"
        yield Concern(place_in(note, unrun[0].index), "unrun", detail)
    if moved := [cell for cell in code if cell.state == "ran out of order"]:
        detail = f"{len(moved)} of {len(code)} code cells ran out of order"
        yield Concern(place_in(note, moved[0].index), "out of order", detail)


def _does_something(cell: Cell) -> bool:
    return any(line.strip()[:1] not in ("", "#") for line in cell.source.split("\n"))
