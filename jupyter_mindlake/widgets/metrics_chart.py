"""Each metric, compared across notebooks."""

import math
from collections.abc import Callable, Iterator

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.display.listings import number_text, quiet
from jupyter_mindlake.display.markup import clipped, counted, short_path, text
from jupyter_mindlake.insights.facts import Metric
from jupyter_mindlake.insights.metric_names import lower_is_better
from jupyter_mindlake.insights.standings import standings
from jupyter_mindlake.widgets.view import PALETTE, WIDTH, View, label, legend, svg

_COLOURS: dict[str, str] = {
    "test": PALETTE[2],
    "validation": PALETTE[0],
    "": PALETTE[11],
    "train": PALETTE[1],
}
_LEFT = 380
_RIGHT = WIDTH - 150
_TOP = 22
_ROW = 22
_TICKS = 5
_RATIO_FOR_A_LOG_SCALE = 100
_LARGEST = 1e100


class MetricsChart(View[Metric]):
    """Of `Vault.metrics`: a panel for each metric, a row for each notebook, and a dot a reading."""

    def __init__(self, rows: Table[Metric], *, panels: int = 6, notebooks: int = 12) -> None:
        self._panels, self._notebooks = panels, notebooks
        super().__init__(rows, Metric)

    def _draw(self) -> str:
        if not self.rows:
            return quiet("No metrics.")
        ranked = standings(self.rows)
        used = {metric.split for metric in self.rows}
        colours = {str(split) or "not stated": c for split, c in _COLOURS.items() if split in used}
        panels = [
            self._panel(name, leaders) for name, leaders in list(ranked.items())[: self._panels]
        ]
        rest = ", ".join(list(ranked)[self._panels :])
        note = quiet(f"Not drawn: {rest}.") if rest else ""
        return legend(colours) + "".join(panels) + note

    def _panel(self, name: str, leaders: list[Metric]) -> str:
        shown = leaders[: self._notebooks]
        row_of = {leader.place.path: row for row, leader in enumerate(shown)}
        readings = [m for m in self.rows if m.name == name and m.place.path in row_of]
        across, ticks = _scale([_drawable(metric.value) for metric in readings])
        height = _TOP + _ROW * len(shown)
        parts = [*_grid(shown, across, ticks, height)]
        for metric in sorted(readings, key=lambda each: each in shown):
            x = across(_drawable(metric.value))
            y = _TOP + _ROW * (row_of[metric.place.path] + 0.5)
            size = 'r="6"' if metric in shown else 'r="4" fill-opacity=".45"'
            dot = f'<circle cx="{x:.1f}" cy="{y}" {size} fill="{_COLOURS[metric.split]}"/>'
            parts.append(
                self._shape([metric], metric.place, f"{metric.printed}\n{metric.place}", dot)
            )
        among = f"the first {len(shown)} of " if len(shown) < len(leaders) else ""
        better = "lower" if lower_is_better(name) else "higher"
        about = f"{among}{counted(len(leaders), 'notebook')}; {better} is better"
        heading = f'<h4>{text(name)} <span class="mlo-quiet">· {about}</span></h4>'
        return heading + svg(name, height, parts)


def _grid(
    leaders: list[Metric], across: Callable[[float], float], ticks: list[float], height: float
) -> Iterator[str]:
    for tick in ticks:
        yield f'<path class="mlo-rule" d="M{across(tick):.1f} {_TOP - 4}V{height}"/>'
        yield label(across(tick), 12, number_text(tick), "middle", "mlo-quiet")
    for row, leader in enumerate(leaders):
        y = _TOP + _ROW * (row + 0.5)
        path = clipped(short_path(leader.place.path).removesuffix(".ipynb"), 52, keep_end=True)
        yield label(_LEFT - 16, y + 4, path, "end")
        yield f'<path class="mlo-rule" stroke-dasharray="2 3" d="M{_LEFT} {y}H{_RIGHT}"/>'
        yield label(_RIGHT + 16, y + 4, number_text(leader.value))
        yield label(WIDTH, y + 4, leader.split, "end", "mlo-quiet")


def _scale(values: list[float]) -> tuple[Callable[[float], float], list[float]]:
    """Where a value is drawn, and the round values to mark. Logarithmic over a wide range."""
    least = min((value for value in values if value > 0), default=1)
    is_log = min(values) >= 0 and max(values) / least > _RATIO_FOR_A_LOG_SCALE
    low, high = map(math.log10, (least, max(values))) if is_log else (min(values), max(values))
    step = _round_step(((high - low) or abs(high) or 1) / _TICKS)
    if is_log:
        step = max(step, 1)  # only whole powers of ten are marked
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)

    def across(value: float) -> float:
        if is_log:
            value = math.log10(value) if value > 0 else first * step
        return _LEFT + (_RIGHT - _LEFT) * (value / step - first) / (last - first)

    marks = (float(n * step) for n in range(first, last + 1))
    return across, [10**mark if is_log else mark for mark in marks]


def _round_step(at_least: float) -> float:
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(power * times for times in (1, 2, 5, 10, 20) if power * times >= at_least)


def _drawable(value: float) -> float:
    """The loss of a run that diverged can be too large to calculate with."""
    return 0 if abs(value) < 1 / _LARGEST else max(min(value, _LARGEST), -_LARGEST)
