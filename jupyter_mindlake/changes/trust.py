"""Jupyter's signature on a notebook, which lets its outputs run scripts.

The outputs of a deleted cell are signed on their own, so that undo can bring back their trust.
"""

import contextlib
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_data_dir

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.plan import Step
from jupyter_mindlake.notes.notebook import RawCell

# Jupyter drops these on reading.
_UNSIGNED_METADATA = {"orig_nbformat", "orig_nbformat_minor", "signature"}
_UNSIGNED_CELL_METADATA = {"trusted"}


def carry_trust(edit: Step) -> None:
    """Sign the result if the original is signed, and so are any outputs that the edit adds."""
    if not (Path(jupyter_data_dir()) / "nbsignatures.db").exists():
        return
    with _log_signing_errors(), _open_notary() as notary:
        old_cells = list(map(_signed_text, edit.old.cells))
        if not notary.check_signature(_as_signed(edit.old, old_cells)):
            return
        old, new = _find_changed_outputs(edit)
        for outputs in old - new:
            notary.sign(_as_notebook(outputs))
        if all(notary.check_signature(_as_notebook(outputs)) for outputs in new - old):
            notary.sign(_as_signed(edit.new, _signed_texts_after(edit, old_cells)))


def sign_outputs(outputs: Iterable[str]) -> None:
    """Record that these values of `Content.outputs` are trusted."""
    with _log_signing_errors(), _open_notary() as notary:
        for each in outputs:
            notary.sign(_as_notebook(each))


def find_trusted_outputs(version: Content, candidates: set[str]) -> set[str]:
    """Return the `candidates` that are signed, on their own or as part of `version`."""
    trusted = set[str]()
    with _log_signing_errors(), _open_notary() as notary:
        trusted = {each for each in candidates if notary.check_signature(_as_notebook(each))}
        if trusted != candidates and notary.check_signature(
            _as_signed(version, list(map(_signed_text, version.cells)))
        ):
            trusted = candidates
    return trusted


@contextlib.contextmanager
def _open_notary() -> Iterator[Any]:
    import nbformat.sign

    notary = nbformat.sign.NotebookNotary(data_dir=jupyter_data_dir())
    with contextlib.closing(notary.store):
        yield notary


@contextlib.contextmanager
def _log_signing_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, ValueError, LookupError, AttributeError, OSError) as error:
        # The edit stands. Jupyter will ask whether to trust the notebook.
        logging.getLogger(__name__).info("A notebook's trust was not carried over: %s", error)


def _find_changed_outputs(edit: Step) -> tuple[set[str], set[str]]:
    """Return the outputs before and after. Serializing them is skipped for the usual edit."""
    is_unchanged = [cell["outputs"] for cell in edit.old.cells if cell.get("outputs")] == [
        cell["outputs"] for cell in edit.new.cells if cell.get("outputs")
    ]
    if is_unchanged:
        return set(), set()
    return set(edit.old.outputs) - {""}, set(edit.new.outputs) - {""}


def _as_notebook(outputs: str) -> Any:
    from nbformat import NotebookNode

    return NotebookNode(nbformat=4, metadata={}, mindlake_outputs=outputs)


def _as_signed(content: Content, cells: list[str]) -> Any:
    """A stand-in with the signature of the notebook as Jupyter reads it.

    nbformat's reader would parse both versions again, which doubles the time of a large edit.
    """
    from nbformat import NotebookNode

    metadata = _without(content.document["metadata"], _UNSIGNED_METADATA)
    return NotebookNode(content.document | {"metadata": metadata, "cells": cells})


def _signed_text(cell: RawCell) -> str:
    """A signature covers all keys and values, run together."""
    from nbformat.sign import yield_everything

    metadata = _without(cell["metadata"], _UNSIGNED_CELL_METADATA)
    return b"".join(yield_everything(cell | {"metadata": metadata})).decode()


def _signed_texts_after(edit: Step, old_texts: list[str]) -> list[str]:
    return [
        old_texts[origin]
        if origin is not None and cell == edit.old.cells[origin]
        else _signed_text(cell)
        for cell, origin in zip(edit.new.cells, edit.origins, strict=True)
    ]


def _without(metadata: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key not in keys}
