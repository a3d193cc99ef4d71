"""Plans that move, copy or trash files, and make folders."""

import asyncio
import posixpath
import uuid
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from jupyter_mindlake.changes.move_references import (
    Breakage,
    MoveAnalysis,
    find_breakages,
    format_warnings,
)
from jupyter_mindlake.changes.plan import Plan, Step
from jupyter_mindlake.changes.referrers import load_referrers
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, UnreadableNoteError
from jupyter_mindlake.notes.pairs import namesakes


async def move(workspace: Workspace, destinations: dict[str, str]) -> Plan:
    """Move or rename each path, and update the links and code that this would break."""
    destinations = {workspace.boundary.resolve(path): to for path, to in destinations.items()}
    named = _outermost(workspace, list(destinations))
    moves = [step for path in named for step in await _moves(workspace, path, destinations[path])]
    moves = _each_once(moves)  # both halves of a pair may have been named
    paths, referrers = await load_referrers(workspace, _destinations(moves))
    shown: set[tuple[str, ...]] = set()

    def build_plan(unticked: Collection[str]) -> Plan:
        excluded = set(unticked)
        chosen = [step for step in moves if step.line not in excluded]
        # Unticking a note's move keeps the note in place, where its links still need updating.
        rejected = excluded.difference(step.line for step in moves)
        analysis = MoveAnalysis(workspace, paths, referrers, _destinations(chosen))
        edits = [step for step in analysis.plan_edits() if step.line not in rejected]
        breakages = [b for b in analysis.find_breakages(edits) if b.place.path not in rejected]
        if not unticked:  # this is the plan that the card shows
            shown.update(each.identity for each in breakages)

        async def recheck(steps: list[Step]) -> list[str]:
            found = await find_breakages(workspace, steps)
            return format_warnings(
                [b for b in found if b.identity not in shown and b.place.path not in rejected]
            )

        steps = [*edits, *_with_folders(workspace, _with_warnings(chosen, breakages))]
        return Plan(_summary("Move", chosen), steps, build_plan, recheck)

    return await asyncio.to_thread(build_plan, ())


def _with_warnings(moves: list[Step], breakages: list[Breakage]) -> list[Step]:
    by_cause: dict[str, list[Breakage]] = {}
    for breakage in breakages:
        by_cause.setdefault(breakage.cause, []).append(breakage)
    return [replace(s, warnings=tuple(format_warnings(by_cause.get(s.path, [])))) for s in moves]


def copy(workspace: Workspace, destinations: dict[str, str]) -> Plan:
    resolve = workspace.boundary.resolve
    copies = [Step("copy", resolve(path), resolve(to)) for path, to in destinations.items()]
    return _plan_independent_steps(workspace, "Copy", copies)


def trash(workspace: Workspace, paths: list[str]) -> Plan:
    steps = [trash_step(path) for path in _outermost(workspace, paths)]
    return _plan_independent_steps(workspace, "Trash", steps)


def _plan_independent_steps(workspace: Workspace, verb: str, steps: list[Step]) -> Plan:
    def build_plan(unticked: Collection[str]) -> Plan:
        chosen = [step for step in steps if step.line not in unticked]
        return Plan(_summary(verb, chosen), _with_folders(workspace, chosen), build_plan)

    return build_plan(())


def trash_step(path: str) -> Step:
    return Step("trash", path, uuid.uuid4().hex)


def make_folder(workspace: Workspace, path: str) -> Plan:
    path = workspace.boundary.resolve(path)
    return Plan(
        f"Make the folder {path}", [*missing_folders(workspace, path, path), Step("folder", path)]
    )


def destinations_for(workspace: Workspace, paths: list[str], destination: str) -> dict[str, str]:
    """As in a shell: the destination is a folder to put them in, or one file's new path."""
    locate = workspace.boundary.locate
    has_suffix, new_has_suffix = (bool(posixpath.splitext(p)[1]) for p in (paths[0], destination))
    drops_suffix = has_suffix and not new_has_suffix and locate(paths[0]).is_file()
    if len(paths) > 1 or destination.endswith("/") or drops_suffix or locate(destination).is_dir():
        return {p: posixpath.join(destination, posixpath.basename(p.rstrip("/"))) for p in paths}
    return {paths[0]: destination}


def missing_folders(workspace: Workspace, path: str, line: str) -> list[Step]:
    """The folders to make above `path`, as steps, so that undo removes them again."""
    parents = [str(parent) for parent in reversed(PurePosixPath(path).parents[:-1])]
    missing = [folder for folder in parents if not (workspace.boundary.root / folder).exists()]
    return [Step("folder", folder, goes_with=line) for folder in missing]


async def _moves(workspace: Workspace, path: str, destination: str) -> list[Step]:
    """A move, and those of the other halves of a jupytext pair."""
    destination = workspace.boundary.resolve(destination)
    try:
        partners = (await workspace.read(path)).partners
    except UnreadableNoteError:
        partners = ()
    if apart := set(partners).difference(namesakes(path)):
        raise ChangeError(
            f"{path} is paired with {min(apart)} in another folder. Move both by hand."
        )
    stem = posixpath.splitext(destination)[0]
    others = [Step("move", p, stem + posixpath.splitext(p)[1], goes_with=path) for p in partners]
    return [Step("move", path, destination), *others]


def _each_once(moves: list[Step]) -> list[Step]:
    first: dict[str, Step] = {}
    for step in moves:
        first.setdefault(step.path, step)
    return list(first.values())


def _destinations(moves: list[Step]) -> dict[str, str]:
    return {step.path: step.destination or "" for step in moves}


def _outermost(workspace: Workspace, paths: list[str]) -> list[str]:
    """What is inside a folder that is named too goes with that folder."""
    named = dict.fromkeys(map(workspace.boundary.resolve, paths))
    return [p for p in named if not any(str(up) in named for up in PurePosixPath(p).parents)]


def _with_folders(workspace: Workspace, steps: list[Step]) -> list[Step]:
    folders = {
        folder.path: folder
        for step in steps
        for folder in missing_folders(workspace, step.destination or "", step.line)
    }
    return [*folders.values(), *steps]


def _summary(verb: str, steps: list[Step]) -> str:
    named = [step for step in steps if not step.goes_with]
    if len(named) != 1:
        return f"{verb} {len(named)} files"
    step = named[0]
    return f"{verb} {step.path}" + (f" to {step.destination}" if step.action != "trash" else "")
