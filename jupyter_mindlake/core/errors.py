"""Every failure that a person can act on. The message says what to do next.

MindlakeError
    RequestError            the caller asked for something that makes no sense
        ConsentError        the user has to agree first
    NoteError               a path cannot be served
        MissingNoteError
        LockedNoteError
        UnreadableNoteError
    ChangeError             a change was not made
    ModelError              a model could not answer
    StorageError            our own files cannot be read or written
    WorkerError             a worker process ended
"""


class MindlakeError(Exception):
    """The base of all errors that Mindlake raises on purpose."""


class RequestError(MindlakeError):
    pass


class ConsentError(RequestError):
    pass


class NoteError(MindlakeError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class MissingNoteError(NoteError):
    pass


class LockedNoteError(NoteError):
    pass


class UnreadableNoteError(NoteError):
    pass


class ChangeError(MindlakeError):
    pass


class ModelError(MindlakeError):
    pass


class StorageError(MindlakeError):
    pass


class WorkerError(MindlakeError):
    pass
