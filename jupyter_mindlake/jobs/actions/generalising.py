"""An edit to one file, as steps that fit other files too."""

import difflib
import posixpath
import re
from collections.abc import Iterator

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.jobs.actions.macros import MacroStep

_TOKEN = re.compile(r"\w+|\W")
_SHORTEST_TO_GO_BY = 4


def steps_between(before: Content, after: Content) -> Iterator[MacroStep]:
    old, new = _unlocked_text(before), _unlocked_text(after)
    kept = old.rstrip("\n")
    if new.startswith(f"{kept}\n"):
        yield MacroStep("append", new=new.removeprefix(kept).strip("\n"))
        return
    lines, new_lines = old.splitlines(True), new.splitlines(True)
    changes = difflib.SequenceMatcher(None, lines, new_lines).get_opcodes()
    for verb, start, end, new_start, new_end in changes:
        if verb == "equal":
            continue
        # A replacement needs text to hold on to: the lines above, or failing that the one below.
        while start and new_start and not "".join(lines[start:end]).strip():
            start, new_start = start - 1, new_start - 1
        if not "".join(lines[start:end]).strip():
            end, new_end = end + 1, new_end + 1
        yield _narrowed("".join(lines[start:end]), "".join(new_lines[new_start:new_end]))


def _unlocked_text(content: Content) -> str:
    sources = enumerate(content.sources)
    return "\n\n".join(source for index, source in sources if index not in content.locked)


def _narrowed(old: str, new: str) -> MacroStep:
    """Only the words that differ, so that it fits other files too."""
    was, now = _TOKEN.findall(old), _TOKEN.findall(new)
    head = len(posixpath.commonprefix([was, now]))
    tail = len(posixpath.commonprefix([was[head:][::-1], now[head:][::-1]]))
    gone, came = ("".join(tokens[head : len(tokens) - tail]) for tokens in (was, now))
    if len(gone.strip()) < _SHORTEST_TO_GO_BY:
        return MacroStep("replace", old.rstrip("\n"), new.rstrip("\n"))
    return MacroStep("replace", gone, came)
