"""`mindlake ask`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jupyter_mindlake.cli.changing import approve_in_terminal, describe
from jupyter_mindlake.cli.options import AsJson, ModelName, VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import can_ask, show, show_json, tell
from jupyter_mindlake.core.errors import ConsentError
from jupyter_mindlake.core.events import SAVING_STEP

if TYPE_CHECKING:
    from jupyter_mindlake.core.events import Event


def ask(
    question: list[str],
    scope: Annotated[str, typer.Option(metavar="PATH", help="Only this folder or note.")] = "",
    carry_on: Annotated[bool, typer.Option("--continue", help="Carry on the latest chat.")] = False,
    temporary: Annotated[bool, typer.Option("--temporary", help="Do not save the chat.")] = False,
    autonomy: Literal["read-only", "confirm", "autonomous"] | None = None,
    model: ModelName = None,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question from the vault, with its sources."""

    with open_vault(vault) as opened:
        asking = partial(
            opened.ask,
            " ".join(question),
            scope=scope,
            model=model,
            autonomy=autonomy,
            chat=_chat(carry_on, temporary),
            on_event=partial(_report, as_json),
            approve=approve_in_terminal if can_ask() else None,
        )
        try:
            answer = asking()
        except ConsentError as error:
            if not (can_ask() and typer.confirm(f"{error} Go on?", err=True)):
                raise
            answer = asking(may_leave=True)
    if as_json:
        sources = [place.brief() for place in answer.sources]
        show_json({"text": answer.text, "sources": sources, "changes": answer.changes})
    else:
        show("\n" if answer.citations else "")
        for number, place in answer.citations.items():
            show(f"[{number}] {place}")
    if any(card.has_failed for card in answer.changes):
        raise typer.Exit(1)


def _report(as_json: bool, event: Event) -> None:
    if event.type == "text" and not as_json:
        show(event.text, end="")
    elif event.type == "step" and event.state == "running":
        tell(f"{event.label}…")
    elif event.type == "step" and event.id == SAVING_STEP:
        tell(event.detail)
    elif event.type == "plan" and event.card.outcome != "waiting":
        tell(describe(event.card))
    elif event.type == "plan" and not can_ask():
        tell(f"Waiting for approval in the Mindlake sidebar: {event.card.summary}")


def _chat(carry_on: bool, temporary: bool) -> Literal["latest", "temporary", "new"]:
    if carry_on and temporary:
        raise typer.BadParameter("The latest chat is a saved one, so it cannot be --temporary.")
    return "latest" if carry_on else "temporary" if temporary else "new"
