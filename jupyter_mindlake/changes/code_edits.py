"""One note's code in a move: rewriting its literals, and checking the result by tracing it."""

import ast
import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.changes.code_imports import find_modules, list_broken_imports
from jupyter_mindlake.changes.code_paths import (
    Context,
    Origin,
    PatternRequirement,
    Requirement,
    list_requirements,
)
from jupyter_mindlake.changes.prose import with_sources
from jupyter_mindlake.changes.referrers import Referrer
from jupyter_mindlake.changes.relocation import Relocation, list_ancestors
from jupyter_mindlake.changes.repath import choose_replacements
from jupyter_mindlake.notes.code.literals import Literal, Source
from jupyter_mindlake.notes.code.references import Reference
from jupyter_mindlake.notes.code.strings import Piece

_MAX_ATTEMPTS = 4


class Failure(NamedTuple):
    reference: Reference
    kind: str
    target: str
    runner: str
    is_incidental: bool = False
    """A glob or a computed path matches `target`, but names nothing that moves."""


class CodeMove:
    def __init__(self, referrer: Referrer, relocation: Relocation, runners: list[str]) -> None:
        """`runners` are the notes that import or run this one."""
        self._referrer, self._relocation = referrer, relocation
        self._references = referrer.code.found
        self._own = self._make_context(referrer.path)
        modules = list(find_modules(self._references, self._own.before).values())
        self._requirements = [
            requirement
            for context in self._choose_contexts(runners)
            for requirement in list_requirements(self._references, context, modules)
        ]
        self._sources: dict[int | None, Source] = {}

    def rewrite(self) -> bytes:
        """The note with each replacement that a second trace confirms."""
        rejected = set[Piece]()

        def can_replace(piece: Piece, text: str) -> bool:
            return piece not in rejected and self._can_spell(piece, text)

        for _ in range(_MAX_ATTEMPTS):
            replacements = choose_replacements(self._references, self._requirements, can_replace)
            if not replacements:
                break
            data = self._write(replacements)
            unmet = self._list_unmet(self._referrer.with_data(data))
            surprises = [r.reference for r in unmet if r.is_met(r.reference, replacements)]
            if not surprises:
                return data
            pieces = {p for each in surprises for p in (*each.name, *(each.directory or ()))}
            rejected |= pieces.intersection(replacements) or set(replacements)
        return self._referrer.data

    def list_failures(self, new: Referrer) -> Iterator[Failure]:
        """The references that are broken if the note reads as `new` after the move."""
        for each in self._list_unmet(new):
            kind = "pattern" if isinstance(each, PatternRequirement) else "path"
            kind = "shell" if each.reference.verb == "shell" else kind
            named = each.context.before.locate(each.reference, {}) or ""
            is_incidental = kind == "pattern" and self._relocation.move(named) == named
            yield Failure(each.reference, kind, each.path, each.context.runner, is_incidental)
        before, after, runner = self._own
        for reference, path in list_broken_imports(self._pair_references(new), before, after):
            yield Failure(reference, "import", path, runner)

    def is_locked(self, reference: Reference) -> bool:
        """Whether a locked cell holds `reference`, or any literal of it."""
        literals = filter(None, map(self._get_literal, reference.name))
        cells = (reference.cell, *(literal.code.cell for literal in literals))
        return any(map(self._referrer.is_locked, cells))

    def _list_unmet(self, new: Referrer) -> list[Requirement]:
        pairs = self._pair_references(new)
        return [
            each
            for each in self._requirements
            if each.reference not in pairs or not each.is_met(pairs[each.reference], {})
        ]

    def _pair_references(self, new: Referrer) -> dict[Reference, Reference]:
        """Each reference that `new` still has, with its counterpart there."""
        old, edited = map(_index_by_position, (self._references, new.code.found))
        return {reference: edited[key] for key, reference in old.items() if key in edited}

    def _choose_contexts(self, runners: list[str]) -> list[Context]:
        """A script does not say where it is run, so choose where most of its paths exist."""
        note, own = self._referrer.unlocked, self._own
        stays = own.before.directory == own.after.directory
        is_program = bool(note.cells) or "__main__" in note.text
        contexts = [own] if stays or is_program or not runners else []
        for context in {c[:2]: c for c in map(self._make_context, runners)}.values():
            contexts.append(context)
            if stays:  # the notes that stay beside this runner may run it too
                contexts.append(self._make_fixed_context(context.before.directory))
        best = max(map(self._count_hits, contexts))
        if not note.cells:  # such as `python src/train.py`, from the project's root
            above = map(self._make_fixed_context, list_ancestors(own.before.directory))
            nearest = max(above, key=self._count_hits, default=None)
            if nearest and self._count_hits(nearest) > best:
                return [nearest]
        chosen = [each for each in contexts if best and self._count_hits(each) == best]
        return list(dict.fromkeys([own, *chosen] if note.cells else chosen or contexts[:1]))

    def _count_hits(self, context: Context) -> int:
        """Two for each path that exists, and one where only a directory that it names does."""
        hit_count, existing = 0, self._relocation.before
        for reference in self._references:
            if reference.is_path and reference.verb != "imports":
                path = context.before.locate(reference, {})
                if path and path != context.before.directory:
                    directory = posixpath.dirname(path)
                    is_named = directory not in ("", context.before.directory)
                    hit_count += 2 if path in existing else is_named and directory in existing
        return hit_count

    def _make_context(self, runner: str) -> Context:
        before, after = map(posixpath.dirname, (runner, self._relocation.move(runner)))
        return Context(*self._make_origins(before, after), runner)

    def _make_fixed_context(self, directory: str) -> Context:
        origins = self._make_origins(directory, self._relocation.move(directory))
        return Context(*origins, self._referrer.path)

    def _make_origins(self, before: str, after: str) -> tuple[Origin, Origin]:
        relocation, path = self._relocation, self._referrer.path
        return Origin(relocation, before, path), Origin(relocation, after, relocation.move(path))

    def _get_literal(self, piece: Piece) -> Literal | None:
        literals = self._referrer.code.literals
        return literals.get(piece.origin) if isinstance(piece.origin, ast.Constant) else None

    def _can_spell(self, piece: Piece, text: str) -> bool:
        literal = self._get_literal(piece)
        if literal is None or self._referrer.is_locked(cell := literal.code.cell):
            return False
        if cell not in self._sources:
            note = self._referrer.unlocked
            self._sources[cell] = Source(note.text if cell is None else note.cells[cell].source)
        return self._sources[cell].find_splice(literal, piece, text) is not None

    def _write(self, replacements: dict[Piece, str]) -> bytes:
        by_cell: dict[int | None, list[tuple[Literal, Piece, str]]] = {}
        for piece, text in replacements.items():
            if literal := self._get_literal(piece):
                by_cell.setdefault(literal.code.cell, []).append((literal, piece, text))

        def replace(text: str, cell: int | None) -> str:
            source = Source(text)
            splices = (source.find_splice(*each) for each in by_cell[cell])
            return source.apply([splice for splice in splices if splice])

        cells = [cell for cell in by_cell if cell is not None]
        return with_sources(replace, self._referrer.path, self._referrer.data, cells)


def _index_by_position(references: list[Reference]) -> dict[tuple[object, ...], Reference]:
    """Keyed by what replacing a literal does not change."""
    counts = Counter[tuple[object, ...]]()
    indexed: dict[tuple[object, ...], Reference] = {}
    for reference in references:
        position = reference.cell, reference.line, reference.verb
        counts[position] += 1
        indexed[*position, counts[position]] = reference
    return indexed
