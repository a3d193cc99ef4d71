"""Checking a plan, and putting it into the lines of its card."""

import contextlib
import dataclasses
from collections.abc import Collection

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.diff import format_diff
from jupyter_mindlake.changes.embeds import new_embeds
from jupyter_mindlake.changes.guard import check_steps, require_locks_kept
from jupyter_mindlake.changes.loss import losses
from jupyter_mindlake.changes.plan import Author, Plan, Step
from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.core.events import Card, CardLine
from jupyter_mindlake.notes.reader import Reader


class Review:
    """A plan that waits for approval, with the card for the lines that are ticked now."""

    def __init__(self, reader: Reader, plan: Plan, author: Author, card: Card) -> None:
        """`card` gives the id and author. Raises if the plan is forbidden."""
        self._reader = reader
        self._author = author
        self._whole_plan = plan
        self._whole_card = dataclasses.replace(card, lines=review(reader, plan, author))
        self.plan, self.card = plan, self._whole_card

    def get_unticked(self) -> set[str]:
        return {line.path for line in self.card.lines if not line.ticked}

    def get_paths(self) -> set[str]:
        return {line.path for card in (self._whole_card, self.card) for line in card.lines}

    def build_selection(self, unticked: Collection[str]) -> tuple[Plan, Card]:
        """Replan without these lines, which stay on the card so that they can be ticked again."""
        if not unticked:
            return self._whole_plan, self._whole_card
        plan = self._whole_plan.exclude_lines(sorted(unticked))
        selected = {line.path: line for line in review(self._reader, plan, self._author)}
        lines = []
        for line in self._whole_card.lines:
            if line.path in unticked:
                lines.append(CardLine(line.path, line.action, line.destination, ticked=False))
            if line.path in selected:
                lines.append(selected.pop(line.path))
        summary = plan.summary if plan.steps else self._whole_card.summary
        lines += selected.values()
        return plan, dataclasses.replace(self._whole_card, summary=summary, lines=lines)


def review(reader: Reader, plan: Plan, author: Author) -> list[CardLine]:
    """Raises if the plan is forbidden."""
    check_steps(reader, plan.steps)
    lines: dict[str, CardLine] = {}
    warnings: dict[str, list[str]] = {}
    for step in plan.steps:
        warnings.setdefault(step.line, []).extend(step.warnings)
        if step.action == "trash":
            _remember_trashed(reader, step, author)
        if step.after is not None:
            require_locks_kept(step.old, step.new)
            found = [] if plan.from_history else _warnings(step, author)
            warnings[step.line] += found
        if not step.goes_with:
            lines[step.path] = _with_step(lines.get(step.path), step)
    shown = [
        dataclasses.replace(line, warnings=list(dict.fromkeys(warnings.get(path, []))))
        for path, line in lines.items()
    ]
    if plan.undoes and len(plan.steps) > 1:
        return [_naming_every_step(shown[0], plan.steps)]
    return sorted(shown, key=lambda line: line.action == "edit")  # a move, then its links


def _remember_trashed(reader: Reader, step: Step, author: Author) -> None:
    """Trashing a note and creating it afresh is an edit by another name."""
    with contextlib.suppress(NoteError):
        data = reader.read_with_bytes(step.path)[1]
        author.baselines.setdefault(step.path, data)


def _warnings(step: Step, author: Author) -> list[str]:
    embeds = new_embeds(step.made_from or step.old, step.new)
    if step.mechanical:
        return embeds
    at_first = author.baselines.get(step.path, step.old.data)
    baseline = step.old if at_first == step.old.data else Content(step.path, at_first)
    return losses(baseline, step.new) + embeds


def _with_step(line: CardLine | None, step: Step) -> CardLine:
    """A note that moves may have its own links edited first, and is still one line."""
    line = dataclasses.replace(line or CardLine(step.path, step.action), action=step.action)
    if step.after is not None:
        lines = format_diff(step.old, step.new)
        added, removed = (sum(each.startswith(sign) for each in lines) for sign in "+-")
        return dataclasses.replace(line, diff="\n".join(lines), added=added, removed=removed)
    if step.action in ("move", "copy"):
        return dataclasses.replace(line, destination=step.destination)
    return line


def _naming_every_step(line: CardLine, steps: list[Step]) -> CardLine:
    """An undo has one line, which must not hide the other files that it touches."""
    shown = []
    for step in steps:
        target = f" → {step.destination}" if step.action == "move" else ""
        shown.append(f" ── {step.action} {step.path}{target} ──")
        if step.path == line.path and step.action == "edit":
            shown.append(line.diff)
    return dataclasses.replace(line, diff="\n".join(shown))
