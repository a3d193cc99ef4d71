"""Writing down "Remember that…" and its corrections, where the model does not."""

import asyncio
import contextlib
import dataclasses
import datetime
import re

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.sources import content_terms
from jupyter_mindlake.changes.plan import Plan
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.memory import pages, preferences
from jupyter_mindlake.memory.names import names_in, page_named_in
from jupyter_mindlake.memory.wiki import Rewrite

_REQUEST = re.compile(
    r"\s*(?:please,? )?(?:remember|note down|don['’]t forget)(?: that\b[:,]?|:)\s*([^?]*\w[^?]*)"
    r"|\s*(from now on\b[^?]*\w[^?]*)",
    re.IGNORECASE,
)
_CORRECTION = re.compile(r"\s*(?:correction[:,]|actually,?|no,)\s+([^?]*\w[^?]*)", re.IGNORECASE)
_PREFERENCE = re.compile(
    r"from now on|I (?:\w+ )?(?:prefer|like|want|dislike|hate)\b|you should|always|never|call me",
    re.IGNORECASE,
)
_LEAST_SHARED_WITH_WHAT_IS_CORRECTED = 0.6
_LONGEST_MESSAGE = 500
_MISCELLANY = "Remembered"


def asks_to_remember(message: str) -> bool:
    return len(message) <= _LONGEST_MESSAGE and bool(_REQUEST.fullmatch(message))


async def write_down(desk: Desk, message: str) -> Card | None:
    """None if the message neither asks for that nor corrects something on a page."""
    if len(message) > _LONGEST_MESSAGE:
        return None
    if request := _REQUEST.fullmatch(message):
        statement = _as_sentence(request[1] or request[2])
        if _PREFERENCE.match(statement):
            return await desk.change(
                f"Add to {preferences.FILE}",
                lambda: preferences.addition(desk.workspace, statement),
            )
        return await desk.change("Write that down", lambda: _addition(desk, statement))
    if correction := _CORRECTION.fullmatch(message):
        statement = _as_sentence(correction[1])
        if found := await asyncio.to_thread(_entry_corrected_by, desk, statement):
            return await desk.change("Correct a page", lambda: _correction(desk, statement, *found))
    return None


def outcome_of(card: Card) -> str:
    if card.is_applied:
        unsaved = " It is open with unsaved changes." if card.outcome == "applied_unsaved" else ""
        return f"I wrote that down in {card.lines[0].path}.{unsaved}"
    return f"That was not written down. {card.reason}".strip()


async def _addition(desk: Desk, statement: str) -> Plan:
    def find_page() -> str:
        named = page_named_in(statement, desk.wiki.named_in(statement))
        return named or desk.wiki.path_for(pages.first_usable(names_in(statement), _MISCELLANY))

    def added(text: str) -> str:
        if pages.plain(statement) in text:
            raise ChangeError(f"{path} says that already.")
        return pages.with_lines(text, [pages.entry(statement, datetime.date.today(), path)])

    path = await asyncio.to_thread(find_page)
    return await desk.wiki.rewrite(Rewrite(path, added, mechanical=True))


async def _correction(desk: Desk, statement: str, path: str, old: str) -> Plan:
    new = pages.entry(statement, datetime.date.today(), path)
    rewrite = Rewrite(path, lambda text: text.replace(old, new, 1), mechanical=True)
    plan = await desk.wiki.rewrite(rewrite)
    return dataclasses.replace(plan, summary=f"Replace “{pages.fact_in(old)}” in {path}")


def _entry_corrected_by(desk: Desk, statement: str) -> tuple[str, str] | None:
    """The page and the entry that say nearly the same. The user's own lines are left alone."""
    terms, likeness = _wording(statement), {}
    for path in desk.wiki.paths():
        with contextlib.suppress(NoteError):
            for line in desk.workspace.reader.read(path).text.split("\n"):
                fact = pages.fact_in(line)
                if pages.is_entry(line) and fact != pages.plain(statement):
                    old = _wording(fact)
                    likeness[path, line] = len(terms & old) / max(len(terms), len(old), 2)
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _LEAST_SHARED_WITH_WHAT_IS_CORRECTED else None


def _wording(statement: str) -> set[str]:
    """Without the figures, which are what is most often corrected."""
    stated = re.split(r",? not\b", statement)[0]
    return {term for term in content_terms(stated) if not term[0].isdigit()}


def _as_sentence(text: str) -> str:
    text = mask(" ".join(text.split()))
    return text[0].upper() + text[1:] + ("." if text[-1].isalnum() else "")
