"""Telling the model how a plan ended."""

from jupyter_mindlake.connections.model import Result
from jupyter_mindlake.core.events import Card


def report(card: Card) -> Result:
    if not any(line.done for line in card.lines):
        if card.outcome == "partly applied":
            text = f"{card.summary}: only partly done, which undo can take back. {card.reason}"
            return Result(text, failed=True)
        by_user = card.outcome in ("declined", "cancelled")
        who = (
            f"The user {card.outcome} it; do not try it again"
            if by_user
            else card.outcome.capitalize()
        )
        return Result(f"Nothing was changed. {who}. {card.reason}".strip(), failed=True)
    skipped = [line.path for line in card.lines if not line.done]
    notes = [card.reason] if card.reason else []
    if not all(line.ticked for line in card.lines):
        notes.append("The user unticked those.")
    if card.outcome == "applied_unsaved":
        notes.append("It is in the editor but not saved yet, as the user has unsaved work there.")
    done = ", ".join(line.path for line in card.lines if line.done and line.path not in skipped)
    result = (
        f"{card.summary}: done for {done}, but not for {', '.join(skipped)}."
        if skipped
        else f"Done: {card.summary}."
    )
    return Result(" ".join([result, *notes]), failed=card.has_failed)
