"""The plots that notebooks have drawn."""

import html

from jupyter_mindlake.client.table import Table
from jupyter_mindlake.display.listings import quiet
from jupyter_mindlake.display.markup import text
from jupyter_mindlake.insights.facts import Plot
from jupyter_mindlake.widgets.view import View


class Gallery(View[Plot]):
    """Of `Vault.plots`."""

    def __init__(self, rows: Table[Plot]) -> None:
        super().__init__(rows, Plot)

    def _draw(self) -> str:
        figures = "".join(map(self._figure, self.rows))
        return f'<div class="mlo-gallery">{figures}</div>' if figures else quiet("No plots.")

    def _figure(self, plot: Plot) -> str:
        source = html.escape(f"data:{plot.media_type};base64,{plot.base64}")
        name = plot.place.path.rpartition("/")[2]
        return (
            f'<figure tabindex="0" title="{text(plot.place)}"{self._mark([plot], plot.place)}>'
            f'<img alt="{text(plot.caption)}" src="{source}"><figcaption>'
            f'<div>{text(plot.caption)}</div><div class="mlo-quiet">{text(name)}</div>'
            "</figcaption></figure>"
        )
