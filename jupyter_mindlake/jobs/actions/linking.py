"""Tags that the vault already uses, and links to the notes that are closest."""

import asyncio
import contextlib
import posixpath
import re
from collections import Counter
from typing import NamedTuple

from jupyter_mindlake.changes.naming import fits_a_wikilink
from jupyter_mindlake.changes.proposal import Addition, Proposal, Tagging
from jupyter_mindlake.changes.prose import prose_of
from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.index.families import fingerprint_of
from jupyter_mindlake.index.results import NO_FILTERS, Hit
from jupyter_mindlake.jobs.actions import replies
from jupyter_mindlake.jobs.actions.passages import require_own_prose
from jupyter_mindlake.jobs.actions.work import Work, is_kept_by_mindlake
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.notes.links import Resolver, link_to, links_in
from jupyter_mindlake.notes.note import Note

_NEIGHBOURS = 12
_LINKS_OFFERED = 6
_TAGS_OFFERED = 60
_MOST_OF_EACH = 4
_PLAIN_TAG = re.compile(r"(?![\d/-]+$)[\w/-]+")


class _Neighbour(NamedTuple):
    hit: Hit
    note: Note


async def retag_and_link(work: Work) -> ActionResult:
    note = await work.note()
    require_own_prose(note)
    neighbours = await _neighbours(work)
    links = await asyncio.to_thread(_links_on_offer, note, neighbours)
    async with work.completer([work.path, *(hit.path for hit in links)]) as complete:
        # A small model picks any tag that it is shown, so it is shown only those used nearby.
        common = [] if complete.is_small else await work.assistant.index.tags(2 * _TAGS_OFFERED)
        tags = _tags_on_offer(note, neighbours, common)
        if not (tags or links):
            return ActionResult(work.path, "The vault has no other tags or notes to offer it.")
        notes = "\n".join(f"{number}. {hit.title}" for number, hit in enumerate(links, 1))
        offer = f"The vault's tags: {', '.join(tags) or 'none'}\nOther notes:\n{notes or 'none'}"
        gist = await work.gist(note, complete)
        reply = await complete.ask(f"{offer}\n\n{work.instruction}", gist, max_tokens=60)
    proposals = [Proposal(work.path, f"Tag #{t}", Tagging(t)) for t in _picked_tags(reply, tags)]
    proposals += await asyncio.to_thread(_link_rows, work, note, _picked_links(reply, links))
    return ActionResult(work.path, "" if proposals else "No tag or link fits.", proposals=proposals)


async def closest(work: Work) -> list[Hit]:
    with contextlib.suppress(NoteError):  # one that git ignores is not in the index
        hits = await work.assistant.index.related(work.path, NO_FILTERS, _NEIGHBOURS)
        return [hit for hit in hits if not is_kept_by_mindlake(hit.path)]
    return []


async def _neighbours(work: Work) -> list[_Neighbour]:
    found = []
    for hit in await closest(work):
        with contextlib.suppress(NoteError):
            found.append(_Neighbour(hit, await work.workspace.read(hit.path)))
    return found


def _tags_on_offer(note: Note, neighbours: list[_Neighbour], common: list[str]) -> list[str]:
    nearby = Counter(tag for each in neighbours for tag in sorted(each.note.tags))
    ranked = dict.fromkeys([*(tag for tag, _ in nearby.most_common()), *common])
    fresh = [tag for tag in ranked if tag not in note.tags and _PLAIN_TAG.fullmatch(tag)]
    return fresh[:_TAGS_OFFERED]


def _links_on_offer(note: Note, neighbours: list[_Neighbour]) -> list[Hit]:
    """Neither its own copies, nor what it links to already."""
    resolver, own = Resolver(each.hit.path for each in neighbours), fingerprint_of(note)
    links = (link for text in prose_of(note) for link in links_in(text))
    linked = {*note.partners, *(resolver.resolve(to, note.path, wiki=wiki) for to, wiki in links)}
    fresh = [
        hit
        for hit, other in neighbours
        if hit.path not in linked and not hit.copy_of and fingerprint_of(other) != own
    ]
    return fresh[:_LINKS_OFFERED]


def _picked_tags(reply: str, offered: list[str]) -> list[str]:
    named = re.findall(r"[\w/-]+", replies.field(reply, "tags").casefold())
    return [tag for tag in offered if tag in named][:_MOST_OF_EACH]


def _picked_links(reply: str, offered: list[Hit]) -> list[Hit]:
    """By number or by title. A figure in a title is not taken for a number."""
    named, picked = replies.field(reply, "links"), set()
    for hit in sorted(offered, key=lambda hit: len(hit.title), reverse=True):
        if hit.title in named and not hit.title.isdigit():
            named = named.replace(hit.title, " ")
            picked.add(hit.path)
    numbers = re.findall(r"\d+", named)
    chosen = [hit for n, hit in enumerate(offered, 1) if hit.path in picked or str(n) in numbers]
    return chosen[:_MOST_OF_EACH]


def _link_rows(work: Work, note: Note, hits: list[Hit]) -> list[Proposal]:
    """Wikilinks where the note has some, as JupyterLab shows only Markdown's own."""
    entries = work.workspace.reader.walk() if hits and note.links else ()
    resolver, rows = Resolver(entry.path for entry in entries), []
    for hit in hits:
        name = posixpath.splitext(posixpath.basename(hit.path))[0]
        is_plain = fits_a_wikilink(name) and "<" not in name
        if is_plain and resolver.resolve(name, note.path, wiki=True) == hit.path:
            link = f"[[{name}]]"
        else:
            link = link_to(hit.path, note.path, hit.title)
        addition = Addition(f"- {link}", "Related")
        rows.append(Proposal(note.path, f"Link to {hit.title}", addition, hit.path))
    return rows
