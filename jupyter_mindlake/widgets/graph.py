"""Which notebook feeds which."""

import itertools
import posixpath
from collections.abc import Iterable

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.display.listings import quiet
from jupyter_mindlake.display.markup import clipped
from jupyter_mindlake.insights.facts import Access, StaleResult
from jupyter_mindlake.widgets.graph_layout import Edges, Node, arranged, flows
from jupyter_mindlake.widgets.view import WIDTH, View, label, legend, svg

_GAP = 44
_NARROWEST = 150
_WIDEST = 260
_BOX = 36
_ROW = 44
_LETTER_WIDTH = 6.6
_TONES = {
    "notebook": "var(--accent)",
    "data": "var(--soft)",
    "stale": "var(--warn)",
    "missing": "var(--bad)",
}


class LineageGraph(View[Access]):
    """Of `Vault.lineage` and `Vault.stale`. A click on data opens the cell that writes it."""

    def __init__(
        self, rows: Table[Access], stale: Iterable[StaleResult] = (), *, nodes: int = 60
    ) -> None:
        self._stale, self._nodes = {each.result for each in stale}, nodes
        super().__init__(rows, Access)

    def _draw(self) -> str:
        self._uses: dict[Node, list[Access]] = {}
        for access in sorted(self.rows, key=lambda each: each.verb != "writes"):
            for node in (Node(access.place.path, False), Node(access.data, True)):
                self._uses.setdefault(node, []).append(access)
        if not (drawn := flows(self.rows, self._nodes)):
            return quiet("No code here reads or writes data by a name that can be worked out.")
        shown = {node for edges in drawn for edge in edges for node in edge}
        tones = {self._tone(node) for node in shown}
        rest = len(self._uses) - len(shown)
        note = quiet(f"Not drawn: {rest:,} more notebooks, files and tables.") if rest else ""
        keys = legend({name: colour for name, colour in _TONES.items() if name in tones})
        return keys + "".join(map(self._flow, drawn)) + note

    def _flow(self, edges: Edges) -> str:
        columns, routes = arranged(edges)
        width = min(max((WIDTH + _GAP - 2) / len(columns) - _GAP, _NARROWEST), _WIDEST)
        rows = max(map(len, columns))
        corners = {
            node: (1 + across * (width + _GAP), 10 + _ROW * (down + (rows - len(column)) / 2))
            for across, column in enumerate(columns)
            for down, node in enumerate(column)
        }
        parts = [_arrow([corners[node] for node in route], width) for route in routes]
        parts += [
            self._box(node, *corner, width) for node, corner in corners.items() if not node.gap
        ]
        whole = max(len(columns) * (width + _GAP) - _GAP + 2, WIDTH)
        return svg("A flow of data", 14 + _ROW * rows, parts, whole)

    def _box(self, node: Node, x: float, y: float, width: float) -> str:
        uses, letters = self._uses[node], int((width - 20) / _LETTER_WIDTH)
        if node.is_data and uses[0].kind == "table":
            name, _, database = node.name.partition(" (")
            where = f"table {database.removesuffix(')')}"
        else:
            where, name = posixpath.split(node.name.rstrip("/"))
            if len(where) > letters:  # the project says more than the folders inside it
                where = "/".join([where.rpartition("://")[2].partition("/")[0], "…"])
        markup = (
            f'<rect class="mlo-node" style="--tone:{_TONES[self._tone(node)]}" x="{x:.1f}" y="{y}" '
            f'width="{width:.1f}" height="{_BOX}" rx="{_BOX / 2 if node.is_data else 4}"/>'
            + label(x + width / 2, y + (15 if where else 22), clipped(name, letters), "middle")
            + label(x + width / 2, y + 29, clipped(where, letters), "middle", "mlo-quiet")
        )
        return self._shape(uses, uses[0].place, node.name, markup)

    def _tone(self, node: Node) -> str:
        if node.name in self._stale:
            return "stale"
        if not node.is_data:
            return "notebook"
        return "missing" if self._uses[node][0].data_state == "missing" else "data"


def _arrow(corners: list[tuple[float, float]], width: float) -> str:
    ends, bend = [(x, y + _BOX / 2) for x, y in corners], _GAP / 2
    curves = [
        f"{x1 + width:.0f} {y1}C{x1 + width + bend:.0f} {y1} {x2 - bend:.0f} {y2} {x2:.0f} {y2}"
        for (x1, y1), (x2, y2) in itertools.pairwise(ends)
    ]
    return f'<path class="mlo-edge" d="M{"L".join(curves)}m-6 -3.5l6 3.5l-6 3.5"/>'
