"""Giving a note's prose structure, in its own words."""

import asyncio
import difflib
import re
from collections import Counter

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import is_meaning_warning, losses
from jupyter_mindlake.connections.model import Message, Prompt
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.jobs.actions import replies
from jupyter_mindlake.jobs.actions.passages import PROTECTED, passages_of, require_own_prose
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.text.meaning import has_same_facts
from jupyter_mindlake.text.units import CASE_SENSITIVE_WORD

_EXAMPLES = [
    Message("user", "##setup"),
    Message("assistant", "## Setup"),
    Message("user", "it took  12 s . we ran it twice\nsteps\n* install `tool`\n*   run it"),
    Message("assistant", "It took 12 s. We ran it twice.\n\nSteps:\n\n- Install `tool`\n- Run it"),
    Message("user", "The model is [stable](fit.md).\n\n1. Fit\n2. Test"),
    Message("assistant", "The model is [stable](fit.md).\n\n1. Fit\n2. Test"),
]
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)]", re.MULTILINE)
_LIST_ITEM = re.compile(r"^([ \t]*)(?:[-*+]|\d+[.)]) ", re.MULTILINE)
_TICK = re.compile(r"\[[xX]\]")
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)
_EMPHASIS = re.compile(r"(\*\*|__)\S.*?\1|^#+ ", re.MULTILINE)  # bold may become a heading
_LINE_MARKS = re.compile(r"^=+$|^[ \t>]*(?:\d+[.)]|\+)?", re.MULTILINE)
_WORD_OR_SIGN = re.compile(r"[^\W_]+|[<>=±≤≥≈~+/^×°→$€£¥%]|(?<!\S)-(?=\d)|(?<=\d)\*(?=\d)")


async def clean_up(work: Work) -> ActionResult:
    note = await work.note()
    require_own_prose(note)
    proposals, harms = [], list[str]()
    async with work.completer() as complete:
        size = min(complete.room // 3, 6000)
        for passage in work.each(await passages_of(note, size, joined=not complete.is_small)):
            messages = [*_EXAMPLES, Message("user", passage.text)]
            limit = len(passage.text.encode()) + 40
            prompt = Prompt(work.instruction, messages, max_tokens=limit, background=True)
            new = replies.unwrapped(await complete(prompt), passage.text)
            if harm := await asyncio.to_thread(_harm, passage.text, new):
                await complete.reject()
                harms.append(harm)
            elif new != passage.text:
                proposals.append(passage.proposing(work.path, new))
    if not harms:
        return ActionResult(
            work.path, "" if proposals else "It is tidy already.", proposals=proposals
        )
    why = " ".join(["the model's version is not faithful.", *list(dict.fromkeys(harms))[:3]])
    if not proposals:
        raise ChangeError(f"Nothing was changed, as {why}")
    return ActionResult(work.path, f"Some passages stay as they are, as {why}", proposals=proposals)


def _harm(old: str, new: str) -> str:
    """A sentence on what is wrong with the new version. Empty if nothing is."""
    before, after = (Content("passage.md", text.encode()) for text in (old, new))
    warnings = losses(before, after)
    if not all(map(is_meaning_warning, warnings)):
        return " ".join(warnings)
    for marks_in in (_LIST_ITEM.findall, _LIST_NUMBER.findall, _nested_items):
        if len(marks_in(new)) < len(marks_in(old)):
            return "Takes a list apart."
    if len(_EMPHASIS.findall(new)) < len(_EMPHASIS.findall(old)):
        return "Drops emphasis."
    old_parts, new_parts = _fixed_parts(old), _fixed_parts(new)
    for verb, parts in (("Drops", old_parts - new_parts), ("Adds", new_parts - old_parts)):
        if parts:
            return f"{verb} “{next(iter(parts))[:80]}”."
    if rewording := _rewording(old, new) or " ".join(warnings):
        return rewording
    return "" if has_same_facts(old, new) else "Changes a figure or a negation."


def _nested_items(text: str) -> list[int]:
    """Their indents. A list that is indented as a whole has none."""
    indents = [len(indent.expandtabs(4)) for indent in _LIST_ITEM.findall(text)]
    outermost = min(indents, default=0)
    return [indent for indent in indents if indent >= outermost + 2]


def _rewording(old: str, new: str) -> str:
    """A heading may be added. Nothing else may be said differently."""
    letters = _letters(old)
    without_added_headings = _HEADING.sub(
        lambda heading: heading[0] if _letters(heading[0]) in letters else "", new
    )
    if letters in (_letters(new), _letters(without_added_headings)):
        return ""
    was, now = _words(old), _words(without_added_headings)
    changes = difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
    _, start, end, new_start, new_end = next(each for each in changes if each[0] != "equal")
    if dropped := was[start:end]:
        return f"Drops “{' '.join(dropped[:12])}”."
    return f"Adds “{' '.join(now[new_start:new_end][:12])}”."


def _letters(text: str) -> str:
    """Without the spaces, which a clean-up may move."""
    return "".join(_words(text))


def _words(text: str) -> list[str]:
    return _WORD_OR_SIGN.findall(_LINE_MARKS.sub("", text).casefold())


def _fixed_parts(text: str) -> Counter[str]:
    patterns = (PROTECTED, CASE_SENSITIVE_WORD, _TICK)
    return Counter(part for pattern in patterns for part in pattern.findall(text))
