"""What an action has to work with, for one file or folder."""

import asyncio
import contextlib
import itertools
import posixpath
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.changes.proposal import NewNote, Proposal, Variant
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.connections.model import Prompt
from jupyter_mindlake.core.errors import LockedNoteError, UnreadableNoteError
from jupyter_mindlake.index.families import fingerprint_of
from jupyter_mindlake.index.recognition import ocr_worker
from jupyter_mindlake.jobs.actions.facts import Facts
from jupyter_mindlake.jobs.completion import Complete, completer
from jupyter_mindlake.jobs.slices import condensed, text_of
from jupyter_mindlake.memory import preferences
from jupyter_mindlake.notes import chats, ocr, wiki
from jupyter_mindlake.notes.formats import OCR_INSTALLED
from jupyter_mindlake.notes.note import Note


@dataclass
class Selection:
    """What the work on each file of one run has to know of the others."""

    claimed: set[str] = field(default_factory=set)
    """The new paths that have been proposed, in lower case."""
    paired: dict[str, str] = field(default_factory=dict)
    """For the other half of a jupytext pair, the half that was read."""


@dataclass
class Work:
    assistant: Assistant
    facts: Facts
    path: str
    wording: str = ""
    argument: str = ""
    """The language to translate into, or what to find."""
    model: ModelChoice | None = None
    feature: str = "actions"
    """Whose model it runs on."""
    unattended: bool = False
    selection: Selection = field(default_factory=Selection)
    report: Callable[[str], None] = lambda _: None
    _fingerprint: str = field(default="", init=False)

    @property
    def workspace(self) -> Workspace:
        return self.assistant.writer.workspace

    @property
    def instruction(self) -> str:
        # Not `str.format`: other braces are the user's own text.
        values = {
            "path": self.path,
            "name": posixpath.basename(self.path),
            "language": self.argument,
        }
        return re.sub(r"\{(name|path|language)\}", lambda token: values[token[1]], self.wording)

    @contextlib.asynccontextmanager
    async def completer(self, paths: Sequence[str] = ()) -> AsyncIterator[Complete]:
        """A long file takes many calls, and a lock holds from the very next."""
        reader = self.workspace.reader
        stamp = reader.stamp(self.path)
        async with completer(
            self.assistant.connections,
            self.feature,
            paths or self.path,
            self.model,
            cached=True,
            unattended=self.unattended,
        ) as complete:

            async def reply(prompt: Prompt) -> str:
                reader.boundary.resolve(self.path)
                if self._fingerprint and reader.stamp(self.path) != stamp:
                    note = await self.workspace.read(self.path)
                    if note.locked_cells and fingerprint_of(note) != self._fingerprint:
                        raise LockedNoteError(self.path, "its locks may have changed; try again")
                return await complete(prompt)

            yield replace(complete, reply=reply)

    async def note(self) -> Note:
        """With the words of its scans and screenshots."""
        note = await self.workspace.read(self.path)
        self._fingerprint = await asyncio.to_thread(fingerprint_of, note)
        self.selection.paired.update(dict.fromkeys(note.partners, note.path))
        if note.pictures and not note.cells and (OCR_INSTALLED or not note.blocks):
            ocr.add_picture_text(note, await self._recognise(note))
            note.blocks.sort(key=lambda block: block.page or 0)
        if not any(block.text.strip() for block in note.blocks):
            raise UnreadableNoteError(note.path, "it holds no text")
        return note

    async def gist(self, note: Note, complete: Complete, purpose: str = "") -> str:
        text = await asyncio.to_thread(text_of, note)
        return await condensed(text, complete, purpose, self._report_part)

    def each[T](self, parts: Sequence[T]) -> Iterator[T]:
        for done, part in enumerate(parts):
            self._report_part(done, len(parts))
            yield part

    async def keep(self, **facts: str) -> dict[str, str]:
        """Put these in the vault table, as true of the note that was read."""
        await asyncio.to_thread(self.facts.keep, self.path, self._fingerprint, facts)
        return facts

    def beside(self, ending: str) -> str:
        """A free path next to the file, with its name and this ending."""
        return self.claim(posixpath.splitext(self.path)[0] + ending)

    def claim(self, path: str) -> str:
        """`path`, with a number if it is taken or has been proposed for another file."""
        stem, suffix = posixpath.splitext(path)
        numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
        free = next(filter(self._is_free, itertools.chain([path], numbered)))
        self.selection.claimed.add(free.lower())
        return free

    def creating(self, new: NewNote | Variant, detail: str = "") -> Proposal:
        return Proposal(self.path, f"Create {new.destination}", new, detail)

    def _is_free(self, path: str) -> bool:
        # A file that took the name of the preferences would instruct every chat.
        is_spoken_for = path.lower() in self.selection.claimed or path.lower() == preferences.FILE
        return not (is_spoken_for or self.workspace.reader.stamp(path))

    def _report_part(self, done: int, total: int) -> None:
        self.report(f"part {done + 1} of {total}" if total > 1 else "")

    async def _recognise(self, note: Note) -> dict[str, str | None]:
        if not OCR_INSTALLED:
            raise UnreadableNoteError(note.path, "reading images and scans needs the ocr extra")
        self.report("reading its pictures")
        worker = ocr_worker(self.workspace.reader.root)
        try:
            return dict(await worker.call("read", note.path, ocr.digests(note.pictures)))
        finally:
            worker.stop()


def is_kept_by_mindlake(path: str) -> bool:
    top = path.partition("/")[0].lower()
    return top in (preferences.FILE, chats.FOLDER.lower(), wiki.FOLDER)
