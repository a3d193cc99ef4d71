"""Where the paths in a note's code lead before a move, and where they must lead after it."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from jupyter_mindlake.changes.relocation import Relocation, is_outside, list_ancestors
from jupyter_mindlake.notes.code.references import Reference
from jupyter_mindlake.notes.code.strings import Piece, Pieces, Symbol

Replacements = Mapping[Piece, str]

REWRITTEN_VERBS = ("reads", "writes", "uses", "lists", "enters", "searches", "runs")

_GAP = "\ufffc"
_WILDCARD = re.compile(rf"(\*\*/|\*+|\?|\[[^\]/]+\]|{_GAP}|%[\d.]*[sdif]|\$?\{{[^{{}}/]*\}})")
_LETTER = re.compile(r"[^\W_]")


class Origin(NamedTuple):
    """What a note's paths start from."""

    relocation: Relocation
    directory: str
    """The working directory in which its code starts."""
    file: str

    def render(self, pieces: Pieces, replacements: Replacements) -> str:
        return "".join(self._render_piece(piece, replacements) for piece in pieces)

    def locate(self, reference: Reference, replacements: Replacements) -> str | None:
        """None for an address, and for a path whose start is not known."""
        return self.locate_name(self.render(reference.name, replacements), reference, replacements)

    def locate_name(
        self, name: str, reference: Reference, replacements: Replacements
    ) -> str | None:
        if not name or "://" in name or "\n" in name or name.startswith(("~", f"{_GAP}/")):
            return None
        if is_outside(name):
            return self.relocation.join("", name)
        if reference.directory is None:
            return None
        directory = self.render(reference.directory, replacements)
        return self.relocation.join(directory, name) if is_outside(directory) else None

    def _render_piece(self, piece: Piece, replacements: Replacements) -> str:
        match piece.origin:
            case Symbol.START_DIRECTORY:
                return self.relocation.expand(self.directory)
            case Symbol.FILE:
                return self.relocation.expand(self.file)
            case Symbol.UNKNOWN:
                return _GAP
        return replacements.get(piece, piece.text).replace("\\", "/")


class Context(NamedTuple):
    """One way in which a note is run: by itself, or by a note that imports it."""

    before: Origin
    after: Origin
    runner: str
    """The note whose directory is the working directory."""


@dataclass(frozen=True, eq=False)
class Requirement:
    """`reference` must lead to one of `expected` after the move."""

    reference: Reference
    context: Context
    path: str
    """What it leads to before the move."""
    expected: tuple[str, ...]
    """The first is the one to rewrite it to. Empty if no path would do."""

    @property
    def is_rewritable(self) -> bool:
        return bool(self.expected) and self.reference.verb in REWRITTEN_VERBS

    def is_met(self, reference: Reference, replacements: Replacements) -> bool:
        return self.context.after.locate(reference, replacements) in self.expected


@dataclass(frozen=True, eq=False)
class PatternRequirement(Requirement):
    """A glob or a computed path must still match `path`, at its new location."""

    gaps: tuple[str, ...] = ()
    """What the unknown values must be to match `path`. The move does not change them."""

    @property
    def is_rewritable(self) -> bool:
        return False

    def is_met(self, reference: Reference, replacements: Replacements) -> bool:
        pattern = self.context.after.locate(reference, replacements)
        if pattern is None or not self.expected:
            return False
        if not self.gaps and self.expected[0] == _get_fixed_directory(pattern):
            return True
        found = _compile_pattern(pattern).fullmatch(self.expected[0])
        return found is not None and found.groups() == self.gaps


def list_requirements(
    references: list[Reference], context: Context, modules: list[str]
) -> Iterator[Requirement]:
    """`modules` are the local files that the note imports."""
    relocation = context.before.relocation
    located = [(each, context.before.locate(each, {})) for each in references if _is_path(each)]
    known = [(reference, path) for reference, path in located if path is not None]
    used = {path for each, path in known if each.verb in REWRITTEN_VERBS}
    written = {path for each, path in known if each.verb == "writes"}
    self_made = _find_self_made(known, written, context)
    imported = (each for each in references if each.verb == "imports")  # after `%%writefile a.py`
    files = (context.before.locate_name(f"{each.name[0].text}.py", each, {}) for each in imported)
    self_made |= used.intersection(files) - relocation.before
    for reference, path in located:
        if path is None:
            yield from _require_floating(reference, context)
        elif is_pattern(path, relocation):
            yield from _require_matches(reference, path, context)
        elif reference.verb in REWRITTEN_VERBS or path in relocation.before or path in used:
            is_self_made = _find_missing_root(path, relocation) in self_made
            is_repaired = _is_repaired(reference, path, context, is_written=path in written)
            if not (reference.verb == "downloads" or is_self_made or is_repaired):
                yield from _require_path(reference, path, context, used, modules)


def is_pattern(path: str, relocation: Relocation) -> bool:
    outside_root = path.removeprefix(relocation.root)
    return path not in relocation.before and bool(_WILDCARD.search(outside_root))


def _is_path(reference: Reference) -> bool:
    if reference.verb in REWRITTEN_VERBS:
        # `os.chdir(os.path.dirname(__file__))` follows the file. The paths after it are checked.
        return any(piece.is_literal for piece in reference.name) or reference.verb == "runs"
    return reference.verb != "imports" and reference.is_path and _has_fixed_name(reference)


def _has_fixed_name(reference: Reference) -> bool:
    """False for `"."`, `"*"` and `f"{a}/{b}"`, which say nothing about the files that they name."""
    texts = (piece.text for piece in reference.name if not isinstance(piece.origin, Symbol))
    return bool(_LETTER.search(_WILDCARD.sub("", "".join(texts))))


def _is_repaired(reference: Reference, path: str, context: Context, *, is_written: bool) -> bool:
    """Whether the move mends a dead path, as when a notebook goes back to its data."""
    relocation, unedited = context.before.relocation, context.after.locate(reference, {})
    if path in relocation.before or unedited is None or relocation.move(path) != path:
        return False
    if unedited in relocation.after and not is_written:
        return True
    old_parent, new_parent = map(posixpath.dirname, (path, unedited))
    return (
        old_parent not in relocation.before
        and new_parent in relocation.after
        and not is_outside(path)
    )


def _require_path(
    reference: Reference, path: str, context: Context, used: set[str], modules: list[str]
) -> Iterator[Requirement]:
    relocation = context.before.relocation
    expected, unedited = relocation.move(path), context.after.locate(reference, {})
    is_listing = reference.verb in ("lists", "reads") and path != context.before.directory
    contents = relocation.list_descendants(path) if is_listing else []
    if relocation.list_descendants(path) and not is_listing:
        candidates = modules if reference.verb == "searches" else used
        contents = [each for each in candidates if each.startswith(f"{path}/" if path else "")]
        contents = [each for each in contents if each != path and not is_outside(each)]

    def is_inside(each: str, directory: str) -> bool:
        name = each[len(path) :].lstrip("/")
        return relocation.move(each) == posixpath.join(directory, name)

    # `..` needs no edit if all that the note uses below it moves along with the note.
    if unedited is not None and contents and all(is_inside(each, unedited) for each in contents):
        yield Requirement(reference, context, path, (unedited, expected))
        return
    yield Requirement(reference, context, path, (expected,))
    for each in contents if is_listing else ():
        if posixpath.dirname(each) == path and posixpath.dirname(relocation.move(each)) != expected:
            yield PatternRequirement(reference, context, each, ())
            return


def _require_matches(reference: Reference, pattern: str, context: Context) -> Iterator[Requirement]:
    relocation, directory = context.before.relocation, _get_fixed_directory(pattern)
    has_match = False
    if reference.verb != "writes" and _has_fixed_name(reference):
        expression = _compile_pattern(pattern)
        # While a pattern leads to the same place, only the files that move can leave it.
        is_same = context.after.locate(reference, {}) == pattern
        for path in relocation.list_descendants(directory, moving_only=is_same):
            if found := expression.fullmatch(path):
                has_match = True
                expected = (relocation.move(path),)
                yield PatternRequirement(reference, context, path, expected, found.groups())
    is_own_directory = directory == context.before.locate_name(".", reference, {})
    if not has_match and not is_own_directory and directory in relocation.before:
        yield PatternRequirement(reference, context, directory, (relocation.move(directory),))


def _require_floating(reference: Reference, context: Context) -> Iterator[Requirement]:
    """For `f"{root}/a.csv"`, or any path after `os.chdir(root)`: the files that end like it."""
    relocation, name = context.before.relocation, context.before.render(reference.name, {})
    if "://" in name or name.startswith("~"):
        return
    ending = re.sub(rf"^(?:(?:{_GAP}|\.\.?)/)+", "", posixpath.normpath(name))
    if not any(_LETTER.search(part) and not _WILDCARD.search(part) for part in ending.split("/")):
        return
    expression = _compile_pattern(f"**/{ending}")
    paths = [path for path in relocation.destinations if expression.fullmatch(path)]
    if reference.directory is None and not name.startswith(_GAP):
        starts = list_ancestors(f"{context.before.directory}/_".lstrip("/"))
        paths += (
            path for each in starts if (path := relocation.join(each, name)) in relocation.before
        )
    for path in paths:
        old = relocation.make_relative(path, context.before.directory)
        if old != relocation.make_relative(relocation.move(path), context.after.directory):
            yield PatternRequirement(reference, context, path, ())
            return


def _find_self_made(
    located: list[tuple[Reference, str]], written: set[str], context: Context
) -> set[str]:
    """What does not exist yet, and code that is not rewritten makes in the working directory.

    After `!wget https://host/a.csv`, `a.csv` is wherever the notebook runs.
    """
    relocation = context.before.relocation
    exact = [(each, path) for each, path in located if not is_pattern(path, relocation)]
    rewritten = {p for each, _ in exact if each.verb in REWRITTEN_VERBS for p in each.name}
    roots = set[str]()
    for reference, path in located:
        if reference.verb in REWRITTEN_VERBS and not is_pattern(path, relocation):
            is_made = reference.follows_unknown_writes and path not in written
        else:
            is_made = not any(piece.is_literal and piece in rewritten for piece in reference.name)
        root = _find_missing_root(path, relocation) if is_made else None
        if root and posixpath.dirname(root) == context.before.locate_name(".", reference, {}):
            roots.add(root)
    return roots


def _find_missing_root(path: str, relocation: Relocation) -> str | None:
    """The outermost of `path` and its ancestors that does not exist."""
    if is_outside(path):
        return None
    outermost_first = reversed([path, *list_ancestors(path)])
    return next((each for each in outermost_first if each not in relocation.before), None)


def _get_fixed_directory(pattern: str) -> str:
    return _WILDCARD.split(pattern, maxsplit=1)[0].rpartition("/")[0]


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    """Each computed value is a group. The wildcards of a glob are not."""
    parts = []
    for index, part in enumerate(_WILDCARD.split(pattern, maxsplit=4)):  # bounds the backtracking
        if index % 2 == 0:
            parts.append(re.escape(part))
        elif part == "**/":
            parts.append("(?:.*/)?")
        elif part[0] in "?[":
            parts.append("[^/]")
        else:
            parts.append("[^/]*" if part[0] == "*" else "([^/]*)")
    return re.compile("".join(parts))
