"""When each folder was worked on."""

import datetime
import math
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.listings import quiet
from jupyter_mindlake.display.markup import clipped, counted
from jupyter_mindlake.insights.facts import Activity
from jupyter_mindlake.widgets.layout import folder_under
from jupyter_mindlake.widgets.view import WIDTH, View, label, svg

_MOST_COLUMNS = 64
_LEAST_COLUMNS = 7
_MOST_LANES = 16
_LEFT = 170
_TOP = 22
_LANE = 22
_TICK_SPACING = 90
_NAMED_IN_A_TIP = 6
_ROOM_FOR_A_COUNT = 30


class _Unit(NamedTuple):
    name: str
    number: Callable[[datetime.date], int]
    title: Callable[[int], str]


_DAY = datetime.date.fromordinal
_UNITS = (
    _Unit("day", datetime.date.toordinal, lambda n: str(_DAY(max(n, 1)))),
    _Unit("week", lambda d: (d.toordinal() - 1) // 7, lambda n: str(_DAY(7 * n + 1))),
    _Unit("month", lambda d: d.year * 12 + d.month - 1, lambda n: f"{n // 12}-{n % 12 + 1:02}"),
    _Unit("quarter", lambda d: d.year * 4 + (d.month - 1) // 3, lambda n: f"{n // 4} Q{n % 4 + 1}"),
    _Unit("year", lambda d: d.year, str),
)


class Timeline(View[Activity]):
    """Of `Vault.timeline`. A square opens the newest of its notes, and selects them all."""

    def __init__(self, rows: Table[Activity]) -> None:
        super().__init__(rows, Activity)

    def _draw(self) -> str:
        if not self.rows:
            return quiet("No activity.")
        days = sorted({datetime.date.fromisoformat(each.day) for each in self.rows})
        fits = (u for u in _UNITS if u.number(days[-1]) - u.number(days[0]) < _MOST_COLUMNS)
        unit = next(fits, _UNITS[-1])
        numbers = {str(day): unit.number(day) for day in days}
        last = numbers[str(days[-1])]
        columns = range(min(numbers[str(days[0])], last - _LEAST_COLUMNS + 1), last + 1)
        lanes = self._lanes()
        squares: dict[tuple[int, int], list[Activity]] = {}
        for row, activities in enumerate(lanes.values()):
            for activity in sorted(activities, key=lambda each: each.day, reverse=True):
                squares.setdefault((row, numbers[activity.day]), []).append(activity)
        parts = [*_axes(list(lanes), columns, unit), *self._squares(squares, columns, unit)]
        caption = f"Each column is a {unit.name}. The stronger the colour, the more notes."
        return svg("A timeline", _TOP + _LANE * len(lanes), parts) + quiet(caption)

    def _lanes(self) -> dict[str, list[Activity]]:
        shared = posixpath.commonpath([posixpath.dirname(each.path) for each in self.rows])
        folders = [folder_under(shared, each.path) for each in self.rows]
        lanes: dict[str, list[Activity]] = {
            f: [] for f, _ in Counter(folders).most_common(_MOST_LANES)
        }
        for folder, activity in zip(folders, self.rows, strict=True):
            lanes.setdefault(folder if folder in lanes else "(others)", []).append(activity)
        return lanes

    def _squares(
        self, squares: dict[tuple[int, int], list[Activity]], columns: range, unit: _Unit
    ) -> Iterator[str]:
        width = (WIDTH - _LEFT) / len(columns)
        paths = {key: list(dict.fromkeys(a.path for a in each)) for key, each in squares.items()}
        most = max(map(len, paths.values()))
        for (row, number), activities in squares.items():
            named = paths[row, number]
            strength = 0.35 + 0.55 * math.log(len(named)) / math.log(max(most, 2))
            x, y = _LEFT + columns.index(number) * width, _TOP + row * _LANE
            square = (
                f'<rect x="{x + 1:.1f}" y="{y + 2}" width="{max(width - 2, 1):.1f}" rx="3" '
                f'height="{_LANE - 4}" fill="var(--accent)" fill-opacity="{strength:.2f}"/>'
            )
            if width > _ROOM_FOR_A_COUNT:
                square += label(x + width / 2, y + 15, f"{len(named):,}", "middle")
            heading = f"{unit.title(number)}: {counted(len(named), 'note')}"
            tip = "\n".join([heading, *named[:_NAMED_IN_A_TIP]])
            yield self._shape(activities, Place(named[0]), tip, square)


def _axes(lanes: list[str], columns: range, unit: _Unit) -> Iterator[str]:
    width = (WIDTH - _LEFT) / len(columns)
    for row, name in enumerate(lanes):
        y = _TOP + row * _LANE
        yield label(_LEFT - 10, y + 15, clipped(name, 24), "end")
        yield f'<path class="mlo-rule" d="M{_LEFT} {y}H{WIDTH}"/>'
    # Counted back from the end, so that the latest column is named.
    for column in range(len(columns) - 1, -1, -math.ceil(_TICK_SPACING / width)):
        x = _LEFT + (column + 1) * width
        yield f'<path class="mlo-rule" d="M{x:.1f} 4V{_TOP + _LANE * len(lanes)}"/>'
        yield label(x - 4, 14, unit.title(columns[column]), "end", "mlo-quiet")
