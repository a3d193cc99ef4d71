"""The actions on a folder, and finding the folder that a note belongs in."""

import contextlib
import posixpath
import re
from collections import Counter

from jupyter_mindlake.changes.naming import safe_name
from jupyter_mindlake.changes.proposal import Arrangement, Proposal
from jupyter_mindlake.core.errors import NoteError, RequestError
from jupyter_mindlake.core.masking import cut, mask
from jupyter_mindlake.index.passages import title_of
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.jobs.actions import examples, replies
from jupyter_mindlake.jobs.actions.linking import closest
from jupyter_mindlake.jobs.actions.work import Work, is_kept_by_mindlake
from jupyter_mindlake.jobs.completion import Complete
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.jobs.slices import condensed
from jupyter_mindlake.notes.note import Note

MAX_TO_ORGANIZE = 500

_FOUND = 30
_NEW_FOLDERS = 8
_EXISTING_FOLDERS = 50
_FILES_IN_A_PROMPT = 40
_OPENING_CHARACTERS = 200
_STAYS = "none"
_LEFT_IN_PLACE = re.compile(
    r"(?i)(?:readme|index|license|requirements|memory)\.\w+|.*\.(?:py|r|jl|sql)"
)
"""Code is imported or run by its path, and the others are looked for by their names."""


async def find_duplicates(work: Work) -> ActionResult:
    groups = await work.assistant.index.duplicates(work.path)
    return ActionResult(work.path, "" if groups else "No duplicates were found.", duplicates=groups)


async def find_by_meaning(work: Work) -> ActionResult:
    if not work.argument.strip():
        raise RequestError("Say what to find. On the command line that is --query.")
    hits = await work.assistant.index.search(work.argument, Filters(folder=(work.path,)), _FOUND)
    remarks = [] if hits else ["Nothing matches."]
    if not work.assistant.settings.load().meaning:
        remarks.append("Only words were compared, as search by meaning is off.")
    return ActionResult(work.path, " ".join(remarks), hits=hits)


async def organize(work: Work) -> ActionResult:
    loose, existing = await _contents(work)
    if len(loose) > MAX_TO_ORGANIZE:
        raise RequestError(f"Organize takes a folder of up to {MAX_TO_ORGANIZE} loose notes.")
    notes: list[Note] = []
    for path in loose:
        with contextlib.suppress(NoteError):
            if not any(path in note.partners for note in notes):
                notes.append(await work.workspace.read(path))
    if not notes:
        return ActionResult(work.path, "It holds no loose notes.")
    async with work.completer(loose) as complete:
        folders = await _folders_for(work, notes, existing[:_EXISTING_FOLDERS], complete)
        places = await _place(work, notes, folders, complete) if folders else {}
    sizes = Counter(places.values())
    proposals = [
        _move(work, path, posixpath.join(work.path, places[path]))
        for path in sorted(places, key=places.__getitem__)
        if places[path] in existing or sizes[places[path]] > 1
    ]
    remark = "" if proposals else "No folders suggest themselves."
    return ActionResult(work.path, remark, proposals=proposals)


async def file_away(work: Work) -> ActionResult:
    """Into one of the folders that hold the notes closest to it."""
    note, here = await work.note(), posixpath.dirname(work.path)
    near = (posixpath.dirname(hit.path) for hit in await closest(work))
    folders = [folder for folder in dict.fromkeys(near) if folder not in ("", here)][:6]
    if not folders or _LEFT_IN_PLACE.fullmatch(posixpath.basename(work.path)):
        return ActionResult(work.path)
    async with work.completer() as complete:
        places = await _place(work, [note], folders, complete)
    return ActionResult(work.path, proposals=[_move(work, work.path, to) for to in places.values()])


async def _contents(work: Work) -> tuple[list[str], list[str]]:
    """The paths of the folder's loose notes, and the names of its subfolders."""
    loose, subfolders = [], set()
    for file in await work.assistant.index.files(work.path):
        if is_kept_by_mindlake(file.path):
            continue
        name, _, below = posixpath.relpath(f"/{file.path}", f"/{work.path}").partition("/")
        if below:
            subfolders.add(name)
        elif file.title and not _LEFT_IN_PLACE.fullmatch(name):
            loose.append(file.path)
    return sorted(loose), sorted(subfolders)


async def _folders_for(
    work: Work, notes: list[Note], existing: list[str], complete: Complete
) -> list[str]:
    """The model's new subfolders and the existing ones, in their own spelling."""
    titles = "\n".join(mask(title_of(note)) for note in notes)
    listing = await condensed(titles, complete, work.instruction)
    known = f"\nThese folders exist: {', '.join(existing)}" if existing else ""
    reply = await complete.ask(
        work.instruction + known, listing, max_tokens=80, examples=examples.FOLDERS
    )
    named = (safe_name(re.split(r"[:(]| - ", line)[0]) for line in replies.listed(reply))
    new = [name for name in named if 0 < len(name.split()) <= 4 and not is_kept_by_mindlake(name)]
    return list({name.casefold(): name for name in [*new[:_NEW_FOLDERS], *existing]}.values())


async def _place(
    work: Work, notes: list[Note], folders: list[str], complete: Complete
) -> dict[str, str]:
    """The folder for each note that fits one."""
    size = 1 if complete.is_small else min(_FILES_IN_A_PROMPT, complete.room // 1000 + 1)
    places = {}
    for batch in work.each([notes[start : start + size] for start in range(0, len(notes), size)]):
        for note, answer in zip(batch, await _ask_where(batch, folders, complete), strict=True):
            folder = replies.choice(answer, [*folders, _STAYS])
            if folder and folder != _STAYS:
                places[note.path] = folder
    return places


async def _ask_where(notes: list[Note], folders: list[str], complete: Complete) -> list[str]:
    """The model's answer for each note."""
    if len(notes) == 1:
        question = f"What is the subject of the text: {', '.join(folders)}, or {_STAYS} of these?"
        return [await complete.ask(question, _gist(notes[0]), max_tokens=40)]
    offer = "\n".join(f"- {folder}" for folder in folders)
    question = (
        f"Folders:\n{offer}\nFor each file, write a line: its number, a colon, "
        f"and the folder that fits it best, or {_STAYS}."
    )
    listing = "\n".join(f"{number}: {_gist(note)}" for number, note in enumerate(notes, 1))
    reply = await complete.ask(question, listing)
    return [replies.field(reply, str(number)) for number in range(1, len(notes) + 1)]


def _move(work: Work, path: str, folder: str) -> Proposal:
    name = posixpath.basename(path)
    destination = work.claim(posixpath.join(folder, name))
    return Proposal(path, f"{name} → {folder}/", Arrangement("move", destination))


def _gist(note: Note) -> str:
    prose = [b for b in note.blocks if b.kind == "prose" and not b.text.startswith("---")]
    blocks = prose or note.blocks
    opening = " ".join(cut(block.text, 0, _OPENING_CHARACTERS) for block in blocks[:3])
    return " ".join(mask(f"{posixpath.basename(note.path)}: {opening}").split())
