"""What a move does to links and code: the edits that mend them, and warnings for the rest."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.changes.code_edits import CodeMove
from jupyter_mindlake.changes.guard import check_steps
from jupyter_mindlake.changes.pairing import with_partners
from jupyter_mindlake.changes.plan import Step
from jupyter_mindlake.changes.prose import with_prose
from jupyter_mindlake.changes.referrers import Referrer, load_referrers
from jupyter_mindlake.changes.relink import Relinker
from jupyter_mindlake.changes.relocation import Relocation
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.core.place import Place

_PROBLEMS = {
    "link": "has a link that is not updated, and that moving {} would break.",
    "path": "has a path that is not rewritten, and that moving {} may break.",
    "pattern": "has a computed path or a glob that moving {} may break.",
    "shell": "has a shell command that moving {} may break.",
    "import": "has an import that moving {} may break.",
}


class Breakage(NamedTuple):
    """A reference that does not survive a move."""

    place: Place
    kind: str
    """A key of `_PROBLEMS`."""
    target: str
    """What it leads to now. The message leaves it out, because it may be a locked note."""
    cause: str
    """The path of the move step."""
    is_locked: bool
    is_incidental: bool = False

    @property
    def message(self) -> str:
        if not self.is_locked:
            return f"{self.place} {_PROBLEMS[self.kind].format(self.cause)}"
        if self.place.path == self.cause:
            return f"A locked cell has a relative link or path that moving {self.cause} may break."
        return f"A locked note or cell links to {self.cause} or uses it, and is not updated."

    @property
    def identity(self) -> tuple[str, ...]:
        """Stays the same when cells or lines are inserted above the reference."""
        return (self.message,) if self.is_locked else (self.place.path, self.kind, self.target)


class MoveAnalysis:
    def __init__(
        self,
        workspace: Workspace,
        paths: list[str],
        referrers: list[Referrer],
        moves: dict[str, str],
    ) -> None:
        self._workspace, self._referrers = workspace, referrers
        self._relocation = Relocation(workspace.boundary.prefix, paths, moves)
        self._relinker = Relinker(paths, moves)
        self._runners: dict[str, list[str]] = {}
        for referrer in referrers:
            for path in referrer.list_loaded_files(self._relocation) if referrer.code.found else ():
                self._runners.setdefault(path, []).append(referrer.path)
        self._code_moves: dict[str, CodeMove] = {}

    def plan_edits(self) -> list[Step]:
        return [step for referrer in self._referrers for step in self._plan_edit(referrer)]

    def find_breakages(self, edits: list[Step]) -> list[Breakage]:
        """What is broken once `edits` and the moves are applied."""
        edited = {step.path: step.after for step in edits if step.after is not None}
        return [
            breakage
            for old in (self._referrers if self._relocation.moves else ())
            for breakage in self._compare(old, old.with_data(edited.get(old.path, old.data)))
        ]

    def _plan_edit(self, referrer: Referrer) -> list[Step]:
        if (note := referrer.readable) is None:
            return []

        def relink(text: str, _cell: int | None) -> str:
            return self._relinker.rewrite(text, note.path)

        # Most notes need no change, and some of those could not be edited exactly.
        prose = [text for cell, text in referrer.prose.items() if not referrer.is_locked(cell)]
        has_stale_links = [relink(text, None) for text in prose] != prose
        with contextlib.suppress(ChangeError, NoteError):  # `find_breakages` then reports the note
            data = self._get_code_move(referrer).rewrite() if referrer.code.found else referrer.data
            data = with_prose(relink, note, data) if has_stale_links else data
            if data != referrer.data:
                step = Step("edit", note.path, before=referrer.data, after=data, mechanical=True)
                steps = with_partners(self._workspace, note, step)
                check_steps(self._workspace.reader, steps)
                return steps
        return []

    def _compare(self, old: Referrer, new: Referrer) -> Iterator[Breakage]:
        find_cause = self._relocation.find_cause
        for cell, text in old.prose.items():
            new_text = new.prose.get(cell, "")
            for target, usurper in self._relinker.list_broken_links(text, new_text, old.path):
                cause = find_cause(target, old.path, usurper)
                yield Breakage(Place(old.path, cell), "link", target, cause, old.is_locked(cell))
        if old.code.found:
            code_move = self._get_code_move(old)
            for reference, kind, target, runner, is_incidental in code_move.list_failures(new):
                line = reference.line if reference.cell is None and reference.line > 1 else None
                place = Place(old.path, reference.cell, line)
                cause = find_cause(target, old.path, runner)
                is_locked = code_move.is_locked(reference)
                yield Breakage(place, kind, target, cause, is_locked, is_incidental)

    def _get_code_move(self, referrer: Referrer) -> CodeMove:
        if referrer.path not in self._code_moves:
            halves = (referrer.path, *(referrer.readable.partners if referrer.readable else ()))
            runners = [runner for path in halves for runner in self._runners.get(path, ())]
            self._code_moves[referrer.path] = CodeMove(referrer, self._relocation, runners)
        return self._code_moves[referrer.path]


async def find_missed_references(workspace: Workspace, steps: list[Step]) -> list[str]:
    """A warning for each note whose links or code, as the vault is now, `steps` would break.

    A glob or a computed path counts only if it names what moves. Otherwise an undo would warn of
    each one that the file happened to match at its new path.
    """
    breakages = await find_breakages(workspace, steps)
    return format_warnings([each for each in breakages if not each.is_incidental])


async def find_breakages(workspace: Workspace, steps: list[Step]) -> list[Breakage]:
    moves = {step.path: step.destination or "" for step in steps if step.action == "move"}
    if not moves:
        return []
    paths, referrers = await load_referrers(workspace, moves)
    return await asyncio.to_thread(
        lambda: MoveAnalysis(workspace, paths, referrers, moves).find_breakages(steps)
    )


def format_warnings(breakages: list[Breakage]) -> list[str]:
    """One message for each note, kind of reference and move."""
    first: dict[tuple[object, ...], Breakage] = {}
    for each in breakages:
        first.setdefault((each.place.path, each.kind, each.cause, each.is_locked), each)
    return list(dict.fromkeys(each.message for each in first.values()))
