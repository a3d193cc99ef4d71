"""Source files, with the cells that jupytext and marimo write into them."""

import re

from jupyter_mindlake.notes.front_matter import apply_front_matter, apply_misplaced_marks
from jupyter_mindlake.notes.locks import has_locked_text_cell, mentions_lock
from jupyter_mindlake.notes.markdown import add_markdown
from jupyter_mindlake.notes.misplaced_metadata import CONFLICT_MARKER
from jupyter_mindlake.notes.note import Block, Note
from jupyter_mindlake.notes.text import without_data_uris

_CELL_START = re.compile(r"^(?=(?:#|--) ?%%|@app\.(?:cell|function|class_def))", re.MULTILINE)
_COMMENT_MARK = re.compile(r"^(?:#'?|--) ?", re.MULTILINE)
_HEADER = re.compile(
    r"(?:#!.*\n)?(?:#(?=.*coding).*+\n)?\s*+((?:#'?|--) ?--- *\n(?:(?:#|--).*\n?)*+)"
)
# All that precedes the first statement: comments, a docstring, front matter that is not commented.
_PREAMBLE = re.compile(
    r"""(?:[\s\ufeff]*+(?:[rR]?(?P<quote>"{3}|'{3})(?s:.*?)(?P=quote)|/\*(?s:.*?)\*/"""
    r"|(?:[#-]|\+{3}|[<|=>]{7}|[\w-]++:).*+))*+"
)
_BLOCK_COMMENT_MARK = re.compile(r"""[rR]?(?:"{3}|'{3})|/\*+ ?|\*/|^ \* """, re.MULTILINE)
_LINE_COMMENT_MARK = re.compile(r"\ufeff?(?:#++['|]?|--(?!-)) ?")
_MARKDOWN_CELL = re.compile(r"(?:#|--) ?%%(?=.*\[(?:markdown|md)\]).*+\n")
_MARIMO_PROSE = re.compile(r'@app\.cell.*\ndef .*\n\s+mo\.md\(\s*[rf]*"""(?s:(.*?))"""')
_MARIMO_END = re.compile(r"[\s,)]*+(?:return\b.*+\s*+)?(?:if __name__(?s:.*))?")
_INDENT = re.compile(r"^ {1,8}", re.MULTILINE)


def parse_script(note: Note, text: str) -> None:
    note.text = text
    if header := _HEADER.match(text):
        apply_front_matter(note, _COMMENT_MARK.sub("", header[1]))
    apply_comment_locks(note, text)
    note.has_locked_text_cell = has_locked_text_cell(text)
    line = 1
    for cell in _CELL_START.split(text):
        if marker := _MARKDOWN_CELL.match(cell):
            add_markdown(note, _COMMENT_MARK.sub("", cell[marker.end() :]), first_line=line + 1)
        elif (prose := _MARIMO_PROSE.match(cell)) and _MARIMO_END.fullmatch(cell, prose.end()):
            first_line = line + cell.count("\n", 0, prose.start(1))
            add_markdown(note, _INDENT.sub("", prose[1]), first_line=first_line)
        elif cell.strip():
            heading = note.blocks[-1].heading if note.blocks else ""
            note.blocks.append(Block("code", without_data_uris(cell), None, line, None, heading))
        line += cell.count("\n")


def apply_comment_locks(note: Note, source: str) -> None:
    """Apply a lock in the preamble or an unindented comment. One in a statement is only data."""
    if not mentions_lock(source):
        return
    preamble = match[0] if (match := _PREAMBLE.match(source)) else ""
    lines = _BLOCK_COMMENT_MARK.sub("\n", preamble).split("\n")
    lines += (
        line if _LINE_COMMENT_MARK.match(line) or CONFLICT_MARKER.match(line) else ""
        for line in source[len(preamble) :].split("\n")
    )
    uncommented = (
        line[mark.end() :] if (mark := _LINE_COMMENT_MARK.match(line)) else line for line in lines
    )
    apply_misplaced_marks(note, "\n".join(uncommented))
