"""What is around the cursor, and fitting a draft into it."""

import re
from dataclasses import dataclass

from jupyter_mindlake.assistant.excerpts import cell_text
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.masking import cut
from jupyter_mindlake.jobs.actions.replies import unwrapped
from jupyter_mindlake.notes.formats import SCRIPT, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import tidy, without_data_uris

_CELLS_ABOVE = 4
_FENCED = re.compile(r"^```([^`\n]*)\n((?:(?!\n```).)*)(?:\n```)?", re.DOTALL | re.MULTILINE)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]")
"""Thai, Lao, Chinese and Japanese, with their punctuation."""
_SPACED_LETTER = re.compile(rf"(?!{_UNSPACED.pattern})[^\W_]")


@dataclass(frozen=True)
class Cursor:
    path: str
    line: int
    """Counted from 0, as the column is. In a notebook, within the cell."""
    column: int
    """In characters, not in the browser's UTF-16 units."""
    cell: int | None = None


@dataclass(frozen=True)
class Surroundings:
    path: str
    is_prose: bool
    above: str
    """The cells before this one."""
    before: str
    after: str

    def fitted(self, reply: str) -> str:
        """Without chatter, a fence or an echo of what is there, and with the space it needs."""
        text = self._fit_start(reply)
        return text + self._get_separator(text) if text else text

    def _get_separator(self, text: str) -> str:
        """Return what keeps `text` from running into the text after the cursor."""
        following = self.after.partition("\n")[0]
        if not following.strip():
            return ""
        if not self.before.rpartition("\n")[2].strip():
            return "\n\n" if self.is_prose else "\n"
        return " " if self.is_prose and _SPACED_LETTER.match(following) else ""

    def _fit_start(self, reply: str) -> str:
        text, lines = self._unwrapped(tidy(reply).strip("\n").rstrip()), self.before.split("\n")
        for echo in ("\n".join(lines[first:]).lstrip() for first in range(len(lines))):
            rest = text.lstrip().removeprefix(echo)
            ends_a_word = not (_SPACED_LETTER.match(rest) and _SPACED_LETTER.match(echo[-1:]))
            if echo and text.lstrip().startswith(echo) and (ends_a_word or len(echo) > 10):
                return rest
        if not lines[-1].strip() or self.before[-1].isspace():
            return text.lstrip(" ") if lines[-1] else text
        if lines[-1].startswith("#") or text.startswith(("- ", "#", "|")):
            return f"\n{text}"
        if not self.is_prose:
            return f"\n{text}" if lines[-1][-1] in "):]" else text
        is_joined = text[:1] in ".,;:!?)" or _UNSPACED.search(lines[-1][-1] + text[:1])
        return text.lstrip() if is_joined else f" {text.lstrip()}"

    def _unwrapped(self, text: str) -> str:
        if self.is_prose:
            bare = unwrapped(text, self.before.rpartition("\n")[2])
            if fenced := _FENCED.fullmatch(bare):  # cut off before its closing fence
                return fenced[2] if fenced[1] in ("", "markdown", "md", "text") else bare
            return text if bare == text.strip() else bare  # which keeps an indent
        code = fenced[2] if (fenced := _FENCED.search(text)) else text
        return code.partition("\nOutput:\n")[0].rstrip()  # outputs come from running


def surroundings(note: Note, cursor: Cursor, budget: int) -> Surroundings:
    """The text is the reader's and not the browser's, so that locks hold."""
    text, above, is_prose = note.text, "", format_of(note.path) is not SCRIPT
    if note.cells:
        if cursor.cell is None or not 0 <= cursor.cell < len(note.cells):
            raise RequestError("Put the cursor in a cell first.")
        cell = note.cells[cursor.cell]
        if cell.locked:
            raise RequestError("This cell is locked, so no model may read it.")
        earlier = [c for c in note.cells[: cell.index] if c.source][-_CELLS_ABOVE:]
        above = "\n\n".join(cell_text(c, budget // len(earlier)) for c in earlier)
        text, is_prose = cell.source, cell.type != "code"
    elif cursor.cell is not None:
        raise RequestError(f"{note.path} is a text file. Open it in the editor to draft in it.")
    lines = text.split("\n")
    if not (0 <= cursor.line < len(lines) and cursor.column >= 0):
        raise RequestError(f"{note.path} has changed. Save it, and try again.")
    line_start = sum(len(line) + 1 for line in lines[: cursor.line])
    at = line_start + min(cursor.column, len(lines[cursor.line]))
    before, after = cut(text, max(at - budget, 0), at), cut(text, at, at + budget // 3)
    return Surroundings(note.path, is_prose, above, *map(without_data_uris, (before, after)))
