"""Plans that write the wiki. Each keeps the index and the log in step, and stays in `wiki/`."""

import asyncio
import contextlib
import dataclasses
import datetime
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from jupyter_mindlake.changes.exact import EncodedText, splice
from jupyter_mindlake.changes.files import missing_folders
from jupyter_mindlake.changes.plan import Plan, Step
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, LockedNoteError, MissingNoteError, NoteError
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.storage import read_record, write_record
from jupyter_mindlake.index.analysis import STOP_WORDS, terms_of
from jupyter_mindlake.memory import listings, pages
from jupyter_mindlake.memory.page_links import checked_links
from jupyter_mindlake.memory.pages import Page, PageType
from jupyter_mindlake.notes.front_matter import split_front_matter
from jupyter_mindlake.notes.links import link_to, linked_paths
from jupyter_mindlake.notes.locks import Locks
from jupyter_mindlake.notes.text import tidy
from jupyter_mindlake.notes.wiki import FOLDER, INDEX, LOG, SCHEMA, is_page

NOT_OURS = (
    f"The vault has a {FOLDER}/ folder of its own. To let Mindlake keep its wiki there, allow it "
    "under Memory in Settings, or run `mindlake wiki adopt`."
)

_FORMAT = 1


@dataclass(frozen=True)
class Rewrite:
    path: str
    change: Callable[[str], str]
    """From the page's text, which for a new page is its heading."""
    sources: Mapping[str, Locks] = field(default_factory=dict)
    """What it was drawn from, with the locks as they were then. Its links are added to these."""
    type: PageType | None = None
    summary: str = ""
    time: float | None = None
    mechanical: bool = False
    """Worked out by us, so the loss check has nothing to find."""


class Wiki:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._reader = workspace.reader
        self._record = state_folder(self._reader.root) / "wiki.json"

    def is_ours(self) -> bool:
        """False for a folder that the user already had, until they hand it over."""
        is_adopted = read_record(self._record, _FORMAT).get("adopted")
        if is_adopted or self._reader.withholding.is_the_wiki():
            return True
        folder = self._reader.root / FOLDER
        return not (folder.is_file() or any(folder.glob("[!.]*")))

    def adopt(self) -> None:
        write_record(self._record, _FORMAT, {"adopted": True})

    def paths(self) -> list[str]:
        """Of all its pages, withheld ones too."""
        return sorted(e.path for e in self._reader.walk(FOLDER, notes_only=True) if is_page(e.path))

    def named_in(self, text: str) -> list[str]:
        """The pages that are not withheld, and whose title shares a word with the text."""
        terms = set(terms_of(text).split()) - STOP_WORDS
        named = (p for p in self.paths() if terms.intersection(terms_of(pages.title_of(p)).split()))
        return [path for path in named if not self._reader.is_locked(path)]

    def path_for(self, title: str) -> str:
        return pages.path_for(title, self.paths())

    def conventions(self) -> str:
        with contextlib.suppress(NoteError):
            if self.is_ours():
                return split_front_matter(self._reader.read(SCHEMA).text)[1].strip()
        return ""

    async def rewrite(self, rewrite: Rewrite) -> Plan:
        """A page that is as it should be gets no step, and then the plan may have none."""
        await self._require_ours()
        path, now = rewrite.path, rewrite.time or time.time()
        step = await self._step(path, lambda text: self._rewritten(rewrite, text, now))
        old, new = (
            pages.describe(path, content.sources[0]) if content.data else None
            for content in (step.old, step.new)
        )
        event = f"{'Updated' if old else 'Created'} {link_to(path, LOG, pages.title_of(path))}"
        changed = [new] if new and new != old else []

        def log(text: str) -> str:
            # When a sync resumes after a crash, the page may be written and the log not yet.
            return listings.logged(text, now, event, once=step.after == step.before)

        steps = [
            dataclasses.replace(step, mechanical=rewrite.mechanical),
            *await self._bookkeeping(changed, log),
        ]
        return self._plan(f"{'Update' if old else 'Create'} {path}", steps)

    async def log(self, event: str, sources: Mapping[str, Locks]) -> Plan:
        await self._require_ours()
        line = " ".join(tidy(event).split())
        if not line:
            raise ChangeError("Say what was done.")
        line, linked = await asyncio.to_thread(checked_links, self._reader, LOG, "", line)
        # The links are what takes the line away when one of its sources is locked.
        known = linked_paths(line, LOG)
        more = [p for p in dict.fromkeys([*linked, *sources]) if p not in known]
        line += "".join(f" ({link_to(path, LOG, pages.title_of(path))})" for path in more)
        entry = await self._step(LOG, lambda text: listings.logged(text, time.time(), line))
        return self._plan(f"Add to {LOG}", [entry, *await self._bookkeeping([], None)])

    async def relist(self, path: str) -> Plan:
        """Give a page that the user has reviewed the index line that it now deserves."""
        note = (await asyncio.to_thread(self._reader.read_for_review, path))[0]
        steps = await self._bookkeeping([pages.describe(note.path, note.text)], None)
        return self._plan(f"Update {INDEX}", steps)

    async def _require_ours(self) -> None:
        if not await asyncio.to_thread(self.is_ours):
            raise ChangeError(NOT_OURS)

    def _rewritten(self, rewrite: Rewrite, old: str, now: float) -> str:
        path, withholding = rewrite.path, self._reader.withholding
        new = rewrite.change(old or f"# {pages.title_of(path)}\n")
        new, linked = checked_links(self._reader, path, old, new)
        before, page = pages.describe(path, old), pages.describe(path, new)
        bodies = [pages.first_sentence(split_front_matter(text)[1]) for text in (old, new)]
        follows_body = page.summary == before.summary == bodies[0]
        summary = pages.plain(rewrite.summary) or (bodies[1] if follows_body else page.summary)
        page = Page(path, rewrite.type or page.type, summary)
        if (new, page) == (old, before):
            return old
        outside = [p for p in linked if not p.startswith(f"{FOLDER}/")]
        drawn = {p: withholding.locks_on(p) for p in outside} | dict(rewrite.sources)
        sources = dict.fromkeys([*linked_paths(split_front_matter(old)[0], path), *drawn])
        text = pages.stamped(page, new, datetime.date.fromtimestamp(now), sources)
        if not old:
            withholding.forget(path)
        withholding.clear(path, text, drawn)
        return text

    async def _bookkeeping(
        self, changed: list[Page], log: Callable[[str], str] | None
    ) -> list[Step]:
        def index(text: str) -> str:
            existing, fresh = self.paths(), {page.path: page for page in changed}
            for path in listings.unlisted(text, existing):
                with contextlib.suppress(NoteError):
                    fresh.setdefault(path, pages.describe(path, self._reader.read(path).text))
            return listings.indexed(text, list(fresh.values()), existing)

        steps = []
        for path, change in ((SCHEMA, listings.schema), (INDEX, index), (LOG, log)):
            with contextlib.suppress(LockedNoteError):  # the user's lock holds, and pages go on
                steps += [await self._step(path, change)] if change else []
        return [dataclasses.replace(step, mechanical=True) for step in steps]

    async def _step(self, path: str, change: Callable[[str], str]) -> Step:
        if self._reader.boundary.resolve(path) != path or not path.startswith(f"{FOLDER}/"):
            raise ChangeError(f"{path} is a link, and the wiki is kept only in {FOLDER}/ itself.")
        try:
            # A page that is withheld must not be written. Index and log are needed whole.
            read = self._reader.read_with_bytes if is_page(path) else self._reader.read_for_review
            unsaved = await self._workspace.documents.unsaved(path)
            before = (await asyncio.to_thread(read, path, unsaved))[1]
        except MissingNoteError:
            return Step("create", path, after=(await asyncio.to_thread(change, "")).encode())
        file = EncodedText(path, before)
        text = splice(
            file.text, (0, len(file.text)), await asyncio.to_thread(change, tidy(file.text))
        )
        return Step("edit", path, before=before, after=file.encode(text))

    def _plan(self, summary: str, steps: list[Step]) -> Plan:
        """One line on the card: the page, which the rest goes with."""
        steps = [step for step in steps if step.after != step.before]
        if not steps:
            return Plan(summary, [])
        line = steps[0].path
        steps[1:] = [dataclasses.replace(step, goes_with=line) for step in steps[1:]]
        # The schema goes first, so that after a crash the folder is known to be ours.
        steps.sort(key=lambda step: step.path != SCHEMA)
        return Plan(summary, [*missing_folders(self._workspace, line, line), *steps])
