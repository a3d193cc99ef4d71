"""Following a note's code from top to bottom, with its variables and its working directory."""

import ast
import contextlib
import posixpath
import re
from abc import ABC, abstractmethod

from jupyter_mindlake.notes.code.functions import Functions, parameters_of
from jupyter_mindlake.notes.code.loops import Comprehension, rounds
from jupyter_mindlake.notes.code.strings import (
    Piece,
    Symbol,
    get_pieces,
    is_absolute,
    join_path,
    make_string,
    make_text,
)
from jupyter_mindlake.notes.code.syntax import LOCKED, Code, branches_of, names_bound_in
from jupyter_mindlake.notes.code.values import Imported, Variables, imported_by

_SHELL_VARIABLE = re.compile(r"[{$]")
_MAX_CALL_DEPTH = 3
_MAX_STEPS = 200_000
"""Past these, calls and loops are no longer followed."""
_Branching = ast.If | ast.Try | ast.Match | ast.For | ast.While | ast.AsyncFor


class Tracer(ABC):
    """Evaluates the code. A subclass records what it needs of each cell and each call."""

    def __init__(self, path: str, function_names: frozenset[str]) -> None:
        """A note's own function is followed if it calls one of `function_names`."""
        start = Piece(posixpath.dirname(path) or ".", Symbol.START_DIRECTORY)
        self._directory: str | None = make_text(start)
        """The working directory, or None after a change to one that is not known."""
        self._globals, self._functions = Variables(), Functions(function_names)
        if path.lower().endswith(".py"):
            self._globals["__file__"] = make_text(Piece(path, Symbol.FILE))
        self._code_so_far = ""
        self._callers: list[ast.Call] = []
        self._steps_left = _MAX_STEPS

    def follow(self, code: Code) -> None:
        self._callers = []
        self._code_so_far += f"\n{code.text}"
        if code.magic == LOCKED:  # it may have set any variable
            for name, value in self._globals.items():
                self._globals[name] = value if isinstance(value, Imported) else None
        with contextlib.suppress(RecursionError):  # an expression of a thousand terms
            self._record_code(code)
            for statement in code.statements:
                self._visit(statement, self._globals)

    @abstractmethod
    def _record_code(self, code: Code) -> None:
        """Called before the statements of `code` are visited."""

    @abstractmethod
    def _record_call(self, call: ast.Call, known: Variables) -> None:
        """Called after the arguments are visited, for each call that is not followed."""

    def _visit(self, node: ast.AST, known: Variables) -> None:
        self._steps_left -= 1
        match node:
            case ast.Constant() | ast.Name() | ast.Lambda():
                pass
            case ast.Import() | ast.ImportFrom():
                known.update(imported_by(node))
            case ast.FunctionDef():
                known[node.name] = node  # its body counts where it is called
            case ast.Global(names=names):
                self._globals.update(dict.fromkeys(names))
            case ast.ClassDef() | ast.AsyncFunctionDef():
                known[node.name] = None
            case ast.Assign(targets=targets, value=value):
                self._assign(targets, value, known)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign([target], value, known)
            case ast.withitem(context_expr=value, optional_vars=ast.expr() as target):
                self._assign([target], value, known)
            case _:
                self._visit_parts(node, known)

    def _visit_parts(self, node: ast.AST, known: Variables) -> None:
        if isinstance(node, ast.For | Comprehension):
            self._visit_rounds(node, known)
        if isinstance(node, _Branching):
            self._visit_branches(node, known)
            return
        if isinstance(node, Comprehension):
            loops = (name for loop in node.generators for name in names_bound_in(loop.target))
            known = Variables(known | dict.fromkeys(loops))
        for child in ast.iter_child_nodes(node):
            self._visit(child, known)
        if isinstance(node, ast.Call):
            self._call(node, known)
        elif isinstance(node, ast.AugAssign | ast.NamedExpr | ast.Delete):
            known.update(dict.fromkeys(names_bound_in(node)))

    def _visit_rounds(self, loop: ast.For | Comprehension, known: Variables) -> None:
        for part, variables in rounds(loop, known, self._code_so_far):
            if self._steps_left <= 0:
                return
            self._visit(part, variables)

    def _visit_branches(self, node: ast.AST, known: Variables) -> None:
        """Afterwards a variable is known only if every way through leaves it the same."""
        bound, directory = names_bound_in(node), self._directory
        loops = isinstance(node, ast.For | ast.While | ast.AsyncFor)
        ends: list[Variables] = []
        for branch in branches_of(node):
            ends.append(Variables(known | dict.fromkeys(bound if loops else ())))
            for part in branch:
                self._visit(part, ends[-1])
        for name in bound:
            values = {end[name] for end in ends if name in end}
            known[name] = values.pop() if len(values) == 1 else None
        after = self._directory
        if not (directory and after and posixpath.normpath(directory) == posixpath.normpath(after)):
            self._directory = None  # as in `if on_colab: os.chdir(...)`

    def _assign(self, targets: list[ast.expr], source: ast.expr, known: Variables) -> None:
        self._visit(source, known)
        value = known.value_of(source)
        for target in targets:
            plain = isinstance(target, ast.Name)
            known.update(dict.fromkeys(names_bound_in(target), value if plain else None))

    def _call(self, call: ast.Call, known: Variables) -> None:
        if function := self._get_followed_function(call, known):
            inner = Variables(self._globals | parameters_of(function, call, known))
            self._callers.append(call)
            for statement in function.body:
                self._visit(statement, inner)
            self._callers.pop()
            return
        self._record_call(call, known)
        if known.name_of(call.func) == "os.chdir":
            self._change_directory(known.text_of(call.args[0]) if call.args else None, known)

    def _get_followed_function(self, call: ast.Call, known: Variables) -> ast.FunctionDef | None:
        function = known.get(call.func.id) if isinstance(call.func, ast.Name) else None
        if isinstance(function, ast.FunctionDef) and self._functions.matters(function, known):
            is_in_budget = len(self._callers) < _MAX_CALL_DEPTH and self._steps_left > 0
            return function if is_in_budget else None
        return None

    def _change_directory(self, name: str | None, known: Variables) -> None:
        for variables in (known, self._globals):  # `root = os.getcwd()` keeps the old directory
            for variable, value in variables.items():
                pieces = get_pieces(value)
                if pieces and pieces[0].origin is Symbol.WORKING_DIRECTORY:
                    variables[variable] = make_string([*get_pieces(self._directory), *pieces[1:]])
        if name and not _SHELL_VARIABLE.search(name):
            self._directory = resolve_path(self._directory, name)
        else:
            self._directory = None


def resolve_path(directory: str | None, name: str) -> str | None:
    """`name` from the vault's root, not normalized. None if it needs an unknown `directory`."""
    path = name if is_absolute(get_pieces(name)) else join_path([directory, name])
    return path if isinstance(path, str) else None
