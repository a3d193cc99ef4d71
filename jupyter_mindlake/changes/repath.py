"""Choosing new text for the literals in a note's code, so that its paths lead where they must."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jupyter_mindlake.changes.code_paths import Context, Requirement
from jupyter_mindlake.changes.relocation import is_outside
from jupyter_mindlake.notes.code.references import Reference
from jupyter_mindlake.notes.code.strings import UNKNOWN, Piece

_MAX_LITERALS = 8


class _Proposal(NamedTuple):
    changes: dict[Piece, str]
    climbs: bool
    """It leaves a directory that the path has just named, as in `DATA / "../other/a.csv"`."""


def choose_replacements(
    references: list[Reference],
    requirements: list[Requirement],
    can_replace: Callable[[Piece, str], bool],
) -> dict[Piece, str]:
    """Meet as many of the `requirements` as possible, and break no other use of a literal."""
    solver = _Solver(references, requirements)
    for may_climb in (False, True):
        for requirement in requirements:
            if requirement.is_rewritable and not solver.is_met(requirement):
                proposals = sorted(solver.propose(requirement), key=lambda p: len(p.changes))
                for changes, climbs in proposals:
                    is_allowed = all(itertools.starmap(can_replace, changes.items()))
                    if (
                        is_allowed
                        and (may_climb or not climbs)
                        and solver.adopt(changes, requirement)
                    ):
                        break
    return solver.replacements


class _Solver:
    def __init__(self, references: list[Reference], requirements: list[Requirement]) -> None:
        self.replacements: dict[Piece, str] = {}
        self._users: dict[Piece, list[Reference]] = {}
        for reference in references:
            for piece in reference.name:
                if piece.is_literal:
                    self._users.setdefault(piece, []).append(reference)
        self._requirements: dict[Reference, list[Requirement]] = {}
        for requirement in requirements:
            if requirement.expected:
                self._requirements.setdefault(requirement.reference, []).append(requirement)

    def is_met(self, requirement: Requirement) -> bool:
        return requirement.is_met(requirement.reference, self.replacements)

    def adopt(self, changes: dict[Piece, str], goal: Requirement) -> bool:
        """Keep `changes` if every use of these literals is right with them."""
        previous = {piece: self.replacements.get(piece) for piece in changes}
        self.replacements |= changes
        users = (user for piece in changes for user in self._users[piece])
        if self.is_met(goal) and all(self._is_right(user, goal.context) for user in users):
            return True
        for piece, text in previous.items():
            if text is None:
                del self.replacements[piece]
            else:
                self.replacements[piece] = text
        return False

    def _is_right(self, reference: Reference, context: Context) -> bool:
        # An unknown start may be an address, as in `site + name`.
        if reference.verb == "transforms" or reference.name[0] == UNKNOWN:
            return False
        if requirements := self._requirements.get(reference):
            return all(map(self.is_met, requirements))
        relocation, path = context.before.relocation, context.before.locate(reference, {})
        if path is None or not (reference.is_path or path in relocation.before):
            return False  # such as a column's name, or part of an address
        return context.after.locate(reference, self.replacements) == relocation.move(path)

    def propose(self, requirement: Requirement) -> Iterator[_Proposal]:
        """A proposal for each run of consecutive literals in the path."""
        name = requirement.reference.name
        indexes = [
            i for i, piece in enumerate(name) if piece.is_literal and piece.text.strip("/\\")
        ]
        indexes = indexes[-_MAX_LITERALS:]
        for first, last in itertools.combinations_with_replacement(range(len(indexes)), 2):
            yield from self._propose_run(requirement, indexes[first : last + 1])

    def _propose_run(self, requirement: Requirement, run: list[int]) -> Iterator[_Proposal]:
        reference, origin = requirement.reference, requirement.context.after
        relocation, target = origin.relocation, requirement.expected[0]
        head, tail = reference.name[: run[0]], reference.name[run[-1] + 1 :]
        pieces = [reference.name[index] for index in run]
        prefix, suffix = (origin.render(each, self.replacements) for each in (head, tail))
        starts_absolute = is_outside(origin.render((pieces[0],), {}))
        if prefix and starts_absolute:  # as in `f"{DATA}/a.csv"`
            prefix += "/"
        directory, slash, stem = prefix.rpartition("/")
        base = origin.locate_name(directory + slash or ".", reference, self.replacements)
        if starts_absolute and not prefix:
            path = relocation.expand(target)
        elif base is None or (is_outside(base) and not is_outside(target)):
            return  # the path would have to name the vault's own directory
        else:
            path = relocation.make_relative(target, base)
        climbs = path.startswith("..") and directory.rpartition("/")[2] not in ("", ".", "..")
        climbs &= any(piece.is_literal for piece in head)
        if climbs and (suffix or base not in relocation.after):
            return
        suffix = re.sub("/+", "/", suffix)
        for spelling in (path, f"./{path}"):
            middle = spelling[len(stem) : len(spelling) - len(suffix)].strip("/")
            if middle and spelling.startswith(stem) and spelling.endswith(suffix):
                texts = zip(pieces, _distribute(middle, pieces), strict=True)
                current = self.replacements
                yield _Proposal({p: t for p, t in texts if t != current.get(p, p.text)}, climbs)
                return


def _distribute(path: str, pieces: list[Piece]) -> list[str]:
    """Divide `path` among `pieces`. Each keeps its number of components, and the first the rest."""
    components, texts = path.split("/"), list[str]()
    for piece in reversed(pieces[1:]):
        old_count = len(re.findall(r"[^/\\]+", piece.text))
        # The last piece gets the file's name. The first keeps a directory if there is one.
        start = max(len(components) - old_count, 1 if texts or len(components) > 1 else 0)
        texts.append(_match_style("/".join(components[start:]) or ".", piece.text))
        del components[start:]
    return [_match_style("/".join(components) or ".", pieces[0].text), *reversed(texts)]


def _match_style(path: str, old: str) -> str:
    """`path` with the leading `./`, the outer slashes and the kind of slash that `old` has."""
    plain = old.replace("\\", "/")
    if plain.startswith("./") and path.partition("/")[0] not in (".", ".."):
        path = f"./{path}"
    path = "/" * plain.startswith("/") + path + "/" * plain.endswith("/")
    return path.replace("/", "\\") if "\\" in old and "/" not in old else path
