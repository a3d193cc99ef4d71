"""The small parts that reports are laid out with."""

import datetime
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from IPython.display import display

from jupyter_mindlake.display.listings import number_text, quiet, table_html
from jupyter_mindlake.display.markup import Shown, clipped, counted, text
from jupyter_mindlake.vault import Vault

__all__ = ["Layout", "counted", "folder_under", "grouped"]

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Layout:
    """Its methods return what a notebook displays. All text stays text."""

    def __init__(self, vault: Vault, scope: str = "") -> None:
        self._links = vault.linker
        self._scope = scope

    def section(self, title: str, *parts: object, when: object = True) -> None:
        """Display these under a heading, unless there is nothing to say."""
        if when:
            display(self.heading(title), *parts)

    def folder(self, path: str) -> str:
        """The folder directly under the scope that holds a path."""
        return folder_under(self._scope, path)

    def byline(self, *details: str, dated: bool = True) -> Shown:
        """The vault's name, the scope, any details, and today's date."""
        parts = [
            self._links.root.name,
            self._scope,
            *details,
        ]
        if dated:
            parts.append(str(datetime.date.today()))
        return self.note(" · ".join(filter(None, parts)))

    def heading(self, words: str) -> Shown:
        return Shown(f"<h2>{text(words)}</h2>", words)

    def lead(self, words: str) -> Shown:
        """A sentence that gives the finding."""
        return Shown(f'<p class="mlo-lead">{text(words)}</p>', words)

    def note(self, words: str) -> Shown:
        return Shown(quiet(words), words)

    def figures(self, figures: Mapping[str, float]) -> Shown:
        """A name such as `plot(s)` agrees with its number."""
        pairs = [
            (number_text(count), name.replace("(s)", "" if count == 1 else "s"))
            for name, count in figures.items()
        ]
        tiles = "".join(f"<div><strong>{n}</strong> {text(name)}</div>" for n, name in pairs)
        return Shown(f'<div class="mlo-figures">{tiles}</div>', ", ".join(map(" ".join, pairs)))

    def bars(self, charts: Mapping[str, Mapping[str, int]], limit: int = 10) -> Shown:
        """Side by side, a chart of the largest counts under each title."""
        drawn = "".join(
            f"<div><h4>{text(title)}</h4>{_bars(counts, limit)}</div>"
            for title, counts in charts.items()
            if counts
        )
        return Shown(f'<div class="mlo-columns">{drawn}</div>', ", ".join(charts))

    def table(
        self, rows: Iterable[Mapping[str, object]], limit: int = 10, empty: str = "None."
    ) -> Shown:
        """A `Place` becomes a link. Rows past `limit` are folded away."""
        listed = list(rows)
        markup = table_html(listed, self._links, limit) if listed else quiet(empty)
        lines = ("  ".join(map(str, row.values())) for row in listed[:limit])
        return Shown(markup, "\n".join(lines) or empty)


def grouped(rows: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The largest group comes first."""
    groups: dict[K, list[T]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def folder_under(scope: str, path: str) -> str:
    inner, slash, _ = path.removeprefix(f"{scope.strip('/')}/").partition("/")
    return inner if slash else "(top level)"


def _bars(counts: Mapping[str, int], limit: int) -> str:
    largest = sorted(counts.items(), key=lambda item: -item[1])[:limit]
    rows = "".join(
        f'<span title="{text(name)}">{text(clipped(name, 34))}</span>'
        f'<span><i style="width:{80 * count / (largest[0][1] or 1):.1f}%"></i> {count:,}</span>'
        for name, count in largest
    )
    return f'<div class="mlo-bars">{rows}</div>'
