"""What may follow `%mindlake`. It is not shell syntax: questions hold apostrophes."""

import argparse
import difflib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.masking import cut

_WORD = re.compile(r"""(?:[-\w]+=)?(?:"[^"]*"|'[^']*'(?!\S))|\S+""")
_LONG_FLAG = re.compile(r"--\w[\w-]*")
_JOINED_NUMBER = re.compile(r"^(-n)(?=\d+$)")
_LIKENESS_OF_A_SLIP = 0.8
_VARIABLE = re.compile(r"\{([^\W\d]\w*)\}")
_VARIABLE_CHARACTERS = 4000
_HELP = ("--help", "-h")

Option = tuple[tuple[str, ...], dict[str, Any]]


class Command(NamedTuple):
    takes: str
    """What may follow it, beside its options."""
    does: str
    options: tuple[Option, ...] = ()


def _option(*flags: str, **details: Any) -> Option:
    return flags, details


def _switch(*flags: str) -> Option:
    return _option(*flags, action="store_true")


def _is_switch(details: dict[str, Any]) -> bool:
    return details.get("action") == "store_true"


_SCOPE = _option("--scope", metavar="PATH", default="")
_MODEL = _option("--model")
_VARS = _switch("--vars")
_FILTERS = (
    _option("--scope", "--folder", dest="folder", metavar="PATH"),
    _option("--tag", action="append"),
    _option("--person", action="append"),
    _option("--after", metavar="DATE"),
    _option("--before", metavar="DATE"),
)
_LISTING = (
    _option("-n", "--limit", type=int, default=10, metavar="N"),
    _option("--kind", choices=["code", "prose", "output", "error"]),
)
_AUTONOMY = _option("--autonomy", choices=["read-only", "confirm", "autonomous"])
_ARGUMENT = _option("--to", "--query", dest="argument", default="", metavar="TEXT")
_PARAMETER = _option("-p", "--param", action="append", default=[], metavar="NAME=VALUE")

COMMANDS = {
    "search": Command("WORDS", "Search cells, outputs and notes.", (*_LISTING, *_FILTERS, _VARS)),
    "ask": Command("QUESTION", "Answer, with citations.", (_SCOPE, _MODEL, _AUTONOMY, _VARS)),
    "reuse": Command(
        "WORDS | NOTEBOOK",
        "Insert a cell with what it needs, unrun.",
        (_option("--cell", type=int, metavar="N"), *_FILTERS, _VARS),
    ),
    "related": Command(
        "[PATH]", "The notes closest to one, or to this.", (*_LISTING, *_FILTERS, _VARS)
    ),
    "run": Command(
        "ACTION [PATH ...]", "Run an action.", (_switch("--yes"), _ARGUMENT, _MODEL, _VARS)
    ),
    "tasks": Command("", "The open tasks.", (_SCOPE,)),
    "report": Command(
        "NAME [TOPIC]",
        "Show a report, or save it as a page.",
        (_option("-o", "--output", metavar="FILE"), _SCOPE, _PARAMETER, _MODEL, _VARS),
    ),
    "status": Command("", "The vault, its index and its model."),
    "index": Command(
        "", "Bring the index up to date.", (_switch("--meaning"), _switch("--rebuild"))
    ),
    "undo": Command("[ENTRY]", "Undo the last change.", (_switch("--turn"),)),
    "help": Command("[COMMAND]", "Show this."),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RequestError(f"{message}. See %mindlake help {self.prog}")


def options_of(command: str) -> tuple[Option, ...]:
    return (*COMMANDS[command].options, _option("--vault", metavar="DIR"))


def usage(command: str) -> str:
    def spelled(flags: tuple[str, ...], details: dict[str, Any]) -> str:
        value = "|".join(details.get("choices", ())) or details.get("metavar", flags[0][2:].upper())
        return f"[{flags[0]}]" if _is_switch(details) else f"[{flags[0]} {value}]"

    takes, does, options = COMMANDS[command]
    parts = ["%mindlake", command, *(spelled(*option) for option in options), takes]
    return f"{' '.join(parts).rstrip()}\n    {does}"


def parse(line: str) -> tuple[str, list[str], dict[str, Any]]:
    """The command, its other words with their quotes, and its options."""
    command, *words = _WORD.findall(line) or ["help"]
    if command in _HELP or (words and words[0] in _HELP):
        command, words = "help", [command]
    if command not in COMMANDS:
        raise RequestError(f"There is no %mindlake {command}. Use one of: {', '.join(COMMANDS)}.")
    parser = _Parser(command, add_help=False, allow_abbrev=False)
    for flags, details in options_of(command):
        parser.add_argument(*flags, **details)
    given, rest = _sorted_out(words, options_of(command))
    if rest and not COMMANDS[command].takes:
        parser.error(f"{rest[0]} is not one of its options")
    return command, rest, vars(parser.parse_args(given))


def _sorted_out(words: list[str], options: tuple[Option, ...]) -> tuple[list[str], list[str]]:
    """Options may stand anywhere, but a question may speak of `rm -rf`."""
    is_switch = {flag: _is_switch(details) for flags, details in options for flag in flags}
    given: list[str] = []
    rest: list[str] = []
    remaining: Iterator[str] = iter(words)
    for word in remaining:
        flag, equals, value = _JOINED_NUMBER.sub(r"\1=", word).partition("=")
        if word == "--":
            rest += remaining
        elif flag in is_switch:
            if not (equals or is_switch[flag]):
                value = next(remaining, "")
            has_value = value and unquoted(value) != "--"  # argparse would make a list of that
            given.append(f"{flag}={unquoted(value)}" if has_value else flag)
        elif _LONG_FLAG.fullmatch(flag) and (not rest or _is_a_slip(flag, list(is_switch))):
            raise RequestError(f"There is no option {flag}. To use it as a word, put -- before it.")
        else:
            rest.append(word)
    return given, rest


def _is_a_slip(flag: str, known: list[str]) -> bool:
    """Taken for a word, `--scop churn` would put a question to the whole vault."""
    names = [each.lstrip("-") for each in known]
    return bool(difflib.get_close_matches(flag.lstrip("-"), names, cutoff=_LIKENESS_OF_A_SLIP))


def unquoted(word: str) -> str:
    return re.sub(r"""^(\w+=)?(["'])(.*)\2$""", r"\1\3", word)


def with_variables(value: Any, namespace: dict[str, Any]) -> Any:
    """Put each variable's text in place of its `{name}`. No expression is evaluated."""

    def shown(found: re.Match[str]) -> str:
        if found[1] not in namespace:
            raise RequestError(f"There is no variable {found[1]}.")
        words = str(namespace[found[1]])
        is_long = len(words) > _VARIABLE_CHARACTERS
        return f"{cut(words, 0, _VARIABLE_CHARACTERS)}…" if is_long else words

    if isinstance(value, list):
        return [with_variables(each, namespace) for each in value]
    return _VARIABLE.sub(shown, value) if isinstance(value, str) else value
