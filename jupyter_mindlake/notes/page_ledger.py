"""What is known about the sources of the wiki's pages, and must not be up to the vault's text."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.storage import read_record, write_record
from jupyter_mindlake.notes.imprints import Imprint
from jupyter_mindlake.notes.walk import Stamp, stamp_at

_FORMAT = 1


@dataclass
class Standing:
    """Of one page."""

    cleared: dict[str, list[str]] = field(default_factory=dict)
    """For a source, the locks from behind which the page is known to hold nothing."""
    moved: dict[str, list[str]] = field(default_factory=dict)
    """For a link whose file was renamed, the files that it stands for now."""
    imprints: dict[str, Imprint] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.imprints = {source: Imprint(*stored) for source, stored in self.imprints.items()}

    def actual(self, links: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path for link in links for path in self.moved.get(link, [link]))


class PageLedger:
    def __init__(self, state: Path) -> None:
        self._file = state / "pages.json"
        self._last_read: tuple[Stamp | None, Mapping[str, Standing]] = None, {}

    def read(self) -> Mapping[str, Standing]:
        if (stamp := stamp_at(self._file)) != self._last_read[0]:
            self._last_read = stamp, self._load()
        return self._last_read[1]

    @contextlib.contextmanager
    def changing(self) -> Iterator[dict[str, Standing]]:
        with FileLock(make_private(self._file.parent) / "pages.lock"):
            pages = self._load()
            yield pages
            kept = {page: each for page, each in pages.items() if each != Standing()}
            if kept != self._load():
                write_record(self._file, _FORMAT, {"pages": {p: vars(s) for p, s in kept.items()}})
                self._last_read = None, {}

    def _load(self) -> dict[str, Standing]:
        pages = read_record(self._file, _FORMAT).get("pages", {})
        return {page: Standing(**standing) for page, standing in pages.items()}
