"""The jobs that keep a vault in order by themselves, once they are switched on."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.changes.accepting import accept
from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import transcripts_in
from jupyter_mindlake.changes.plan import Author
from jupyter_mindlake.connections.outbox import DailyLimitError
from jupyter_mindlake.connections.routing import model_for
from jupyter_mindlake.core.errors import MindlakeError, ModelError, NoteError, RequestError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.settings import BackgroundJob
from jupyter_mindlake.index.results import VaultFile
from jupyter_mindlake.jobs.actions.catalog import find_action
from jupyter_mindlake.jobs.actions.facts import Facts
from jupyter_mindlake.jobs.actions.folders import file_away
from jupyter_mindlake.jobs.actions.replies import UnusableReplyError
from jupyter_mindlake.jobs.actions.work import Selection, Work
from jupyter_mindlake.jobs.chores import is_for, keys_of
from jupyter_mindlake.jobs.ledger import Ledger, Suggestion
from jupyter_mindlake.jobs.results import ActionResult

QUIET_SECONDS = 120

_SECONDS_BETWEEN_PASSES = 60
_SECONDS_AFTER_A_FAILURE = 900
_FAILURES_OF_AN_OUTAGE = 3
_ORDER: tuple[BackgroundJob, ...] = ("titles", "filing", "transcripts", "summaries")
_MOVING = ("titles", "filing")
_WATCHING = "watching"
"""The filing job's mark that it knows which notes were there before it was switched on."""


class Background:
    def __init__(
        self, assistant: Assistant, facts: Facts, state: Path, on_change: Callable[[], None]
    ) -> None:
        self.ledger = Ledger(state)
        self.problems: dict[str, str] = {}
        self._assistant = assistant
        self._facts = facts
        self._state = state
        self._on_change = on_change

    async def run(self) -> None:
        """Runs until it is cancelled. It is started afresh when the settings change."""
        while self._assistant.settings.load().background_jobs:
            await self.do_a_pass()
            await asyncio.sleep(
                _SECONDS_AFTER_A_FAILURE if self.problems else _SECONDS_BETWEEN_PASSES
            )

    async def do_a_pass(self) -> None:
        """Does nothing while another owner of the vault is at it."""
        with (
            contextlib.suppress(Timeout),
            FileLock(make_private(self._state) / "jobs.lock", timeout=0),
        ):
            before, self.problems = self.problems, {}
            files = None
            for job in filter(self._is_on, _ORDER):
                try:
                    # This raises if the job has nowhere to run.
                    await asyncio.to_thread(model_for, self._assistant.connections, job, None)
                    if files is None:
                        files = await self._assistant.index.files()
                    await self._do(job, files)
                except (MindlakeError, OSError) as error:
                    self.problems[job] = str(error)
            if self.problems != before:
                self._on_change()

    def begin_filing_afresh(self) -> None:
        """What was written while the job was off is not new."""
        self.ledger.forget("filing", _WATCHING)

    def waiting(self) -> list[Suggestion]:
        reader = self._assistant.writer.workspace.reader
        found = self.ledger.waiting()
        gone = {each.id for each in found if not reader.stamp(each.proposal.path)}
        self.ledger.dismiss(gone)
        return [s for s in found if s.id not in gone and not reader.is_locked(s.proposal.path)]

    def _is_on(self, job: BackgroundJob) -> bool:
        settings = self._assistant.settings.load()
        may_act = job not in _MOVING or settings.autonomy != "read-only"
        return (
            job in settings.background_jobs
            and may_act
            and bool(self._assistant.connections.current())
        )

    async def _do(self, job: BackgroundJob, files: list[VaultFile]) -> None:
        handled = await asyncio.to_thread(self.ledger.handled, job)
        if job == "filing" and _WATCHING not in handled:
            known = [key for file in files for key in keys_of(job, file)]
            await asyncio.to_thread(self.ledger.finish, job, [*known, _WATCHING])
            return
        # One proposal to move a note must be settled before the next is made.
        waiting = [each.proposal for each in await asyncio.to_thread(self.waiting)]
        if job in _MOVING:
            pending = {proposal.path for proposal in waiting}
            files = [file for file in files if file.path not in pending]
        due = [f for f in files if is_for(job, f) and handled.isdisjoint(keys_of(job, f))]
        due.sort(key=lambda file: file.modified, reverse=True)
        claimed = {proposal.destination.lower() for proposal in waiting}
        await self._work_through(job, due, Selection(claimed))

    async def _work_through(
        self, job: BackgroundJob, files: list[VaultFile], selection: Selection
    ) -> None:
        """A failure counts against a note only once the model has shown that it is there."""
        suspects: list[VaultFile] = []
        for file in files:
            if file.path in selection.paired or not (
                self._is_quiet(job, file) and self._is_on(job)
            ):
                continue
            try:
                was_answered = await self._handle(job, file, selection)
            except NoteError, UnusableReplyError:
                await asyncio.to_thread(self.ledger.count_failure, job, file.fingerprint)
            except RequestError as error:  # a transcript may have nowhere to go, and others may
                self.problems[job] = str(error)
            except ModelError as error:
                suspects.append(file)
                self.problems[job] = str(error)
                if isinstance(error, DailyLimitError) or len(suspects) == _FAILURES_OF_AN_OUTAGE:
                    return
            else:
                while was_answered and suspects:
                    fingerprint = suspects.pop().fingerprint
                    await asyncio.to_thread(self.ledger.count_failure, job, fingerprint)

    def _is_quiet(self, job: BackgroundJob, file: VaultFile) -> bool:
        workspace = self._assistant.writer.workspace
        stamp = workspace.reader.stamp(file.path)  # a long pass outlasts its listing
        if not stamp or abs(time.time() - stamp[0] / 1e9) < QUIET_SECONDS:
            return False
        return not (job in _MOVING and workspace.documents.is_open(file.path))

    async def _handle(self, job: BackgroundJob, file: VaultFile, selection: Selection) -> bool:
        """False if the note turns out to be another job's."""
        writer, keys = self._assistant.writer, keys_of(job, file)
        data = (await writer.workspace.read_with_bytes(file.path))[1]
        is_transcript = bool(await asyncio.to_thread(transcripts_in, Content(file.path, data)))
        if job not in _MOVING and is_transcript != (job == "transcripts"):
            await asyncio.to_thread(self.ledger.finish, job, keys)
            return False
        # Whatever the job, a transcript goes only to the model that was chosen for transcripts.
        work = Work(
            self._assistant,
            self._facts,
            file.path,
            feature="transcripts" if is_transcript else job,
            unattended=True,
            selection=selection,
        )
        proposals = (await _perform(job, work)).proposals
        autonomy = self._assistant.settings.load().autonomy
        for_review = proposals if autonomy == "confirm" else []
        await asyncio.to_thread(self.ledger.finish, job, keys, for_review)
        if autonomy == "autonomous" and self._is_quiet(job, file):
            author = Author("background job", uuid.uuid4().hex, autonomy)
            await accept(writer, "", proposals, author)
        self._on_change()
        return True


async def _perform(job: BackgroundJob, work: Work) -> ActionResult:
    if job == "filing":
        return await file_away(work)
    action = "suggest-name" if job == "titles" else "summarize"
    return await (await asyncio.to_thread(find_action, action)).perform(work)
