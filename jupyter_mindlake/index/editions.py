"""An index at an address that LanceDB can reach, such as `s3://bucket/team`.

Each publication is a new edition, in a database of its own. One row names the present edition, so
readers never see half of one, and no lock has to hold across computers.
"""

import contextlib
import uuid
from collections.abc import Iterator

import lancedb

from jupyter_mindlake.core.errors import MindlakeError, StorageError
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.index.store import FORMAT, Store
from jupyter_mindlake.index.table import PassageTable, drop_old_versions

_POINTER = "edition"
# By default an unreachable store is tried for minutes.
_PATIENCE = {"client_max_retries": "2", "client_retry_timeout": "10", "connect_timeout": "5s"}


def connect(address: str, edition: str = "") -> lancedb.DBConnection:
    location = f"{address.rstrip('/')}/editions/{edition}" if edition else address
    return lancedb.connect(location, storage_options=_PATIENCE)


def present_edition(address: str) -> str:
    rows = _pointer(connect(address))
    if not rows:
        raise StorageError(f"No index is published at {address}. Run `mindlake share --publish`.")
    if rows[0]["format"] != FORMAT:
        raise StorageError(f"The index at {address} is from another Mindlake. Publish it again.")
    return str(rows[0]["name"])


def publish(store: Store, address: str) -> None:
    with explained(address):
        top, name = connect(address), uuid.uuid4().hex
        replaced, edition = _pointer(top), connect(address, name)
        try:
            _copy(store, edition)
            pointer = top.create_table(
                _POINTER,
                [{"name": name, "format": FORMAT}],
                mode="overwrite" if replaced else "create",
            )
        except BaseException:
            edition.drop_all_tables()
            raise
        drop_old_versions(pointer)
        for row in replaced:  # at once, as it may hold text that has been locked since
            connect(address, str(row["name"])).drop_all_tables()


@contextlib.contextmanager
def explained(address: str) -> Iterator[None]:
    try:
        yield
    except MindlakeError:
        raise
    except Exception as error:  # LanceDB raises many built-in types
        raise StorageError(
            f"The index at {mask(address)} cannot be used. Check the address, the network and the "
            f"store's credentials. ({mask(str(error))[:200]})"
        ) from error


def _pointer(top: lancedb.DBConnection) -> list[dict[str, object]]:
    is_there = _POINTER in top.list_tables().tables
    return list(top.open_table(_POINTER).to_arrow().to_pylist()) if is_there else []


def _copy(store: Store, edition: lancedb.DBConnection) -> None:
    with store.writing():
        copy = PassageTable.create(edition)
        copy.lance.add(store.table.lance.search().limit(None).to_batches())
        vectors = store.catalog.vectors
        if vectors and vectors.lance is not None:
            edition.create_table(vectors.name, vectors.lance.to_arrow())
    copy.build_keyword_index()
