"""Shell commands are not traced, but a file that one may have made must not be called missing."""

import re

from jupyter_mindlake.notes.code.syntax import Code

SHELLS = ("bash", "sh", "script", "sx", "system")
_COMMAND = re.compile(
    r"^[ \t]*+(?:[\w, ]++=[ \t]*)?(?:!|%(?=run |cp |mv ))((?:.*\\\n)*.*)", re.MULTILINE
)
_ONLY_LOOKS = re.compile(r"\s*(?:ls|cat|head|tail|wc|du|grep|echo|mkdir|rm|pip|conda)\b[^>&;]*")
_MAKES_ANYTHING = re.compile(
    r"(?<![\w.-])(?:unzip|tar|gunzip|gzip|bunzip2|xz|7z|unrar|git|gdown|kaggle|dvc|aws|gsutil|hf"
    r"|huggingface-cli|rsync|make|run|bash|sh|python3?|Rscript|java)\s|[${*]"
)
_WORD = re.compile(r"""[^\s"'<>|&;=?]+""")
_LINE = re.compile(r"(?:.*\\\n)*.*")
_FILE_COMMAND = re.compile(
    r"(?:^|[\n;&|])\s*(?:ls|cd|cp|mv|rm|du|find|tree|mkdir|tar|zip|unzip|rsync)\s[^\n;&|]*\Z"
)
_ARGUMENT = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|([^\s"'<>|&;=()]+)""")


def commands_in(code: Code) -> list[str]:
    """Those that may write a file."""
    lines = code.text.split("\n")[1:] if code.magic in SHELLS else _COMMAND.findall(code.text)
    return [line for line in lines if not _ONLY_LOOKS.fullmatch(line)]


def names_in(command: str) -> set[str]:
    """A download or a copy keeps the last part of its source's name."""
    return {name for word in _WORD.findall(command) for name in (word, word.rpartition("/")[2])}


def find_words(command: str) -> list[tuple[int, int]]:
    """The span of each word, without its quotes."""
    return [found.span(found.lastindex or 0) for found in _ARGUMENT.finditer(command)]


def read_line(text: str, start: int) -> str:
    """From `start` to the end of the line, and over each escaped line break."""
    found = _LINE.match(text, start)
    return found[0] if found else ""


def takes_paths(command: str, index: int) -> bool:
    """Whether the word at `index` is an argument of a program that works on files."""
    return bool(_FILE_COMMAND.search(command, max(command.rfind("\n", 0, index), 0), index))


def makes_unnamed_files(command: str) -> bool:
    return bool(_MAKES_ANYTHING.search(command))
