"""A search box whose hits follow what is typed."""

from typing import Any, get_args

import ipywidgets

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.display.listings import hits_html, quiet
from jupyter_mindlake.display.markup import Bundle
from jupyter_mindlake.index.results import Hit
from jupyter_mindlake.notes.note import Kind
from jupyter_mindlake.vault import Vault
from jupyter_mindlake.widgets.view import View, with_static_form


class _Hits(View[Hit]):
    remark = ""

    def _draw(self) -> str:
        self._marks = [[hit] for hit in self.rows]
        return quiet(self.remark) if self.remark else hits_html(self.rows, self.rows.links)


class SearchExplorer(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, vault: Vault, query: str = "", *, scope: str = "", limit: int = 10) -> None:
        self._vault, self._scope, self._limit = vault, scope, limit
        self.box = ipywidgets.Text(query, placeholder="Search cells, outputs and notes")
        self.box.layout.flex = "1"
        kinds = [("everything", ""), *((kind, kind) for kind in get_args(Kind))]
        self.kind = ipywidgets.Dropdown(options=kinds, description="in", layout={"width": "200px"})
        self.results = _Hits(Table([], Hit, vault.linker), Hit)
        super().__init__([ipywidgets.HBox([self.box, self.kind]), self.results])
        for control in (self.box, self.kind):
            control.observe(lambda _: self._search(), "value")
        self._search()

    @property
    def hits(self) -> Table[Hit]:
        return self.results.rows

    @property
    def selection(self) -> Table[Hit]:
        """The hits that were clicked."""
        return self.results.selection

    def _search(self) -> None:
        hits, query = self.hits.with_rows([]), self.box.value.strip()
        self.results.remark = "" if query else "Type to search."
        try:
            if query:
                filters: Any = {"folder": self._scope, "kind": self.kind.value}
                hits = self._vault.search(query, self._limit, **filters)
        except MindlakeError as error:
            self.results.remark = str(error)
        self.results.redraw(hits)

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return with_static_form(self, quiet(f"Search: {self.box.value}") + self.results.markup)
