"""`mindlake log` and `undo`, and approving a change in the terminal."""

import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from jupyter_mindlake.cli.options import AsJson, VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import show, show_json, tell

if TYPE_CHECKING:
    from jupyter_mindlake.changes.plan import Decision
    from jupyter_mindlake.core.events import Card


def log(
    limit: Annotated[int, typer.Option("-n", "--limit", min=1)] = 50,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """List changes and refused attempts, newest first."""
    with open_vault(vault) as opened:
        entries = opened.log(limit)
    if as_json:
        show_json(entries)
        return
    for entry in entries:
        when = f"{datetime.datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M}"
        outcome = "undone" if entry.undone else entry.outcome
        heading = f"{entry.id:>4}  {when}  {entry.author}"
        show(f"{heading}: {entry.summary}: {outcome}. {entry.reason}".rstrip())
        if entry.outcome in ("partly applied", "interrupted"):
            for step in entry.steps:
                show(f"        {step.action} {step.path}: {'done' if step.done else 'not done'}")


def undo(
    entry: Annotated[int | None, typer.Argument(help="A number from `mindlake log`.")] = None,
    turn: Annotated[bool, typer.Option("--turn", help="Undo all changes of its turn.")] = False,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Undo even if newer outputs or links would be lost.")
    ] = False,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Undo the last change."""
    with open_vault(vault) as opened:
        cards = opened.undo(entry, turn=turn, anyway=anyway)
    if as_json:
        show_json(cards)
    else:
        show("\n".join(map(describe, cards)))


def describe(card: Card) -> str:
    return f"{card.summary}: {card.outcome}. {card.reason}".rstrip()


def approve_in_terminal(card: Card) -> Decision:
    from jupyter_mindlake.changes.plan import Decision

    tell(f"\n{card.summary}")
    ticked = []
    for line in (each for each in card.lines if each.ticked):
        target = f" → {line.destination}" if line.destination else ""
        shown = [f"{line.action} {line.path}{target}", line.diff, *line.warnings]
        tell("\n".join(filter(None, shown)))
        if typer.confirm("Apply anyway?" if line.warnings else "Approve?", err=True):
            ticked.append(line.path)
    return Decision(approved=bool(ticked) or len(card.lines) > 1, ticked=ticked, anyway=True)
