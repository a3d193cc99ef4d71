"""Everything by which a note's code may depend on where files are.

Lineage reports only what is sure to be read or written. A move must also know what may be: it needs
the functions that nothing calls, and every other use of a literal that it would rewrite.
"""

import ast
import contextlib
import re
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from types import EllipsisType

from jupyter_mindlake.notes.code import shell
from jupyter_mindlake.notes.code.calls import (
    FUNCTION_NAMES,
    PATH_FUNCTION_NAMES,
    PathVerb,
    Query,
    Use,
    find_path_arguments,
    uses_in,
)
from jupyter_mindlake.notes.code.functions import parameters_of
from jupyter_mindlake.notes.code.literals import Literal
from jupyter_mindlake.notes.code.loops import Comprehension
from jupyter_mindlake.notes.code.strings import (
    UNKNOWN,
    Piece,
    Pieces,
    String,
    get_pieces,
    make_text,
    slice_pieces,
)
from jupyter_mindlake.notes.code.syntax import (
    SQL_MAGICS,
    WRITE_MAGICS,
    Code,
    code_of,
    names_bound_in,
)
from jupyter_mindlake.notes.code.tracing import Tracer
from jupyter_mindlake.notes.code.values import Database, Value, Variables, strip_database_scheme
from jupyter_mindlake.notes.note import Note

Verb = (
    PathVerb
    | typing.Literal["reads", "writes", "imports", "shell", "downloads", "mentions", "transforms"]
)
"""`mentions` is a use that is not understood. `transforms` depends on the exact text."""

_OTHER_LANGUAGES = (".r", ".jl", ".rmd", ".qmd")
_PROSE_MAGICS = ("markdown", "latex", "mindlake")
_QUOTED = re.compile(r""""([^"\n]{1,300})"|'([^'\n]{1,300})'""")
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|--).*", re.MULTILINE)
_HAS_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,9}$")
_LINE_COMMAND = re.compile(r"[ \t]*(?:[\w, ]+=[ \t]*)?(?:!+|%(\w+)|(?=(?:pip|conda|ls|cat) ))")
_SHELL_MAGICS = (None, "ls", "cat", "cp", "mv", "rm", "mkdir", "pip", "conda", "sx", "system")
_FILE_MAGICS: dict[str | None, Verb] = {"run": "runs", "load": "reads", "pycat": "reads"}
_SHELL_VARIABLE = re.compile(r"\$?\{([^{}]*)\}|\$(\w+)")
_SHELL_CALL = re.compile(r"os\.(?:system|popen)|subprocess\..*")
_ONLY_SHOWS = re.compile(r"print|display|len|debug|info|warning|warn|error|exception|\w*Error")
_SUGGESTS_A_PATH = re.compile(
    r"dir|path|root|folder|file|load|save|dataset|pretrained", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Reference:
    verb: Verb
    name: Pieces
    """A path or, for `imports`, a dotted name."""
    directory: Pieces | None
    """The working directory. None if it is not known."""
    cell: int | None
    line: int
    is_path: bool = True
    """False for a string that nothing marks as a path, such as `"data"`."""
    follows_unknown_writes: bool = False
    """Code before it, such as `!unzip`, may have made files that it does not name."""


@dataclass(frozen=True)
class References:
    found: list[Reference]
    """In the order of execution."""
    literals: dict[ast.Constant, Literal]


def find_references(note: Note) -> References:
    tracer = _ReferenceTracer(note.path)
    for code in code_of(note):
        tracer.follow(code)
    if note.path.lower().endswith(_OTHER_LANGUAGES):
        chunks = (block.text for block in note.blocks if block.kind == "code")
        tracer.follow(Code(None, "\n".join(chunks), []))
    return tracer.finish()


class _ReferenceTracer(Tracer):
    def __init__(self, path: str) -> None:
        super().__init__(path, FUNCTION_NAMES | PATH_FUNCTION_NAMES)
        self._found: list[Reference] = []
        self._assigned: list[Reference] = []
        """These count as mentions only if no use of them is seen: another file may import them."""
        self._literals: dict[ast.Constant, Literal] = {}
        self._unvisited: dict[ast.AST, Code] = {}
        self._claimed: set[ast.AST] = set()
        """Expressions whose value is recorded by their parent, or does not matter."""
        self._labels: dict[ast.AST, str] = {}
        self._transformed: set[ast.AST] = set()
        self._code, self._line = Code(None, "", []), 1
        self._cell_text = ""
        self._placeholders: dict[ast.AST, str] = {}
        """The cell's text for each `...`, which the parser is shown for `!ls` or `%run`."""
        self._is_muted = self._made_unnamed_files = False

    def finish(self) -> References:
        while self._unvisited:
            function, self._code = next(iter(self._unvisited.items()))
            del self._unvisited[function]
            with contextlib.suppress(RecursionError):
                self._visit_uncalled(function)
        used = {piece.origin for each in self._found for piece in each.name}
        unused = [
            each
            for each in self._assigned
            if any(piece.is_literal and piece.origin not in used for piece in each.name)
        ]
        return References([*self._found, *unused], self._literals)

    def _record_code(self, code: Code) -> None:
        self._code, self._line, self._is_muted = code, 1, False
        whole = ast.Constant(code.text)
        text = self._cell_text = make_text(Piece(code.text, whole))
        self._literals[whole] = Literal(code, whole)
        for node in (node for statement in code.statements for node in ast.walk(statement)):
            self._index_node(node)
        self._made_unnamed_files |= any(map(shell.makes_unnamed_files, shell.commands_in(code)))
        heading = code.text.partition("\n")[0]
        body = make_text(*slice_pieces(text.pieces, len(heading), len(code.text)))
        if code.magic in SQL_MAGICS:
            arguments = slice_pieces(text.pieces, len(f"%%{code.magic}"), len(code.text))
            self._record_sql_magic(make_text(*arguments) if heading else body)
        elif code.magic in WRITE_MAGICS:
            for span in shell.find_words(heading)[1:][-1:]:
                self._add("writes", slice_pieces(text.pieces, *span))
        elif code.magic in shell.SHELLS:
            self._record_command(_COMMENT_LINE.sub("", body), self._globals)
        elif not code.statements and code.magic not in _PROSE_MAGICS:  # such as R, or Python 2
            for found in _QUOTED.finditer(_COMMENT_LINE.sub("", code.text)):
                self._add("mentions", (Piece(found[1] or found[2]),), is_path=False)

    def _index_node(self, node: ast.AST) -> None:
        """Note what the context of an expression says about its value."""
        match node:
            case ast.Constant(value=str()):
                self._literals[node] = Literal(self._code, node)
            case ast.Constant(value=EllipsisType()):
                self._placeholders[node] = self._cell_text
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() | ast.ClassDef():
                self._unvisited[node] = self._code
            case ast.Expr(value=value) | ast.Assert(msg=ast.expr() as value):
                self._claimed.add(value)
            case ast.keyword(arg="help" | "description", value=value):
                self._claimed.add(value)
            case ast.keyword(arg=str(name), value=value):
                self._labels[value] = name
            case ast.Call(func=function, args=arguments):
                name = getattr(function, "attr", None) or getattr(function, "id", "")
                self._labels |= dict.fromkeys(arguments, name)
                self._claimed.update(arguments if _ONLY_SHOWS.fullmatch(name) else ())
                if isinstance(function, ast.Attribute):
                    self._transformed.add(function.value)
            case ast.Subscript() | ast.Compare():
                self._transformed.update(ast.iter_child_nodes(node))

    def _visit(self, node: ast.AST, known: Variables) -> None:
        if not self._callers:
            self._line = getattr(node, "lineno", self._line)
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in _list_modules(node):
                self._add("imports", (Piece(name),))
        elif isinstance(node, ast.Constant) and node in self._placeholders:
            self._record_line_command(self._placeholders[node], node.lineno, known)
        elif isinstance(node, ast.expr) and (strings := _list_strings(known.value_of(node))):
            self._steps_left -= 1
            if node not in self._claimed:
                verb: Verb = "transforms" if node in self._transformed else "mentions"
                label = self._labels.get(node, "")
                self._add_all([self._describe_string(verb, each, label) for each in strings])
            self._visit_unknown_parts(node, known)
            return
        elif isinstance(node, ast.Call):
            self._claim_arguments(node, known)
        super()._visit(node, known)

    def _visit_unknown_parts(self, node: ast.AST, known: Variables) -> None:
        """The operands that a string's value says nothing about, such as a call in an f-string."""
        for child in ast.iter_child_nodes(node):
            is_known = isinstance(child, ast.expr) and _list_strings(known.value_of(child))
            if is_known or isinstance(child, ast.Attribute):
                self._visit_unknown_parts(child, known)
            else:
                self._visit(child, known)

    def _assign(self, targets: list[ast.expr], source: ast.expr, known: Variables) -> None:
        self._labels[source] = ast.unparse(targets[0])
        if all(isinstance(target, ast.Name) for target in targets):
            self._record_assignment(source, known)
        super()._assign(targets, source, known)

    def _record_assignment(self, source: ast.expr, known: Variables) -> None:
        self._claimed.add(source)
        for string in () if self._is_muted else _list_strings(known.value_of(source)):
            label = self._labels.get(source, "")
            self._assigned.append(self._describe_string("mentions", string, label))

    def _visit_parts(self, node: ast.AST, known: Variables) -> None:
        """A loop over a literal list is visited for each item, whether or not it may skip one."""
        if not isinstance(node, ast.For | Comprehension) or self._steps_left <= 0:
            return super()._visit_parts(node, known)
        loop = node if isinstance(node, ast.For) else node.generators[0]
        items = known.value_of(loop.iter)
        if not (items and isinstance(items, tuple) and isinstance(loop.target, ast.Name)):
            return super()._visit_parts(node, known)
        self._record_assignment(loop.iter, known)
        self._claimed.add(loop.target)
        directory, unknown = self._directory, dict.fromkeys(names_bound_in(node))
        for item in items:
            variables = Variables(known | unknown | {loop.target.id: item})
            for part in ast.iter_child_nodes(node):
                self._visit(part, variables)
            if self._steps_left <= 0:  # the other items are covered as one unknown value
                return super()._visit_parts(node, known)
        was_muted, self._is_muted, self._directory = self._is_muted, True, directory
        super()._visit_parts(node, known)  # only for the variables that the loop leaves
        self._is_muted = was_muted
        return None

    def _visit_rounds(self, loop: ast.For | Comprehension, known: Variables) -> None:
        """`_visit_parts` has unrolled the loop."""

    def _visit_uncalled(self, definition: ast.AST) -> None:
        self._callers, self._is_muted = [], False
        known = Variables(self._globals)
        if isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            known |= parameters_of(definition, ast.Call(ast.Name(""), [], []), known)
            for default in filter(None, [*definition.args.defaults, *definition.args.kw_defaults]):
                self._record_assignment(default, self._globals)
        for part in ast.iter_child_nodes(definition):
            if not isinstance(part, ast.arguments):
                self._visit(part, known)

    def _claim_arguments(self, call: ast.Call, known: Variables) -> None:
        if function := self._get_followed_function(call, known):
            if not self._is_muted:
                self._unvisited.pop(function, None)
            for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
                self._record_assignment(argument, known)
        elif _SHELL_CALL.fullmatch(known.name_of(call.func)):
            self._claimed.update(call.args[:1])
        else:
            self._claimed.update(filter(None, (use.expression for use in uses_in(call, known))))
            for each in find_path_arguments(call, known):
                self._claimed.update([each.expression, *(call.args if each.pattern else ())])

    def _record_call(self, call: ast.Call, known: Variables) -> None:
        if _SHELL_CALL.fullmatch(known.name_of(call.func)) and call.args:
            for command in _list_strings(known.value_of(call.args[0])):
                self._record_words(get_pieces(command))
        for use in uses_in(call, known):
            if isinstance(use, Query):
                self._record_query(use)
            elif use.database is None and use.verb != "may write":
                self._record_use(use.verb, use, known)
        for verb, expression, pattern in find_path_arguments(call, known):
            if isinstance(value := known.value_of(expression), String):
                path = strip_database_scheme(value) if isinstance(value, str) else value
                self._add(verb, (*get_pieces(path), *pattern))

    def _record_use(self, verb: Verb, use: Use, known: Variables) -> None:
        self._made_unnamed_files |= use.expression is None and verb == "writes"
        for name in _list_strings(use.name or known.value_of(use.expression)):
            self._add(verb, get_pieces(name))

    def _record_query(self, query: Query) -> None:
        quoted = [found.span(found.lastindex or 0) for found in _QUOTED.finditer(query.sql)]
        verbs: dict[str, Verb] = {}
        if any(_HAS_SUFFIX.search(query.sql[start:end]) for start, end in quoted):
            from jupyter_mindlake.notes.code import sql  # sqlglot is slow to import

            for use in sql.uses_of(query):
                if use.database is None:
                    verbs[use.name] = "writes" if use.verb == "writes" else "reads"
        for start, end in quoted:
            verb = verbs.get(query.sql[start:end], "mentions")
            name = slice_pieces(get_pieces(query.sql), start, end)
            self._add(verb, name, is_path=verb != "mentions")

    def _record_line_command(self, text: str, line_number: int, known: Variables) -> None:
        lines = text.split("\n", line_number - 1)
        start = len(text) - len(lines[-1])
        if not (opening := _LINE_COMMAND.match(text, start)):
            return
        command = shell.read_line(text, opening.end())
        pieces = slice_pieces(get_pieces(text), opening.end(), opening.end() + len(command))
        if verb := _FILE_MAGICS.get(opening[1]):
            self._record_file_magic(verb, make_text(*pieces), known)
        elif opening[1] in SQL_MAGICS:
            self._record_sql_magic(make_text(*pieces))
        elif opening[1] in _SHELL_MAGICS:
            self._record_command(command, known)

    def _record_sql_magic(self, text: str) -> None:
        """`text` is a query, which may follow the URL of its database."""
        for span in shell.find_words(text.partition("\n")[0]):
            word = make_text(*slice_pieces(get_pieces(text), *span))
            if (path := strip_database_scheme(word)) not in (word, "", ":memory:"):
                self._add("reads", get_pieces(path))
        self._record_query(Query(text, Database("")))

    def _record_file_magic(self, verb: Verb, arguments: str, known: Variables) -> None:
        spans = [span for span in shell.find_words(arguments) if arguments[span[0] :][:1] != "-"]
        if not spans:
            return
        word = make_text(*slice_pieces(get_pieces(arguments), *spans[0]))
        if "-m" in arguments[: spans[0][0]].split():
            self._add("imports", (Piece(str(word)),))
        else:
            name = _interpolate(word, known)
            has_suffix = _HAS_SUFFIX.search(make_text(*name)) or UNKNOWN in name
            self._add(verb, name if has_suffix else (*name, Piece(".py")))
        self._record_command(arguments[spans[0][1] :].lstrip("'\""), known)

    def _record_command(self, command: str, known: Variables) -> None:
        self._record_words(_interpolate(str(command), known))

    def _record_words(self, command: Pieces) -> None:
        text = make_text(*command)
        for start, end in shell.find_words(text):
            is_path = shell.takes_paths(text, start)
            self._add("shell", slice_pieces(command, start, end), is_path=is_path)
            if "://" in (word := text[start:end]):  # a download keeps the last part of its name
                name = word.partition("?")[0].rpartition("/")[2]
                self._add("downloads", (Piece(name),), is_path=False)

    def _describe_string(self, verb: Verb, string: String, label: str) -> Reference:
        is_path = getattr(string, "is_path", False) or bool(_SUGGESTS_A_PATH.search(label))
        return self._describe(verb, get_pieces(string), is_path=is_path)

    def _describe(self, verb: Verb, name: Pieces, *, is_path: bool) -> Reference:
        text = "".join(piece.text for piece in name)
        return Reference(
            verb,
            name,
            None if self._directory is None else get_pieces(self._directory),
            self._code.cell,
            self._line,
            is_path or "/" in text or bool(_HAS_SUFFIX.search(text)),
            self._made_unnamed_files,
        )

    def _add(self, verb: Verb, name: Pieces, *, is_path: bool = True) -> None:
        self._add_all([self._describe(verb, name, is_path=is_path)])

    def _add_all(self, references: list[Reference]) -> None:
        if not self._is_muted:
            self._found += references


def _list_strings(value: Value) -> list[String]:
    items = value if isinstance(value, tuple) else (value,)
    return [item for item in items if isinstance(item, String)]


def _list_modules(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    """Each name that may be a module. That of a relative import begins with dots."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
        return
    package = "." * node.level + (node.module or "")
    yield package
    separator = "." if node.module else ""
    yield from (f"{package}{separator}{alias.name}" for alias in node.names)


def _interpolate(command: str, known: Variables) -> Pieces:
    """Expand `{name}` and `$name` as IPython does."""
    pieces, position = list[Piece](), 0
    for found in _SHELL_VARIABLE.finditer(command):
        pieces += slice_pieces(get_pieces(command), position, found.start())
        pieces += get_pieces(known.get(found[1] or found[2]))
        position = found.end()
    return (*pieces, *slice_pieces(get_pieces(command), position, len(command)))
