"""A cell, with the statements above it that it cannot run without."""

import ast
import bisect
import builtins
import symtable
from collections import defaultdict
from typing import NamedTuple

from jupyter_mindlake.core.errors import LockedNoteError, RequestError
from jupyter_mindlake.insights.facts import Recipe
from jupyter_mindlake.insights.places import place_in
from jupyter_mindlake.notes.code.syntax import Code, code_of, names_bound_in
from jupyter_mindlake.notes.note import Note

_ALWAYS_THERE = {*dir(builtins), "display", "get_ipython"}
_CHANGE_THEIR_OWNER = {
    *("fit", "partial_fit", "fit_transform", "compile", "load_state_dict", "load_weights"),
    *("append", "extend", "insert", "update", "add", "remove", "sort", "setdefault"),
    *("seed", "manual_seed", "eval", "to"),
}
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class _Statement(NamedTuple):
    node: ast.stmt
    code: Code
    sets: set[str]
    changes: set[str]
    """The variables whose value it alters, or may or may not replace."""


def recipe_for(note: Note, cell: int) -> Recipe:
    if 0 <= cell < len(note.cells) and note.cells[cell].locked:
        raise LockedNoteError(note.path, f"cell {cell} is locked")
    codes = {code.cell: code for code in code_of(note)}
    if cell not in codes:
        raise RequestError(f"{note.path} has no code cell {cell}. Cells count from 0.")
    above = [
        _describe(node, code)
        for index, code in codes.items()
        if index is not None and index < cell
        for node in code.statements
    ]
    kept, undefined = _needed(above, _free_names(codes[cell].statements))
    origin = f"# From {note.path if note.path.isprintable() else ascii(note.path)}, cell {cell}"
    parts = [origin, *_texts([above[position] for position in sorted(kept)])]
    source = _after("\n".join(parts) + ("\n" if kept else ""), codes[cell])
    return Recipe(place_in(note, cell), source, sorted(undefined))


def _after(preamble: str, code: Code) -> str:
    """A cell magic has to stay on the first line, and one that is not Python takes no preamble."""
    if code.magic:
        return code.text
    if code.text.lstrip().startswith("%%"):
        magic, _, body = code.text.lstrip().partition("\n")
        return f"{magic}\n{preamble}\n{body}"
    return f"{preamble}\n{code.text}"


def _needed(above: list[_Statement], names: set[str]) -> tuple[set[int], set[str]]:
    """For each variable, the last statement that sets it, and those that change it after."""
    sources = defaultdict[str, list[int]](list)
    for position, each in enumerate(above):
        for name in each.sets | each.changes:
            sources[name].append(position)
    kept: set[int] = set()
    undefined: set[str] = set()
    followed: set[tuple[str, int]] = set()
    wanted = [(name, len(above)) for name in names]
    while wanted:
        name, end = wanted.pop()
        earlier = bisect.bisect_left(sources[name], end)
        if not earlier:
            undefined.add(name)
            continue
        position = sources[name][earlier - 1]
        if (name, position) not in followed:
            followed.add((name, position))
            node = above[position].node
            # `import a.b` adds to what `import a.c` has brought.
            if earlier > 1 and (name not in above[position].sets or _imports_a_part(node)):
                wanted.append((name, position))
            if position not in kept:
                kept.add(position)
                # A function looks its globals up when it is called, which may be much later.
                moment = len(above) if isinstance(node, _Definition) else position
                wanted += [(other, moment) for other in _free_names([node])]
    undefined -= _ALWAYS_THERE
    if undefined and sources["*"]:  # `from a import *` may bring any name
        return kept.union(sources["*"]), set()
    return kept, undefined


def _imports_a_part(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import) and any("." in n.name and not n.asname for n in node.names)


def _describe(node: ast.stmt, code: Code) -> _Statement:
    bound = names_bound_in(node)
    parts = () if isinstance(node, _Definition) else ast.walk(node)
    altered = {name for part in parts if (name := _altered_by(part))}
    if isinstance(node, ast.If | ast.Try | ast.AugAssign):
        return _Statement(node, code, set(), bound | altered)
    return _Statement(node, code, bound, altered)


def _altered_by(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            owner = node.value
        case ast.Call(func=ast.Attribute(value=owner, attr="fit" | "fit_transform")):
            pass
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method)) as call):
            in_place = any(given.arg == "inplace" for given in call.keywords)
            if not (in_place or method in _CHANGE_THEIR_OWNER):
                return None
        case _:
            return None
    while isinstance(owner, ast.Attribute | ast.Subscript):
        owner = owner.value
    return owner.id if isinstance(owner, ast.Name) else None


def _free_names(statements: list[ast.stmt]) -> set[str]:
    """The variables that these statements use before they set them."""
    free: set[str] = set()
    bound: set[str] = set()
    for node in statements:
        own = names_bound_in(node)
        free |= ((_globals_used(node) - own) | _carried_over(node)) - bound
        bound |= own
    return free - {node.name for node in statements if isinstance(node, _Definition)}


def _carried_over(node: ast.stmt) -> set[str]:
    """The variables that a statement first sets from their earlier value, as in `total += 1`."""
    parts = () if isinstance(node, _Definition) else ast.walk(node)
    assignments = [part for part in parts if isinstance(part, ast.Assign | ast.AugAssign)]
    carries: dict[str, bool] = {}
    for each in sorted(assignments, key=lambda part: part.lineno):
        used = _globals_used(each)
        for name in names_bound_in(each):
            carries.setdefault(name, isinstance(each, ast.AugAssign) or name in used)
    return {name for name, carried in carries.items() if carried}


def _globals_used(node: ast.stmt) -> set[str]:
    try:
        pending = [symtable.symtable(ast.unparse(node), "<cell>", "exec")]
    except SyntaxError, ValueError, RecursionError:
        return set()
    names: set[str] = set()
    while pending:
        table = pending.pop()
        pending += table.get_children()
        names |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return names


def _texts(statements: list[_Statement]) -> list[str]:
    """Each as it was written, with its comments."""
    texts: dict[tuple[int | None, int], str] = {}
    sources = {each.code.cell: each.code.text for each in statements}
    lines = {cell: text.split("\n") for cell, text in sources.items()}
    for node, code, _, _ in statements:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        texts[code.cell, first] = "\n".join(lines[code.cell][first - 1 : node.end_lineno])
    return list(texts.values())
