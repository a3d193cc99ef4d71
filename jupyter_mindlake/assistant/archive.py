"""The saved chats of a vault."""

import asyncio
import contextlib
import datetime
import hashlib
import re
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from jupyter_mindlake.assistant.chat import Chat
from jupyter_mindlake.assistant.chat_format import ChatSummary, read_summary, read_whole, write_chat
from jupyter_mindlake.changes.chat_files import ChatFiles
from jupyter_mindlake.core.errors import StorageError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.notes.chats import chat_files, read_chat, read_chat_file

_COMMENT = re.compile(r"^<!-- mindlake .*", re.MULTILINE)
_NAME_WORDS = 6
_LOCK_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class DeletedChat:
    batch: str
    """Shared by the chats that were deleted together."""
    file_name: str
    summary: ChatSummary


class Archive:
    """Its synchronous methods read the disk, so call them off the event loop."""

    def __init__(self, root: Path, state: Path) -> None:
        self.files = ChatFiles(root, state)
        self._root = root
        self._locks = state / "locks"
        self._known: dict[str, tuple[tuple[int, int], ChatSummary | None]] = {}
        self._saving = threading.Lock()

    async def lock_chat(self, chat_id: str) -> BaseFileLock:
        """Wait until no turn of this chat runs, in any process. The caller releases the lock."""
        name = hashlib.sha256(chat_id.encode(errors="replace")).hexdigest()[:16]
        lock = FileLock(make_private(self._locks) / f"chat-{name}.lock", thread_local=False)
        while True:
            with contextlib.suppress(Timeout):
                lock.acquire(blocking=False)
                return lock
            await asyncio.sleep(_LOCK_POLL_SECONDS)

    def summaries(self, containing: str = "") -> list[ChatSummary]:
        """Newest first."""
        words = containing.casefold().split()
        found = [
            summary
            for name, summary in self._by_name().items()
            if not words or self._holds(name, words)
        ]
        return sorted(found, key=lambda summary: -summary.updated)

    def load(self, chat_id: str) -> Chat | None:
        for name in self._names([chat_id]):
            if text := read_chat(self._root, name):
                chat = read_whole(text)
                chat.file, chat.saved = name, text
                return chat
        return None

    def has_moved_on(self, chat: Chat) -> bool:
        """Whether its file was written since, by another owner or by hand."""
        return bool(chat.file) and read_chat(self._root, chat.file) not in (None, chat.saved)

    def save(self, chat: Chat) -> None:
        with self._saving:
            chat.file = chat.file or _file_name(chat)
            text = write_chat(chat, time.time())
            self.files.save(chat.file, text)
            chat.saved = text

    def delete(self, chat_ids: list[str]) -> str:
        return self.files.delete(self._names(chat_ids))

    def list_deleted(self) -> list[DeletedChat]:
        """Return the chats in the trash, most recently deleted first."""
        deleted = []
        for file in self.files.list_trashed_files():
            with contextlib.suppress(StorageError):
                if text := read_chat_file(file, head_only=True):
                    deleted.append(DeletedChat(file.parent.name, file.name, read_summary(text)))
        return deleted

    def _names(self, chat_ids: list[str]) -> list[str]:
        wanted = set(chat_ids)
        return [name for name, summary in self._by_name().items() if summary.id in wanted]

    def _by_name(self) -> dict[str, ChatSummary]:
        known = {}
        for name, stamp in chat_files(self._root):
            earlier = self._known.get(name)
            if earlier and earlier[0] == stamp:
                known[name] = earlier
            else:
                known[name] = stamp, self._summary(name)
        self._known = known
        return {name: summary for name, (_, summary) in known.items() if summary}

    def _summary(self, name: str) -> ChatSummary | None:
        with contextlib.suppress(StorageError):
            return read_summary(read_chat(self._root, name, head_only=True) or "")
        return None

    def _holds(self, name: str, words: list[str]) -> bool:
        body = (read_chat(self._root, name) or "").partition("\n---\n")[2]
        return all(map(_COMMENT.sub("", body).casefold().__contains__, words))


def _file_name(chat: Chat) -> str:
    words = re.findall(r"\w{1,10}", chat.turns[0].question)[:_NAME_WORDS]
    unique = re.sub(r"\W", "", chat.id)[:6]
    return f"{datetime.datetime.now():%Y-%m-%d %H%M%S} {' '.join([*words, unique])}.md"
