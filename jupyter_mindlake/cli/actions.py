"""`mindlake run`."""

from typing import TYPE_CHECKING, Annotated

import typer

from jupyter_mindlake.cli.changing import describe
from jupyter_mindlake.cli.options import AsJson, ModelName, VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import can_ask, show, show_json, tell

if TYPE_CHECKING:
    from jupyter_mindlake.changes.proposal import Proposal
    from jupyter_mindlake.core.events import Card
    from jupyter_mindlake.jobs.results import ActionEvent, ActionResult

_ACTIONS = (
    "For files: summarize, explain, classify, suggest-name, suggest-comment, translate, proofread, "
    "detect-tasks, make-table, clean-up, retag-and-link, transcribe. For a folder: organize, "
    "find-by-meaning, find-duplicates. Or one of your own."
)


def run(
    action: Annotated[str, typer.Argument(help=_ACTIONS)],
    paths: list[str],
    yes: Annotated[
        bool, typer.Option("--yes", help="Apply it, unless content would be lost.")
    ] = False,
    to: Annotated[
        str, typer.Option(metavar="LANGUAGE", help="For translate. English by default.")
    ] = "",
    query: Annotated[str, typer.Option(help="For find-by-meaning.")] = "",
    model: ModelName = None,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Run an action on files. It proposes changes, and applies them once you confirm."""

    def on_event(event: ActionEvent) -> None:
        if event.type == "progress":
            if can_ask():
                tell(f"[{event.done + 1}/{event.total}] {event.path} {event.detail}")
        elif event.problem:
            tell(f"{event.path}: {event.problem}")
        elif not as_json:
            show(_described(event))

    with open_vault(vault) as opened:
        results = opened.run(action, *paths, argument=to or query, model=model, on_event=on_event)
        proposals = [proposal for result in results for proposal in result.proposals]
        ticked = proposals if yes else _ticked(proposals)
        cards = opened.apply(ticked, action=action, argument=to) if ticked else []
    if as_json:
        show_json([_with_outcome(result, cards) for result in results])
    for card in cards:
        say = show if card.is_applied and not as_json else tell
        say(describe(card))
    if proposals and not (yes or can_ask()):
        tell("Nothing was changed. Add --yes to apply this.")
    if any(r.problem for r in results) or not all(card.is_applied for card in cards):
        raise typer.Exit(1)


def _described(result: ActionResult) -> str:
    lines = [f"── {result.path or '.'}", result.text]
    lines += [_row(proposal) for proposal in result.proposals]
    lines += [f"{hit.path}: {hit.snippet}" for hit in result.hits]
    for group in result.duplicates:
        lines += [group.original, *(f"  {copy.path}: {copy.difference}" for copy in group.copies)]
    return "\n".join(filter(None, lines))


def _row(proposal: Proposal) -> str:
    heading = f"* {proposal.label}" + (f" ({proposal.detail})" if proposal.detail else "")
    return f"{heading}\n{proposal.diff}".rstrip()


def _ticked(proposals: list[Proposal]) -> list[Proposal]:
    if not (proposals and can_ask()):
        return []
    answer = typer.prompt("Apply all, none, or choose each? [a/n/e]", "n", err=True).lower()[:1]
    if answer != "e":
        return proposals if answer in ("a", "y") else []
    chosen = []
    for proposal in proposals:
        tell(f"{proposal.path}\n{_row(proposal)}")
        if typer.confirm("Apply?", err=True):
            chosen.append(proposal)
    return chosen


def _with_outcome(result: ActionResult, cards: list[Card]) -> dict[str, object]:
    files = {path for each in result.proposals for path in (each.path, each.destination)}
    changes = [
        card for card in cards if not card.lines or any(line.path in files for line in card.lines)
    ]
    fields = {name: value for name, value in vars(result).items() if name not in ("chat", "type")}
    return fields | {"changes": changes}
