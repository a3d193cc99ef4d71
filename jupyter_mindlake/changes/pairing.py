"""Keeping the halves of a jupytext pair in step."""

import json
import posixpath
from importlib.util import find_spec

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.exact import EncodedText, newline_of
from jupyter_mindlake.changes.merge import replace_cells
from jupyter_mindlake.changes.plan import Step
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.formats import NOTEBOOK, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import decode, tidy


def with_partners(workspace: Workspace, note: Note, step: Step) -> list[Step]:
    """An edit, and the same edit to the note's other halves."""
    if not note.partners:
        return [step]
    if not find_spec("jupytext"):
        raise ChangeError(
            f"{note.path} is paired with {note.partners[0]}. "
            "Install jupytext beside Mindlake, so that both can be changed together."
        )
    if format_of(note.path) is NOTEBOOK and workspace.documents.is_open(note.path):
        return [step]  # jupytext writes the other halves when the tab saves
    halves = [Content(path, workspace.reader.bytes_for_writing(path)) for path in note.partners]
    steps = [step, *(_mirror(step, half) for half in halves)]
    # Jupytext will not open a pair whose notebook is newer than its text.
    return sorted(steps, key=lambda each: format_of(each.path) is not NOTEBOOK)


def _mirror(step: Step, partner: Content) -> Step:
    before, after = _as_notebook(step.old), _as_notebook(step.new)
    if _essence(before) != _essence(_as_notebook(partner)):
        raise ChangeError(
            f"{step.path} and {partner.path} are paired but differ. Run `jupytext --sync` first."
        )
    data = replace_cells(partner, after) if partner.is_notebook else _as_text(partner, after)
    # Only the notebook shows the outputs and attachments that an edit to the text would take.
    mechanical = step.mechanical or not partner.is_notebook
    return Step("edit", partner.path, None, partner.data, data, step.path, mechanical)


def _essence(notebook: Content) -> list[str]:
    return [source.strip() for source in notebook.sources if source.strip()]


def _as_notebook(content: Content) -> Content:
    if content.is_notebook:
        return content
    import jupytext

    notebook = jupytext.reads(tidy(decode(content.data)[0]), fmt=_suffix(content))
    for cell in notebook.cells:
        cell.pop("id", None)  # made up on each reading
    return Content("paired.ipynb", json.dumps(notebook).encode())


def _as_text(partner: Content, wanted: Content) -> bytes:
    """The text half with other cells. Its own header and style stay."""
    import jupytext
    import nbformat

    file = EncodedText(partner.path, partner.data)
    cells = replace_cells(_as_notebook(partner), wanted).decode()
    text: str = jupytext.writes(nbformat.reader.reads(cells), fmt=_suffix(partner))
    return file.encode((text.rstrip("\n") + "\n").replace("\n", newline_of(file.text)))


def _suffix(content: Content) -> str:
    return posixpath.splitext(content.path)[1]
