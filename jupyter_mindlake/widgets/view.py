"""What the widgets share. One drawing serves both the live widget and its static form."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.kernel import is_attended
from jupyter_mindlake.display.markup import Bundle, bundle, framed, text

T = TypeVar("T")

WIDTH = 960
PALETTE = (
    *("#3584d6", "#e08a2e", "#3aa76d", "#d95565", "#9570d0", "#27a9b5"),
    *("#c9a81e", "#d66fb2", "#a0785a", "#7fae3a", "#6673e0", "#8a939e"),
)
"""Each can be told from the others on a light and on a dark ground."""


class View(anywidget.AnyWidget, Generic[T]):
    _esm = Path(__file__).with_name("view.js").read_text("utf-8")

    html = traitlets.Unicode().tag(sync=True)
    selected = traitlets.List(traitlets.Int()).tag(sync=True)
    """The numbers of the chosen marks. Observe it to hear of a new `selection`."""

    def __init__(self, rows: Table[T], kind: type[T]) -> None:
        if not (isinstance(rows, Table) and rows.kind is kind):
            raise RequestError(
                f"{type(self).__name__} takes a vault's table of {kind.__name__} rows. "
                "To choose among them, use the table's where()."
            )
        super().__init__()
        self.redraw(rows)

    @property
    def selection(self) -> Table[T]:
        """The rows behind what was clicked or dragged over."""
        chosen = {id(row): row for number in self.selected for row in self._marks[number]}
        return self.rows.with_rows(chosen.values())

    def _draw(self) -> str:
        raise NotImplementedError

    def redraw(self, rows: Table[T]) -> None:
        with self.hold_sync():
            self.rows, self.selected = rows, []
            self._marks: list[Sequence[T]] = []
            self.markup = self._draw()
            self.html = framed(self.markup)

    def _mark(self, rows: Sequence[T], place: Place) -> str:
        """The attributes of an element that stands for these rows, and opens this place."""
        self._marks.append(rows)
        return f' data-mark="{len(self._marks) - 1}"{self.rows.links.opening(place)}'

    def _shape(self, rows: Sequence[T], place: Place, tip: str, markup: str) -> str:
        mark = self._mark(rows, place)
        return f'<g tabindex="0" role="link"{mark}><title>{text(tip)}</title>{markup}</g>'

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return with_static_form(self, self.markup)


def with_static_form(widget: Any, markup: str) -> Bundle:
    """Unattended, there is only that: an exported live widget would load scripts from the web."""
    forms, metadata = bundle(markup, f"<{type(widget).__name__}>")
    if is_attended(get_ipython()):
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        forms["application/vnd.jupyter.widget-view+json"] = view
    return forms, metadata


def svg(label: str, height: float, parts: Sequence[str], width: float = WIDTH) -> str:
    """It shrinks to fit until its text would be too small to read, and then scrolls."""
    size = f"width:100%;max-width:{width:.0f}px;min-width:{0.55 * width:.0f}px"
    return (
        f'<div class="mlo-chart"><svg role="group" aria-label="{text(label)}" style="{size}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}">{"".join(parts)}</svg></div>'
    )


def label(x: float, y: float, words: str, anchor: str = "start", look: str = "") -> str:
    where = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {where} class="{look}">{text(words)}</text>'


def legend(colours: Mapping[str, str]) -> str:
    keys = (
        f'<span><i style="background:{c}"></i>{text(name)}</span>' for name, c in colours.items()
    )
    return f'<div class="mlo-legend">{"".join(keys)}</div>'
