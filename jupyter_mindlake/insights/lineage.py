"""How data flows between notebooks, and which results have fallen behind their inputs."""

import dataclasses
from collections import deque
from collections.abc import Iterator

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.insights.facts import Access, DataState, StaleResult
from jupyter_mindlake.insights.history import minute_of
from jupyter_mindlake.insights.places import with_folders
from jupyter_mindlake.insights.summary import Summary
from jupyter_mindlake.insights.survey import Survey
from jupyter_mindlake.notes.boundary import is_within

_SAME_MOMENT_SECONDS = 2
_ONE_CHECKOUT_SECONDS = 60


def lineage(survey: Survey) -> list[Access]:
    accesses = [access for note in survey.notes.values() for access in note.trace.accesses]
    written = {access.data for access in accesses if access.verb == "writes"}
    files = {access.data for access in accesses if access.kind == "file"}
    perhaps_made = {path for note in survey.notes.values() for path in note.trace.perhaps_made}
    states = {path: _state(survey, path, written, perhaps_made) for path in files}
    return [dataclasses.replace(a, data_state=states.get(a.data, "unknown")) for a in accesses]


def touching(accesses: list[Access], path: str) -> list[Access]:
    """Every use of the data that lies under `path`, or that a notebook under it uses."""
    wanted = {
        access.data
        for access in accesses
        if is_within(access.place.path, path)
        or is_within(access.data, path)
        or access.data.endswith(f"/{path}")
        or (access.kind == "table" and access.data.partition(" (in ")[0] == path.lower())
    }
    return [access for access in accesses if access.data in wanted]


def stale_results(survey: Survey) -> list[StaleResult]:
    feeds: dict[str, list[tuple[Access, str]]] = {}
    for note in survey.notes.values():
        for reading, result in _dependencies(survey, note):
            feeds.setdefault(reading.data, []).append((reading, result))
    stale: dict[str, StaleResult] = {}
    waiting = deque(
        (reading, result, False)
        for pairs in feeds.values()
        for reading, result in pairs
        if _is_older(survey, result, reading.data)
    )
    while waiting:
        reading, result, indirect = waiting.popleft()
        if result not in stale:
            made, changed = (minute_of(survey.changed(path)) for path in (result, reading.data))
            stale[result] = StaleResult(
                reading.place, result, made, reading.data, changed, indirect
            )
            waiting += [(*pair, True) for pair in feeds.get(result, ())]
    return list(stale.values())


def _dependencies(survey: Survey, note: Summary) -> Iterator[tuple[Access, str]]:
    """Each input with each result that may depend on it: those that come later in the code."""
    present = (access for access in note.trace.accesses if access.data in survey.entries)
    files = [access for access in present if access.data not in survey.locked]
    own = {access.data for access in files if access.verb == "writes"}
    inputs: list[Access] = []
    for access in files:
        if access.verb == "writes":
            yield from ((reading, access.data) for reading in inputs)
        elif access.data not in own:
            inputs.append(access)
            if note.has_outputs and access.place.state != "never ran":
                yield access, note.facts.path


def _is_older(survey: Survey, result: str, source: str) -> bool:
    # A result that came out the same when it was made again has no new commit to show for it.
    lead = survey.entries[result].modified - survey.entries[source].modified
    behind = survey.changed(source) - survey.changed(result)
    return behind > _SAME_MOMENT_SECONDS and lead < _ONE_CHECKOUT_SECONDS


def _state(survey: Survey, path: str, written: set[str], perhaps_made: set[str]) -> DataState:
    if path in survey.locked or path.startswith("~") or not set(path).isdisjoint("*?[:"):
        return "unknown"
    try:
        if survey.reader.boundary.locate(path).exists():
            return "present"
    except NoteError, OSError:  # it is outside the vault, hidden or locked
        return "unknown"
    if path in written:
        return "not written yet"
    is_made = any(each in written or each in perhaps_made for each in with_folders(path))
    return "unknown" if is_made else "missing"
