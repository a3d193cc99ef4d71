"""Metadata that is not well-formed front matter: conflicted, displaced or badly delimited."""

import itertools
import re
from collections.abc import Iterator

CONFLICT_MARKER = re.compile(r"^(?:<{7,}|\|{7,}|>{7,})(?: .*)?$|^={7,}[ \t]*$", re.MULTILINE)

_CODE_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
# Editors replace hyphens with dashes. A longer rule is a separator, not a mistyped delimiter.
_DELIMITER = re.compile(r" {0,3}(?:[-–—][-–— ]{1,4}|—|\+{2,4}|;;;|\.{3})[ \t]*+(?:#.*|yaml|toml)?")
_METADATA_LINE = re.compile(r"""[ \t]++\S|[-#\[\]{}]|["']?[\w.-]++(?: [\w-]++)?["']? *+[:=]""")


def list_lines_outside_code(text: str) -> list[str]:
    """The lines of `text`, where those of a fenced code block are empty.

    In doubt a line is not code: a fence counts only if it is closed, on the same side of a
    merge conflict that it was opened in.
    """
    lines = text.split("\n")
    fence, fence_index, in_conflict = "", 0, False
    for index, line in enumerate(lines):
        if CONFLICT_MARKER.match(line) and (in_conflict or not fence):
            in_conflict = line[0] == "<" or (in_conflict and line[0] != ">")
            fence = "" if in_conflict else fence
        elif match := _CODE_FENCE.match(line):
            if not fence:
                fence, fence_index = match[1], index
            elif match[1].startswith(fence) and not match[2].strip():
                lines[fence_index : index + 1] = [""] * (index + 1 - fence_index)
                fence = ""
    return lines


def find_metadata_blocks(lines: list[str]) -> Iterator[str]:
    """Each run of `key: value` lines that touches a front matter delimiter."""
    unmarked = (line for line in lines if not CONFLICT_MARKER.match(line))
    for is_metadata, group in itertools.groupby(unmarked, _is_metadata_line):
        if is_metadata and any(map(_DELIMITER.fullmatch, run := list(group))):
            yield "\n".join(run) + "\n"


def _is_metadata_line(line: str) -> bool:
    return bool(_METADATA_LINE.match(line) or _DELIMITER.fullmatch(line))
