"""`memory.txt`: how the user wants things done, which every chat is told."""

import dataclasses

from jupyter_mindlake.changes import edits
from jupyter_mindlake.changes.exact import EncodedText, newline_of
from jupyter_mindlake.changes.plan import Plan
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import tidy

FILE = "memory.txt"

_LONGEST = 500


async def read(workspace: Workspace) -> str:
    """Empty if the file is missing or locked."""
    try:
        return (await workspace.read(FILE)).text.strip()
    except NoteError, ChangeError:
        return ""


async def addition(workspace: Workspace, preference: str) -> Plan:
    preference = " ".join(tidy(preference).split())
    if not 0 < len(preference) <= _LONGEST:
        raise ChangeError(f"A preference is a sentence of up to {_LONGEST} characters.")

    def added(note: Note, data: bytes) -> bytes:
        if preference.casefold() in (
            line.strip("-* ").casefold() for line in note.text.split("\n")
        ):
            raise ChangeError(f"{FILE} says that already.")
        file = EncodedText(note.path, data)
        newline = newline_of(file.text)
        gap = "" if note.text[-1:] in ("", "\n") else newline
        return file.encode(f"{file.text}{gap}{preference}{newline}")

    if workspace.reader.stamp(FILE):
        return await edits.rewrite(workspace, FILE, added)
    return edits.create(workspace, FILE, f"{preference}\n")


def disclosed(plan: Plan) -> Plan:
    """What it adds to the file is quoted in its summary, to be seen even if nobody must approve."""
    added = []
    for step in plan.steps:
        if step.path.lower() == FILE and step.after is not None:
            old, new = set(step.old.sources[0].split("\n")), step.new.sources[0].split("\n")
            added += [line for line in new if line.strip() and line not in old]
    summary = f"Add to {FILE}: “{' '.join(added)}”"
    return dataclasses.replace(plan, summary=summary) if added else plan
