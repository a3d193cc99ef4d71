"""Loops over a literal list, whose bodies are traced once for each item."""

import ast
import itertools
import re
from collections.abc import Iterator
from types import UnionType

from jupyter_mindlake.notes.code.syntax import names_bound_in
from jupyter_mindlake.notes.code.values import Variables

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_Choice = ast.If | ast.IfExp | ast.BoolOp | ast.Try | ast.Match | ast.While
_Exit = ast.Break | ast.Return


def rounds(
    loop: ast.For | Comprehension, known: Variables, code: str
) -> Iterator[tuple[ast.AST, Variables]]:
    """Each part of the body that is sure to run for an item, with the variables of that round.

    `code` is all that has run so far.
    """
    if isinstance(loop, ast.For):
        target, source, body = loop.target, loop.iter, list[ast.AST](loop.body)
    elif len(loop.generators) == 1 and not loop.generators[0].ifs:
        target, source = loop.generators[0].target, loop.generators[0].iter
        body = [loop.value if isinstance(loop, ast.DictComp) else loop.elt]
    else:
        return
    items = known.value_of(source)
    if not (isinstance(items, tuple) and isinstance(target, ast.Name)):
        return
    if _holds(loop, _Exit) or (isinstance(source, ast.Name) and _loses_items(source.id, code)):
        return
    certain = list(itertools.takewhile(lambda part: not _holds(part, _Choice), body))
    unknown = dict.fromkeys(names_bound_in(loop))
    for item in items:
        variables = Variables(known | unknown | {target.id: item})
        yield from ((part, variables) for part in certain)


def _holds(node: ast.AST, kinds: UnionType) -> bool:
    return any(isinstance(part, kinds) for part in ast.walk(node))


def _loses_items(name: str, code: str) -> bool:
    return bool(re.search(rf"{name}(?:\.(?:remove|pop|clear)\(|\[.*\] ?=)|del {name}\[", code))
