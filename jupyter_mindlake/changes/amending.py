"""Making the edits that were proposed for one note."""

import bisect
import json
import re
from collections.abc import Sequence

from jupyter_mindlake.changes import exact
from jupyter_mindlake.changes.notebook_text import NotebookText
from jupyter_mindlake.changes.proposal import Addition, Edit, Replacement, Tagging
from jupyter_mindlake.changes.prose import with_prose
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.formats import NOTEBOOK, format_of
from jupyter_mindlake.notes.front_matter import apply_front_matter
from jupyter_mindlake.notes.markdown import sections
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.notebook import source_of
from jupyter_mindlake.notes.text import tidy

_TAGS_KEY = re.compile(
    r"^tags?:[ \t]*(?:\[(?P<flow>[^\n]*)\][ \t]*$"
    r"|(?P<block>(?:\n(?P<indent>[ \t]*)- [^\n]*)*)$|(?P<plain>\w[^\n#]*)$)",
    re.MULTILINE | re.IGNORECASE,
)


def amended(edits: Sequence[Edit], note: Note, data: bytes) -> bytes:
    replacements = [edit for edit in edits if isinstance(edit, Replacement)]
    additions: dict[str, list[str]] = {}
    for edit in edits:
        if isinstance(edit, Addition):
            additions.setdefault(edit.heading, []).append(edit.text)
    tags = [edit.tag for edit in edits if isinstance(edit, Tagging)]

    def change(text: str, cell: int | None) -> str:
        text = _replaced(note.path, text, [each for each in replacements if each.cell == cell])
        if cell is None and tags and (tagged := _with_tags_in_front_matter(text, tags)):
            text = tagged
            tags.clear()
        for heading in list(additions):
            if extended := _with_section_extended(text, heading, additions[heading]):
                text = extended
                del additions[heading]
        return text

    data = _with_code_replaced(note, with_prose(change, note, data), replacements)
    ending = [
        "\n".join([f"## {name}", "", *lines] if name else lines)
        for name, lines in additions.items()
    ]
    if tags:
        ending.append(" ".join(f"#{tag}" for tag in tags))
    return _with_ending(note, data, "\n\n".join(ending)) if ending else data


def _replaced(path: str, text: str, replacements: list[Replacement]) -> str:
    if not replacements:
        return text
    line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text)), len(text)]
    spans = sorted((_locate(path, text, line_starts, each), each.new) for each in replacements)
    pieces, done, newline = [], 0, exact.newline_of(text)
    for (start, end), new in spans:
        if start < done:
            raise ChangeError(f"Two of these changes are to the same text of {path}. Untick one.")
        spliced = exact.splice(text[start:end] + newline, (0, end - start), new)
        pieces += [text[done:start], spliced.removesuffix(newline)]
        done = end
    return "".join([*pieces, text[done:]])


def _locate(path: str, text: str, line_starts: list[int], wanted: Replacement) -> tuple[int, int]:
    """On the line where it was, or else the one place where it begins a line now."""
    pattern, first = exact.pattern_for(wanted.old, text), (wanted.line or 1) - 1
    window = line_starts[first : first + wanted.old.count("\n") + 2]
    if window and (there := pattern.search(text, window[0], window[-1])):
        return there.span()

    def begins_a_line(position: int) -> bool:
        line_start = line_starts[bisect.bisect(line_starts, position) - 1]
        return not text[line_start:position].strip()

    spans = [found.span() for found in pattern.finditer(text) if begins_a_line(found.start())]
    if len(spans) != 1:
        raise _changed(path)
    return spans[0]


def _with_code_replaced(note: Note, data: bytes, replacements: list[Replacement]) -> bytes:
    prose = {cell.index for cell in note.cells if cell.type == "markdown" and not cell.locked}
    elsewhere = {each.cell for each in replacements if each.cell is not None} - prose
    if not elsewhere:
        return data
    if not elsewhere <= {cell.index for cell in note.cells if not cell.locked}:
        raise _changed(note.path)
    notebook = NotebookText(note.path, data)
    for index in elsewhere:
        source = source_of(json.loads(notebook.cells[index], strict=False))
        source = _replaced(note.path, source, [each for each in replacements if each.cell == index])
        notebook.cells[index] = notebook.with_source(notebook.cells[index], source)
    return notebook.to_bytes()


def _with_tags_in_front_matter(text: str, tags: list[str]) -> str | None:
    """None unless the note keeps its tags there, in a form that can be extended."""
    plain = tidy(text)
    key = _TAGS_KEY.search(plain, 0, apply_front_matter(Note(""), plain))
    if key is None:
        return None
    if key["flow"] is not None:
        listed = ", ".join(filter(None, [key["flow"].strip(" ,"), *tags]))
        new = f"{key[0].partition('[')[0]}[{listed}]"
    elif key["plain"]:
        new = ", ".join([key[0].rstrip(), *tags])
    else:
        indent = "  " if key["indent"] is None else key["indent"]
        new = key[0] + "".join(f"\n{indent}- {tag}" for tag in tags)
    before, after = Note(""), Note("")
    apply_front_matter(before, plain)
    apply_front_matter(after, plain[: key.start()] + new + plain[key.end() :])
    if after.tags != before.tags.union(tags):
        return None
    line = plain.count("\n", 0, key.start()) + 1
    return _replaced("", text, [Replacement(key[0], new, line=line)])


def _with_section_extended(text: str, heading: str, lines: list[str]) -> str | None:
    # `sections` knows only one line ending. The space keeps every position as it is.
    for section in sections(text.replace("\r\n", " \n")):
        if heading and section.heading.casefold() == heading.casefold():
            body = text[section.start : section.end].rstrip()
            is_list = body.rpartition("\n")[2].lstrip().startswith(("- ", "* "))
            end = section.start + len(body)
            gap = "\n" if is_list else "\n\n"
            return exact.splice(text, (end, end), gap + "\n".join(lines))
    return None


def _with_ending(note: Note, data: bytes, ending: str) -> bytes:
    if format_of(note.path) is NOTEBOOK:
        notebook = NotebookText(note.path, data)
        notebook.cells.append(notebook.new_cell("markdown", ending))
        return notebook.to_bytes()
    file = exact.EncodedText(note.path, data)
    text = exact.append(file.text, ending)
    last = [section for section in sections(tidy(text)) if section.end > section.start][-1]
    if last.is_code and "```" not in ending:
        raise ChangeError(f"{note.path} ends in a code block that is never closed. Close it first.")
    return file.encode(text)


def _changed(path: str) -> ChangeError:
    return ChangeError(f"{path} has changed since this was proposed. Run the action again.")
