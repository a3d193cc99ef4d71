"""A recording as a new note, by Whisper on this computer."""

import asyncio
import datetime
import posixpath

from jupyter_mindlake.changes.proposal import NewNote
from jupyter_mindlake.connections.local.listening import speech_worker
from jupyter_mindlake.connections.model import Prompt
from jupyter_mindlake.core.errors import UnreadableNoteError
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.notes.raw import checksum

_RECORDINGS = (
    ".aac",
    ".aif",
    ".aiff",
    ".flac",
    ".m4a",
    ".mkv",
    ".mov",
    ".mp3",
    ".mp4",
    ".oga",
    ".ogg",
    ".opus",
    ".wav",
    ".webm",
)


async def transcribe(work: Work) -> ActionResult:
    if not work.path.lower().endswith(_RECORDINGS):
        raise UnreadableNoteError(work.path, f"it is not a recording ({' '.join(_RECORDINGS)})")
    connections, reader = work.assistant.connections, work.workspace.reader
    connections.require_ai_permitted()
    model = connections.settings.load().speech_model
    recording = Prompt(await asyncio.to_thread(checksum, reader, work.path), [])  # the cache's key
    text = await asyncio.to_thread(connections.answers.find, model, recording)
    if text is None:
        text = await _listen(work, model)
        await asyncio.to_thread(connections.answers.keep, model, recording, text)
    if not text:
        raise UnreadableNoteError(work.path, "no speech was heard in it")
    title = posixpath.splitext(posixpath.basename(work.path))[0]
    new = NewNote(work.beside(".md"), f"# {title}\n\n## Transcript\n\n{text}\n")
    return ActionResult(work.path, text, proposals=[work.creating(new)])


async def _listen(work: Work, model: str) -> str:
    work.report(f"starting {model}, which is downloaded the first time")
    root, paragraphs = work.workspace.reader.root, []
    with speech_worker(model) as worker:
        async for seconds, text in worker.stream("transcribe_file", root, work.path):
            time = str(datetime.timedelta(seconds=seconds)).removeprefix("0:")
            work.report(f"at {time}")
            if text:
                paragraphs.append(f"**{time}** {text}")
    return "\n\n".join(paragraphs)
