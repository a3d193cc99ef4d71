"""Correcting a note's prose, and nothing else in it."""

import asyncio
import difflib
import re
from dataclasses import replace

from jupyter_mindlake.connections.model import Message, Prompt
from jupyter_mindlake.jobs.actions import replies
from jupyter_mindlake.jobs.actions.passages import PROTECTED, passages_of, require_own_prose
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.text.meaning import has_same_facts
from jupyter_mindlake.text.units import CASE_SENSITIVE_WORD

_EXAMPLE = [
    Message("user", "We ran teh `fit_model` step twice, and the the resluts was stable."),
    Message("assistant", "We ran the `fit_model` step twice, and the results were stable."),
]
_SYMBOL = r"[<>=±$€£¥%]"
_LINE_MARK = r"^[ \t]*(?:#+|[-*>|]|\[.\])"
_UNTOUCHABLE = re.compile(
    "|".join([PROTECTED.pattern, CASE_SENSITIVE_WORD.pattern, _SYMBOL, _LINE_MARK]), re.MULTILINE
)
_LEAST_BYTES = 16
_LEAST_LIKENESS = 0.7


async def proofread(work: Work) -> ActionResult:
    note = await work.note()
    require_own_prose(note)
    proposals, unchecked = [], 0
    async with work.completer() as complete:
        passages = await passages_of(note, min(complete.room // 2, 4000), joined=False)
        for passage in work.each([p for p in passages if len(p.text.encode()) >= _LEAST_BYTES]):
            old = passage.text
            new = replies.unwrapped(await complete(prompt_for(work.instruction, old)), old)
            if not await asyncio.to_thread(_is_a_correction, old, new):
                await complete.reject()
                unchecked += 1
            elif new != old:
                proposal = passage.proposing(work.path, new)
                proposals.append(replace(proposal, detail=_words_changed(old, new)))
    remark = "" if proposals else "No mistakes were found."
    if unchecked:
        remark = f"Paragraphs not checked, as the model rewrote them: {unchecked}."
    return ActionResult(work.path, remark, proposals=proposals)


def prompt_for(instruction: str, paragraph: str) -> Prompt:
    messages = [*_EXAMPLE, Message("user", paragraph)]
    return Prompt(instruction, messages, max_tokens=len(paragraph.encode()) + 20, background=True)


def _is_a_correction(old: str, new: str) -> bool:
    """A model that rewrote the paragraph, or touched code, maths, figures or links, is ignored."""
    if _UNTOUCHABLE.findall(old) != _UNTOUCHABLE.findall(new):
        return False
    if not has_same_facts(old, new):
        return False
    if abs(len(new) - len(old)) > 12 + len(old) // 10:  # a sentence has come or gone
        return False
    return _likeness(old.split(), new.split()) >= _LEAST_LIKENESS or _likeness(old, new) >= 0.85


def _words_changed(old: str, new: str) -> str:
    """A diff of whole lines hides a comma in a long paragraph."""
    was, now = old.split(), new.split()
    changes = difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
    return "; ".join(
        f"{' '.join(was[a:b]) or '∅'} → {' '.join(now[c:d]) or '∅'}"
        for verb, a, b, c, d in changes
        if verb != "equal"
    )


def _likeness(old: str | list[str], new: str | list[str]) -> float:
    return difflib.SequenceMatcher(None, old, new, autojunk=False).ratio()
