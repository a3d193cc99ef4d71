import json
import shutil
import tarfile

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.notes.notebook import cells_of, source_of
from tests.changes.bench import apply_anyway
from tests.support.files import SHARED, needs_shared

MARK = " zzmark"


def edit_and_undo_each(bench):
    """Returns how many notebooks were edited."""
    edited = 0
    for file in sorted(bench.root.rglob("*.ipynb")):
        path, original = file.relative_to(bench.root).as_posix(), file.read_bytes()
        try:
            cells = [cell for cell in bench.workspace.reader.read(path).cells if cell.source]
        except NoteError:
            cells = []
        if not cells:
            continue
        cell = cells[len(cells) // 2]
        first, newline, rest = cell.source.partition("\n")
        bench.new_turn("autonomous", apply_anyway)
        card = bench.edit(path, cell.source, first + MARK + newline + rest, cell.index)
        if "old format" in card.reason:
            assert json.loads(original)["nbformat"] < 4, path
            assert file.read_bytes() == original, path
            continue
        assert (card.outcome, card.reason) == ("applied", ""), path
        changed = file.read_bytes()
        assert changed.replace(MARK.encode(), b"") == original, path
        assert MARK in source_of(cells_of(path, json.loads(changed))[cell.index]), path
        bench.undo()
        assert file.read_bytes() == original, path
        edited += 1
    return edited


@needs_shared
def test_every_notebook_of_the_mixed_vault(bench, root):
    with tarfile.open(SHARED / "mixed-vault.tar.xz") as archive:
        for member in archive:
            if member.isfile() and member.name.endswith(".ipynb") and "/." not in member.name:
                (root / member.name).parent.mkdir(parents=True, exist_ok=True)
                (root / member.name).write_bytes(archive.extractfile(member).read())
    assert edit_and_undo_each(bench) > 440


@needs_shared
def test_every_unusual_format(bench, root):
    shutil.copytree(SHARED / "formats", root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    assert edit_and_undo_each(bench) > 45
