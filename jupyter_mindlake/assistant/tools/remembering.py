"""The tools for preferences, captures and the wiki."""

import asyncio
import contextlib
import dataclasses
import posixpath

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.excerpts import read_range
from jupyter_mindlake.assistant.provenance import drawn_from
from jupyter_mindlake.assistant.recollection import recollect, shown_captures
from jupyter_mindlake.assistant.tools.outcome import report
from jupyter_mindlake.assistant.tools.reading import passages_for
from jupyter_mindlake.assistant.tools.tool import Result, tool
from jupyter_mindlake.changes import edits
from jupyter_mindlake.changes.plan import Plan
from jupyter_mindlake.core.errors import ChangeError, MissingNoteError, RequestError
from jupyter_mindlake.memory import pages, preferences
from jupyter_mindlake.memory.pages import PageType
from jupyter_mindlake.memory.wiki import Rewrite
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.links import link_to

_OWN_FILES = {"": wiki.INDEX, "index": wiki.INDEX, "log": wiki.LOG, "schema": wiki.SCHEMA}
_SNAPSHOT_DIGITS = 12


@tool("Recalling “{query}”", "Recalled “{query}”")
async def search_memory(desk: Desk, query: str = "", after: str = "", before: str = "") -> str:
    """Search the wiki, and past saves with the outputs that they overwrote. Dates are YYYY-MM-DD,
    inclusive; alone, they list the work of those days."""
    found = ""
    if query.strip() and not (after or before) and desk.workspace.reader.stamp(wiki.FOLDER):
        part = dataclasses.replace(desk, result_characters=desk.result_characters // 3)
        found = await passages_for(part, f"folder:{wiki.FOLDER} {query}")
    filters = dataclasses.replace(desk.scope.filters, after=after, before=before)
    past = await recollect(desk, query, filters, desk.result_characters - len(found))
    off = "" if desk.settings.captures else " Captures are off, so saves are not recorded."
    return "\n\n".join(filter(None, [found, past])) or f"Nothing in memory matches.{off}"


@tool("Reading memory", "Read memory")
async def read_memory(desk: Desk, name: str = "index") -> str:
    """Read a wiki page by its title, a snapshot by its number, or the wiki's index or log."""
    name = name.strip()
    if name.isascii() and name.isdigit() and _SNAPSHOT_DIGITS <= len(name) < 2 * _SNAPSHOT_DIGITS:
        captures = await desk.captures.snapshot(int(name))
        desk.admit(captures[0].place.path)
        return shown_captures(desk, captures, desk.result_characters)
    own = _OWN_FILES.get(name.casefold().removeprefix(f"{wiki.FOLDER}/").removesuffix(".md"))
    try:
        note = await desk.read(own or await asyncio.to_thread(desk.wiki.path_for, name))
    except MissingNoteError as error:
        missing = "The wiki has no pages yet." if own else f"The wiki has no page “{name}”."
        raise RequestError(missing) from error
    start = None
    if note.wiki_role == "log":  # its end is what matters
        start = note.text[: -desk.result_characters // 2].count("\n") + 1
    return read_range(note, desk.sources, desk.result_characters, start or 1, None)


@tool("Writing the page {title}", "Wrote the page {title}", writes=True)
async def write_page(
    desk: Desk,
    title: str,
    text: str,
    type: PageType | None = None,  # noqa: A002
    summary: str = "",
) -> Result:
    """Create or replace a wiki page, in Markdown. The index and the log are updated."""

    async def plan() -> Plan:
        if not text.strip():
            raise ChangeError("Give the page's text.")
        path = desk.admit(await asyncio.to_thread(desk.wiki.path_for, title))
        written = pages.describe(path, text)
        body = _with_citations_linked(desk, path, text)
        return await _page_plan(
            desk,
            Rewrite(
                path,
                lambda old: pages.with_body(path, old, body),
                type=type or (written.type if written.type != "topic" else None),
                summary=desk.sources.without_marks(summary or written.summary),
            ),
            f"{title} {summary or written.summary} {pages.body_of(text)}",
        )

    return report(await desk.change(f"Write the page {title}", plan))


@tool("Adding to the log", "Added to the log", writes=True)
async def append_log(desk: Desk, text: str) -> Result:
    """Add a line to the wiki's log."""

    async def plan() -> Plan:
        line = _with_citations_linked(desk, desk.admit(wiki.LOG), text)
        return await desk.wiki.log(line, await drawn_from(desk, text))

    return report(await desk.change(f"Add to {wiki.LOG}", plan))


@tool("Adding a preference", "Added a preference", writes=True)
async def add_preference(desk: Desk, text: str) -> Result:
    """Keep a lasting preference that the user has stated, for every later chat."""
    summary = f"Add to {preferences.FILE}"
    return report(await desk.change(summary, lambda: preferences.addition(desk.workspace, text)))


async def is_in_the_wiki(desk: Desk, path: str) -> bool:
    """Whether the wiki's rules apply to a file. Its schema is an ordinary note."""
    path = desk.workspace.boundary.resolve(path if posixpath.splitext(path)[1] else f"{path}.md")
    is_kept = wiki.is_page(path) or path.lower() in (wiki.INDEX, wiki.LOG)
    return is_kept and await asyncio.to_thread(desk.wiki.is_ours)


async def page_edit(desk: Desk, path: str, old_text: str, new_text: str) -> Plan:
    if not wiki.is_page(path):
        raise ChangeError("The index keeps itself, and the log is added to with append_log.")
    linked = _with_citations_linked(desk, path, new_text)
    edited = (await edits.replace_text(desk.workspace, path, old_text, linked)).steps[0]

    def change(text: str) -> str:
        if edited.before and text != edited.old.sources[0]:
            raise ChangeError(f"{path} has changed since this edit was worked out.")
        return edited.new.sources[0]

    return await _page_plan(desk, Rewrite(path, change), new_text)


async def _page_plan(desk: Desk, rewrite: Rewrite, written: str) -> Plan:
    """A model's change to a page, which gains as sources the notes that `written` came from."""
    own_words = ""
    with contextlib.suppress(MissingNoteError):
        own_words = (await desk.read(rewrite.path)).text
    sources = await drawn_from(desk, written, own_words)
    plan = await desk.wiki.rewrite(dataclasses.replace(rewrite, sources=sources))
    step = next((step for step in plan.steps if step.path == rewrite.path), None)
    if step is None:
        raise ChangeError(f"{rewrite.path} says that already.")
    if baseline := desk.author.baselines.get(step.path, step.before):
        desk.author.baselines[step.path] = pages.restamped(step.path, baseline, step.new.data)
    return plan


def _with_citations_linked(desk: Desk, page: str, text: str) -> str:
    """A number such as [3] would mean nothing outside this chat."""

    def link(path: str) -> str:
        return f"<{path}>" if "://" in path else link_to(path, page, pages.title_of(path))

    return desk.sources.with_marks_as(
        text, lambda places: f" ({', '.join(link(p.path) for p in places)})"
    )
