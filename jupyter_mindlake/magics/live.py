"""Outputs that change while a request runs."""

import time
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle

from jupyter_mindlake.core.events import Event
from jupyter_mindlake.display.listings import quiet
from jupyter_mindlake.display.markup import Shown, bundle
from jupyter_mindlake.vault import Vault

WAITING = "Waiting for your approval in the Mindlake sidebar"

_REFRESH_SECONDS = 0.1


class LiveOutput:
    """One output, redrawn in place. A terminal cannot do that, so it gets only the last."""

    def __init__(self) -> None:
        self._handle: Any = DisplayHandle()
        self._can_redraw = hasattr(get_ipython(), "kernel")
        self._shown_at: float | None = None

    @property
    def is_due(self) -> bool:
        return self._shown_at is None or time.monotonic() - self._shown_at > _REFRESH_SECONDS

    def progress(self, status: str, markup: str = "") -> None:
        if self._can_redraw:
            self.show(Shown(markup + quiet(status), status))

    def show(self, output: Shown) -> None:
        draw = self._handle.display if self._shown_at is None else self._handle.update
        forms, metadata = bundle(output.markup, output.plain)
        draw(forms, metadata=metadata, raw=True)
        self._shown_at = time.monotonic()


class LiveAnswer(LiveOutput):
    def __init__(self, vault: Vault) -> None:
        super().__init__()
        self._vault = vault
        self._text = ""

    def on_event(self, event: Event) -> None:
        status = ""
        if event.type == "text":
            self._text += event.text
        elif event.type == "step" and event.state == "running":
            status = f"{event.label}…"
        elif event.type == "plan" and event.card.outcome == "waiting":
            status = f"{WAITING}: {event.card.summary}"
        if self._can_redraw and (status or (event.type == "text" and self.is_due)):
            self.progress(status, self._text and self._vault.call("as_html", text=self._text))
