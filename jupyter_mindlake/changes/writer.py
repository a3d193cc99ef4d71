"""The one way to change the vault: check a plan, have it approved, apply it, record it."""

import asyncio
import contextlib
import dataclasses
import uuid
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path

from jupyter_mindlake.changes.executor import Executor, explain
from jupyter_mindlake.changes.journal import Journal, StepVersions
from jupyter_mindlake.changes.plan import Author, Decision, Plan, Step, UserWriteListener
from jupyter_mindlake.changes.records import JournalEntry, JournalStep
from jupyter_mindlake.changes.relink import moved
from jupyter_mindlake.changes.review import Review
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, NoteError, RequestError, StorageError
from jupyter_mindlake.core.events import Card, Outcome

_REFUSALS = (ChangeError, NoteError, StorageError, OSError)
_EXPIRED = "Its turn ended before anyone answered."


class Writer:
    def __init__(self, workspace: Workspace, state: Path, on_entry: Callable[[], None]) -> None:
        self.workspace = workspace
        self.journal = Journal(state)
        self.executor = Executor(workspace, self.journal, state, on_entry)
        self.on_moves: Callable[[dict[str, str]], None] = lambda _: None
        """Told where files have gone. It runs on a thread."""
        self.user_write_listeners: set[UserWriteListener] = set()
        self._on_entry = on_entry
        self._reviews: dict[str, Review] = {}

    async def attempt(self, summary: str, planning: Awaitable[Plan], author: Author) -> Card:
        """Submit a plan that is still to be worked out, so that a failure in that is recorded."""
        try:
            plan = await planning
        except _REFUSALS as error:
            card = Card(uuid.uuid4().hex, summary, author.name, [])
            return await self._refuse(card, author, error)
        return await self.submit(plan, author)

    async def submit(self, plan: Plan, author: Author) -> Card:
        """Returns what really happened. A refusal is an ordinary result."""
        card = Card(uuid.uuid4().hex, plan.summary, author.name, [])
        try:
            if author.autonomy == "read-only":
                raise ChangeError("Changes are switched off: autonomy is read-only.")
            review = await asyncio.to_thread(Review, self.workspace.reader, plan, author, card)
            card = review.card
            if author.autonomy == "confirm" or _list_warnings(card):
                card = await self._await_approval(review, author)
                if card.outcome != "waiting":
                    return card
                plan = review.plan
            else:
                plan = dataclasses.replace(plan, recheck=None)  # nothing waited
            if not plan.steps:
                return await self.conclude(
                    card, author, "cancelled", "What was left had no effect."
                )
            return await self._apply_to_the_end(plan, card, author)
        except _REFUSALS as error:
            return await self._refuse(card, author, error)

    async def select_lines(self, card_id: str, unticked: Collection[str]) -> Card:
        """Replan a waiting card without these lines, and return the card of that plan."""
        if (review := self._reviews.get(card_id)) is None:
            raise RequestError("That change is no longer waiting for an answer.")
        selection = await asyncio.to_thread(review.build_selection, unticked)
        review.plan, review.card = selection
        return review.card

    async def request_decision(self, card: Card, author: Author) -> Decision | Card:
        """Return a person's approval, or else the card as it has ended."""
        try:
            decision = await author.approver(card) if author.approver else None
        except asyncio.CancelledError:
            await self.conclude(card, author, "expired", _EXPIRED)
            raise
        warnings = " ".join(_list_warnings(card))
        if decision is None:
            reason = f"{warnings} It needs approval, and nobody could be asked.".strip()
            return await self.conclude(card, author, "refused", reason)
        if not decision.approved:
            return await self.conclude(card, author, "declined", warnings)
        if decision.ticked is not None and not decision.ticked:
            return await self.conclude(card, author, "cancelled", "Every line was unticked.")
        return decision

    async def _await_approval(self, review: Review, author: Author) -> Card:
        """Return the approved card, whose outcome is still `waiting`, or one that has ended."""
        self._reviews[review.card.id] = review
        try:
            while True:
                decision = await self.request_decision(review.card, author)
                if isinstance(decision, Card):
                    return decision
                shown_warnings = _list_warnings(review.card)
                await self._select_decided_lines(review, decision, author)
                warnings = _list_warnings(review.card)
                if not set(warnings).issubset(shown_warnings):
                    continue  # leaving lines out has caused a warning that nobody has seen
                if warnings and not decision.anyway:
                    return await self.conclude(review.card, author, "refused", " ".join(warnings))
                return review.card
        finally:
            del self._reviews[review.card.id]

    async def _select_decided_lines(
        self, review: Review, decision: Decision, author: Author
    ) -> None:
        if decision.ticked is None:
            return
        unticked = review.get_paths().difference(decision.ticked)
        if unticked != review.get_unticked():
            try:
                await self.select_lines(review.card.id, unticked)
            except asyncio.CancelledError:
                await self.conclude(review.card, author, "expired", _EXPIRED)
                raise

    async def conclude(
        self, card: Card, author: Author, outcome: Outcome, reason: str = ""
    ) -> Card:
        """Record an attempt that changed no file."""
        steps = [
            StepVersions(JournalStep(line.action, line.path, line.destination))
            for line in card.lines
        ]
        number = None
        with contextlib.suppress(StorageError):  # the caller must still learn the outcome
            entry = await asyncio.to_thread(
                self.journal.open_entry,
                author.name,
                author.turn,
                card.summary,
                steps,
                outcome=outcome,
                reason=reason,
            )
            number = entry.id
        self._on_entry()
        card = dataclasses.replace(card, outcome=outcome, reason=reason, entry=number)
        author.on_card(card)
        return card

    async def log(self, limit: int) -> list[JournalEntry]:
        async with self.executor.exclusive():
            return await asyncio.to_thread(self.journal.entries, limit)

    async def refresh_journal(self) -> None:
        async with self.executor.exclusive():
            pass

    async def save_entry(self, number: int) -> None:
        """Save the documents that hold the unsaved edits of a journal entry."""

        def list_unsaved_paths() -> set[str]:
            edits = self.journal.list_unsaved_edits()
            return {e.path for e in edits if (e.entry, e.state) == (number, "unsaved")}

        async with self.executor.exclusive():
            for path in await asyncio.to_thread(list_unsaved_paths):
                await self.workspace.documents.save(path)
        await self.refresh_journal()
        if paths := await asyncio.to_thread(list_unsaved_paths):
            raise ChangeError(f"{min(paths)} could not be saved.")

    async def _apply_to_the_end(self, plan: Plan, card: Card, author: Author) -> Card:
        """Stopping the turn, or closing the vault, must not stop a plan halfway."""

        async def apply() -> Card:
            entry, warnings = await self.executor.apply(plan, author)
            done = (step for step in entry.steps if step.done)
            if moves := {s.path: s.destination or "" for s in done if s.action == "move"}:
                with contextlib.suppress(StorageError):
                    await asyncio.to_thread(self.on_moves, moves)
            ended = _after_applying(_add_warnings(card, warnings), plan.steps, entry, author)
            author.on_card(ended)
            return ended

        applying = asyncio.create_task(apply())
        try:
            await asyncio.wait([applying])
        except asyncio.CancelledError:
            await asyncio.wait([applying])
            if task := asyncio.current_task():
                task.cancel()  # at its next wait, so that the caller first learns what was done
        self._on_entry()
        return applying.result()

    async def _refuse(self, card: Card, author: Author, error: Exception) -> Card:
        reason = explain(error) if isinstance(error, OSError) else str(error)
        return await self.conclude(card, author, "refused", reason)


def _list_warnings(card: Card) -> list[str]:
    return [warning for line in card.lines for warning in line.warnings]


def _add_warnings(card: Card, warnings: list[str]) -> Card:
    index = next(index for index, line in enumerate(card.lines) if line.ticked)
    lines = list(card.lines)
    lines[index] = dataclasses.replace(lines[index], warnings=lines[index].warnings + warnings)
    return dataclasses.replace(card, lines=lines)


def _after_applying(card: Card, steps: list[Step], entry: JournalEntry, author: Author) -> Card:
    accepted = {line.path for line in card.lines if line.warnings}
    done, not_done = set[str](), set[str]()
    for step, recorded in zip(steps, entry.steps, strict=True):
        if not recorded.done:
            not_done.add(step.line)
            continue
        done.add(step.line)
        if step.line in accepted or entry.undoes:  # a loss is approved once, not on each edit
            author.baselines.pop(step.path, None)
        elif step.before is not None:
            author.baselines.setdefault(step.path, step.before)
        elif step.action == "move":
            for path in list(author.baselines):
                now_at = moved(path, {step.path: step.destination or ""})
                author.baselines[now_at] = author.baselines.pop(path)
    done -= not_done
    lines = [
        dataclasses.replace(line, done=line.ticked and line.path in done) for line in card.lines
    ]
    return dataclasses.replace(
        card, lines=lines, outcome=entry.outcome, reason=entry.reason, entry=entry.id
    )
