"""A copy of a file in another language."""

import asyncio
import posixpath
import re
from collections.abc import Iterator

from jupyter_mindlake.changes.amending import amended
from jupyter_mindlake.changes.naming import slug
from jupyter_mindlake.changes.proposal import NewNote, Replacement, Variant
from jupyter_mindlake.changes.prose import prose_of
from jupyter_mindlake.connections.model import Message, Prompt
from jupyter_mindlake.core.errors import RequestError, UnreadableNoteError
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.index.analysis import UNSPACED_RUN
from jupyter_mindlake.jobs.actions import replies
from jupyter_mindlake.jobs.actions.passages import PROTECTED, has_own_prose, has_words, passages_of
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.completion import Complete
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.jobs.slices import text_of
from jupyter_mindlake.notes.formats import SCRIPT, format_of
from jupyter_mindlake.notes.front_matter import split_front_matter
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.text.quantities import find_digit_runs

_LINE_MARK = re.compile(r"^[ \t]*(?:#+ |[=-]{3,}$|>|[-*+] (?:\[.\] )?|\d+[.)] |\|)", re.MULTILINE)
_KEPT_AS_IT_IS = re.compile(
    rf"({_LINE_MARK.pattern}|{PROTECTED.pattern}|!?\[|\]|\||\n)", re.MULTILINE
)
_BLANK_LINES = re.compile(r"\n\s*\n")
_ONE_MARKED_LINE = re.compile(rf"(?:{_LINE_MARK.pattern})[ \t]*(?=[^\n|]*\Z)")


async def translate(work: Work) -> ActionResult:
    language = work.argument = work.argument.strip() or "English"
    if not slug(language):
        raise RequestError(f"{language!r} is not a language. Name one, such as German.")
    note = source = await work.note()
    if format_of(note.path) is SCRIPT:
        raise UnreadableNoteError(note.path, "it is code, which is not translated")
    if not has_own_prose(note):
        source = Note(note.path, text=await asyncio.to_thread(text_of, note) + "\n")
    async with work.completer() as complete:
        size = min(complete.room // 4, 6000)
        translated = [
            passage.replaced_by(await _translated(passage.text, work.instruction, complete))
            for passage in work.each(await passages_of(source, size, joined=not complete.is_small))
        ]
    changed = [each for each in translated if each.new != each.old]
    if not changed:
        remark = f"It is in {language} already, or the model could not translate it."
        return ActionResult(work.path, remark)
    text, ending = _as_text(source, translated), f"-{slug(language)}"
    if source is note:
        new: Variant | NewNote = Variant(
            work.beside(ending + posixpath.splitext(note.path)[1]), changed
        )
    else:
        new = NewNote(work.beside(f"{ending}.md"), text)
    row = work.creating(new, " ".join(_caveats(source, translated)))
    return ActionResult(work.path, mask(text), proposals=[row])


def _as_text(source: Note, translated: list[Replacement]) -> str:
    if source.cells:
        return "\n\n".join(each.new for each in translated)
    text = amended(translated, source, source.text.encode()).decode()
    return split_front_matter(text)[1] or text


def _caveats(source: Note, translated: list[Replacement]) -> Iterator[str]:
    if same := sum(each.new == each.old for each in translated):
        yield f"Passages that came back unchanged: {same}."
    # A figure may rightly change, as in "3月" or "1,5", so this refuses nothing.
    missing = (find_digit_runs(each.old) - find_digit_runs(each.new) for each in translated)
    if gone := sorted(set[str]().union(*missing)):
        yield f"Check these figures, which the translation lacks: {', '.join(gone[:10])}."
    if any(mask(text) != text for text in prose_of(source)):
        yield "A paragraph that holds a credential is left as it is."


async def _translated(text: str, instruction: str, complete: Complete) -> str:
    if mark := _ONE_MARKED_LINE.match(text):
        return mark[0] + await _translated(text[mark.end() :], instruction, complete)
    whole = await _ask(text, instruction, complete)
    if _is_faithful(text, whole):
        return whole
    # The model has not kept the markup, so it is shown only the words in between.
    pieces = _KEPT_AS_IT_IS.split(text)
    for index in range(0, len(pieces), 2):
        if has_words(words := pieces[index].strip()):
            new = await _translated_words(words, instruction, complete)
            pieces[index] = pieces[index].replace(words, new)
            if UNSPACED_RUN.search(words) and not UNSPACED_RUN.search(new):
                before, after = "".join(pieces[:index]), "".join(pieces[index + 1 :])
                pieces[index] = _spaced(before, pieces[index], after)
    return "".join(pieces)


async def _translated_words(words: str, instruction: str, complete: Complete) -> str:
    """Part of one line. It comes back as it is if the model fails on this too."""
    new = (await _ask(words, instruction, complete)).partition("\n")[0]
    if not words.endswith((":", "：")):
        new = new.removesuffix(":")
    return new if _is_faithful(words, new) else words


def _spaced(before: str, words: str, after: str) -> str:
    """Chinese and Japanese need no space beside a link or code, but their translation does."""
    left = " " if before[-1:] not in ("", " ", "\n", "[") else ""
    right = " " if after[:1] not in ("", " ", "\n", "]") else ""
    return left + words.strip() + right


async def _ask(text: str, instruction: str, complete: Complete) -> str:
    message = Message("user", f"{instruction}\n\n{text}")
    limit = len(text.encode()) + 20
    prompt = Prompt("You are a translator.", [message], max_tokens=limit, background=True)
    return replies.unwrapped(await complete(prompt), text)


def _is_faithful(old: str, new: str) -> bool:
    def markup(text: str) -> list[str]:
        return sorted(PROTECTED.findall(text) + [mark.strip() for mark in _LINE_MARK.findall(text)])

    size = len(old.encode())
    return (
        markup(old) == markup(new)
        and len(_BLANK_LINES.findall(old)) == len(_BLANK_LINES.findall(new))
        and "```" not in new
        and size // 4 < len(new.encode())
        and len(new) <= 3 * size + 20  # a letter of Tamil or Thai alone takes three bytes
    )
