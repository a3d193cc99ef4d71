"""A notebook's own functions, whose bodies are traced where they are called."""

import ast

from jupyter_mindlake.notes.code.values import Value, Variables


class Functions:
    def __init__(self, names: frozenset[str]) -> None:
        """`names` holds the last part of the name of every call that matters."""
        self._names = names
        self._matters: dict[ast.FunctionDef, bool] = {}

    def matters(self, function: ast.FunctionDef, known: Variables) -> bool:
        """Whether a call may touch data or set a global. Most do neither, and are passed over."""
        if function not in self._matters:
            self._matters[function] = False  # it may call itself
            self._matters[function] = any(self._counts(n, known) for n in ast.walk(function))
        return self._matters[function]

    def _counts(self, node: ast.AST, known: Variables) -> bool:
        if not isinstance(node, ast.Call):
            return isinstance(node, ast.Global)
        if isinstance(node.func, ast.Attribute):
            return node.func.attr in self._names
        inner = known.get(node.func.id) if isinstance(node.func, ast.Name) else None
        if isinstance(inner, ast.FunctionDef):
            return self.matters(inner, known)
        return known.name_of(node.func).rpartition(".")[2] in self._names


def parameters_of(
    function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, call: ast.Call, known: Variables
) -> dict[str, Value]:
    spec = function.args
    in_order = [each.arg for each in (*spec.posonlyargs, *spec.args)]
    given: dict[str, ast.expr | None] = dict.fromkeys(in_order)
    given |= {each.arg: None for each in (spec.vararg, spec.kwarg) if each}
    given |= zip(reversed(in_order), reversed(spec.defaults), strict=False)
    given |= zip((each.arg for each in spec.kwonlyargs), spec.kw_defaults, strict=True)
    if any(isinstance(a, ast.Starred) for a in call.args) or not all(k.arg for k in call.keywords):
        return dict.fromkeys(given)
    given |= zip(in_order, call.args, strict=False)
    given |= {each.arg: each.value for each in call.keywords if each.arg in given}
    return {name: known.value_of(node) for name, node in given.items()}
