"""Notes as points on a plane."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple, Self
from unicodedata import east_asian_width

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.listings import quiet
from jupyter_mindlake.display.markup import clipped, counted, text
from jupyter_mindlake.insights.facts import Point
from jupyter_mindlake.vault import Vault
from jupyter_mindlake.widgets.view import PALETTE, WIDTH, View, label, svg

_HEIGHT = 580
_MARGIN = 24
_FEW_ENOUGH_TO_NAME = 60
_LETTER_WIDTH = 7.5
_LINE_HEIGHT = 15
_ABOVE = 11
_BELOW = 19


class _Spot(NamedTuple):
    """The room that a name takes."""

    x: float
    y: float
    half_width: float

    def overlaps(self, other: Self) -> bool:
        is_beside = abs(self.x - other.x) > self.half_width + other.half_width
        return not is_beside and abs(self.y - other.y) <= _LINE_HEIGHT


class NoteMap(View[Point]):
    """Notes that are alike lie together. Drag over some to select them."""

    def __init__(self, vault: Vault, scope: str = "") -> None:
        self._atlas = vault.atlas(scope)
        super().__init__(Table(self._atlas.points, Point, vault.linker), Point)

    def _draw(self) -> str:
        if not self.rows:
            return quiet("No notes.")
        topics: dict[str, list[Point]] = {}
        for point in self.rows:
            topics.setdefault(point.topic, []).append(point)
        radius = max(min(90 / len(self.rows) ** 0.45, 7), 3)
        dots = [
            self._dot(point, radius, PALETTE[number % len(PALETTE)])
            for number, points in enumerate(topics.values())
            for point in points
        ]
        drawing = svg("A map of notes", _HEIGHT, [*dots, *self._names(topics)])
        return drawing + quiet(self._caption())

    def _dot(self, point: Point, radius: float, colour: str) -> str:
        x, y = _position(point)
        mark = self._mark([point], Place(point.path))
        return (
            f'<g{mark}><title>{text(point.title)}\n{text(point.path)}</title><circle cx="{x:.1f}" '
            f'cy="{y:.1f}" r="{radius:.1f}" fill="{colour}" fill-opacity=".7"/></g>'
        )

    def _names(self, topics: dict[str, list[Point]]) -> Iterator[str]:
        """Of each note if they are few, or else of each topic, wherever there is room."""
        if len(self.rows) <= _FEW_ENOUGH_TO_NAME:
            wanted = [(clipped(p.title, 28), _position(p), "mlo-name") for p in self.rows]
        else:
            wanted = [(topic, _middle(points), "mlo-topic") for topic, points in topics.items()]
        taken: list[_Spot] = []
        for name, (x, y), look in wanted:
            half = _LETTER_WIDTH * sum(2 if east_asian_width(c) == "W" else 1 for c in name) / 2
            x = min(max(x, half), WIDTH - half)
            for spot in (_Spot(x, y - _ABOVE, half), _Spot(x, y + _BELOW, half)):
                if not any(map(spot.overlaps, taken)):
                    taken.append(spot)
                    yield label(spot.x, spot.y, name, "middle", look)
                    break

    def _caption(self) -> str:
        basis = "meaning" if self._atlas.by_meaning else "the words that they share"
        rest = f" {self._atlas.left_out:,} more are left out." if self._atlas.left_out else ""
        return f"{counted(len(self.rows), 'note')}, placed by {basis}.{rest}"


def _position(point: Point) -> tuple[float, float]:
    return _MARGIN + point.x * (WIDTH - 2 * _MARGIN), _MARGIN + point.y * (_HEIGHT - 2 * _MARGIN)


def _middle(points: list[Point]) -> tuple[float, float]:
    across, down = zip(*map(_position, points), strict=True)
    return statistics.median(across), statistics.median(down)
