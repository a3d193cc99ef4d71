"""Looking at an index from outside."""

import lancedb
import pytest

from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.hub import fetch_file
from jupyter_mindlake.core.settings import Settings
from tests.support.jupyter import wait_until


def paths(hits):
    return [hit.path for hit in hits]


def finds(vault, query, *expected):
    """The system reports a change to a file a moment after it is made."""
    wait_until(lambda: set(paths(vault.search(query))) == set(expected))


def index_folder(vault):
    return state_folder(vault.root) / "index"


def index_files(vault):
    return [file for file in index_folder(vault).rglob("*") if file.is_file()]


def vector_tables(vault):
    database = lancedb.connect(index_folder(vault))
    return [database.open_table(n) for n in database.list_tables().tables if n != "passages"]


def copy_embedding_model(folder):
    """A second model, as far as the index can tell. Skips the test if it cannot be had."""
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        try:
            original = fetch_file(Settings().embedding_model, name)
        except ModelError as error:
            pytest.skip(str(error))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(original.read_bytes())
    return str(folder)
