"""The actions that read a file and say something about it."""

import asyncio
import posixpath
import re
from collections.abc import Callable, Sequence

from jupyter_mindlake.changes.naming import safe_name, slug
from jupyter_mindlake.changes.proposal import Arrangement, Proposal
from jupyter_mindlake.jobs.actions import examples, replies
from jupyter_mindlake.jobs.actions.evidence import stated_date
from jupyter_mindlake.jobs.actions.work import Work, is_kept_by_mindlake
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.notes.note import Note

_MOST_WORDS_IN_A_NAME = 10
_MOST_WORDS_IN_A_KIND = 3


async def summarize(work: Work) -> ActionResult:
    text = await _ask(work, await work.note(), 160, replies.whole_sentences)
    return ActionResult(work.path, text, await work.keep(summary=" ".join(text.split())))


async def suggest_comment(work: Work) -> ActionResult:
    line = await _ask(work, await work.note(), 48, replies.first_line, examples.COMMENT)
    text = replies.whole_sentences(line)
    return ActionResult(work.path, text, await work.keep(comment=text))


async def explain(work: Work) -> ActionResult:
    text = await _ask(work, await work.note(), 400, replies.whole_sentences)
    return ActionResult(work.path, text)


async def follow_own_wording(work: Work) -> ActionResult:
    text = await _ask(work, await work.note(), 1000, replies.unwrapped, purpose=work.instruction)
    return ActionResult(work.path, text)


async def suggest_name(work: Work) -> ActionResult:
    folder, old = posixpath.split(work.path)
    suffix = posixpath.splitext(old)[1]

    def stem_in(reply: str) -> str:
        title = replies.first_line(reply).removesuffix(suffix)
        if len(title.split()) > _MOST_WORDS_IN_A_NAME:
            return ""
        return safe_name(title) if " " in old else slug(title)

    name = await _ask(work, await work.note(), 24, stem_in, examples.NAME) + suffix
    if name.casefold() == old.casefold():
        return ActionResult(work.path, "Its name already fits.")
    destination = work.claim(posixpath.join(folder, name))
    rename = Proposal(work.path, posixpath.basename(destination), Arrangement("move", destination))
    return ActionResult(work.path, proposals=[rename])


async def classify(work: Work) -> ActionResult:
    def with_a_kind(reply: str) -> str:
        return reply if _kind_in(reply) else ""

    note = await work.note()
    reply = await _ask(work, note, 48, with_a_kind, examples.CLASSIFY)
    kind, topic = _kind_in(reply), safe_name(replies.field(reply, "topic"))
    date = await asyncio.to_thread(stated_date, note, replies.field(reply, "date"))
    facts = await work.keep(kind=kind, topic=topic, date=date)
    folder, name = posixpath.split(work.path)
    base = _above_its_shelf(folder, await asyncio.to_thread(work.facts.kinds))
    stamp = work.workspace.reader.stamp
    if not stamp(posixpath.join(base, kind)) and stamp(posixpath.join(base, kind.lower())):
        kind = kind.lower()  # macOS and Windows could not hold both folders
    shelf = posixpath.join(kind, date[:4]).rstrip("/")
    is_filed = posixpath.join(base, shelf).casefold() == folder.casefold()
    if is_filed or is_kept_by_mindlake(work.path):
        return ActionResult(work.path, " · ".join(filter(None, facts.values())), facts)
    move = Arrangement("move", work.claim(posixpath.join(base, shelf, name)))
    return ActionResult(work.path, "", facts, [Proposal(work.path, f"{shelf}/", move, topic)])


async def _ask(
    work: Work,
    note: Note,
    max_tokens: int,
    wanted_part: Callable[[str], str],
    shown: Sequence[tuple[str, str]] = (),
    purpose: str = "",
) -> str:
    async with work.completer() as complete:
        gist = await work.gist(note, complete, purpose)
        reply = await complete.ask(work.instruction, gist, max_tokens=max_tokens, examples=shown)
        if not (answer := wanted_part(reply)):
            await complete.reject()
            raise replies.UnusableReplyError(
                "The model's answer is of no use. Try again, or try a larger model."
            )
    return answer


def _kind_in(reply: str) -> str:
    """It becomes a folder's name."""
    kind = safe_name(replies.field(reply, "kind"))
    if len(kind.split()) > _MOST_WORDS_IN_A_KIND or "," in kind or is_kept_by_mindlake(kind):
        return ""
    return kind[:1].upper() + kind[1:]


def _above_its_shelf(folder: str, kinds: set[str]) -> str:
    """A file that was filed before leaves its `Kind/Year`, and does not get another inside it."""
    any_kind = "|".join(map(re.escape, kinds))
    return re.sub(rf"(?i)(?:^|/)(?:{any_kind})(?:/\d{{4}})?$", "", folder)
