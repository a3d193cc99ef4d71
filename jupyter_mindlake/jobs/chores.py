"""Which notes each background job is for, and how it knows them again."""

import posixpath
import re

from jupyter_mindlake.core.settings import BackgroundJob
from jupyter_mindlake.index.results import VaultFile
from jupyter_mindlake.jobs.actions.work import is_kept_by_mindlake
from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, PLAIN, TRANSCRIPT, format_of

_UNTITLED = re.compile(r"(?i)(?:untitled|new note)[ _-]?\d*(?:-copy\d+)?\.\w+")


def is_for(job: BackgroundJob, file: VaultFile) -> bool:
    is_note = format_of(file.path) in (MARKDOWN, NOTEBOOK, PLAIN, TRANSCRIPT)
    if not (is_note and file.fingerprint) or is_kept_by_mindlake(file.path):
        return False
    folder, name = posixpath.split(file.path)
    if job == "titles":
        return bool(_UNTITLED.fullmatch(name))
    if job == "filing":
        return folder.casefold() in ("", "inbox")
    return True


def keys_of(job: BackgroundJob, file: VaultFile) -> list[str]:
    """By content, so that a move is no news. To filing, neither is an edit."""
    return [file.fingerprint, f"/{file.path}"] if job == "filing" else [file.fingerprint]
