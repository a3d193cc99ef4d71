"""The LanceDB table of records and passages. One commit replaces a file's rows, all or none."""

import json
import warnings
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Self

import lancedb
import pyarrow as pa
from lancedb.index import FTS
from lancedb.query import FullTextOperator, MatchQuery

from jupyter_mindlake.index.records import Record, Row

_NAME = "passages"
_SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "note": pa.int64(),
        # A passage's columns
        "kind": pa.string(),
        "terms": pa.string(),
        "text": pa.string(),
        "pieces": pa.string(),
        # A record's columns
        "record": pa.string(),
        "note_terms": pa.large_string(),
    }
)
# By default every compaction would write the whole table again, while saves wait for it.
_SMALL_FRAGMENTS_ONLY = {"target_rows_per_fragment": 4096}
_KEYWORD_COLUMNS = ("terms", "note_terms")
_FINISHED_TERMS = FTS(
    base_tokenizer="whitespace",
    lower_case=False,
    stem=False,
    remove_stop_words=False,
    ascii_folding=False,
    max_token_length=100,
    memory_limit=256,
)


class PassageTable:
    def __init__(self, lance: lancedb.table.Table) -> None:
        self.lance = lance

    @classmethod
    def create(cls, database: lancedb.DBConnection) -> Self:
        """One that exists is kept."""
        return cls(database.create_table(_NAME, schema=_SCHEMA, exist_ok=True))

    @staticmethod
    def drop(database: lancedb.DBConnection) -> None:
        database.drop_table(_NAME, ignore_missing=True)

    @classmethod
    def open(cls, database: lancedb.DBConnection) -> Self:
        return cls(database.open_table(_NAME))

    def records(self) -> list[Record]:
        rows = self.select(["record"], "kind IS NULL")
        return [Record(**json.loads(row["record"])) for row in rows]

    def replace(self, old_notes: list[int], rows: list[Row]) -> None:
        data = pa.Table.from_pylist(rows, _SCHEMA)
        if not old_notes:
            self.lance.add(data)
        elif not rows:
            self.lance.delete(among("note", old_notes))
        else:
            merge = self.lance.merge_insert("id").when_not_matched_insert_all()
            merge.when_not_matched_by_source_delete(among("note", old_notes)).execute(data)

    def has_keyword_index(self) -> bool:
        return len(self.lance.list_indices()) >= len(_KEYWORD_COLUMNS)

    def build_keyword_index(self) -> None:
        for column in _KEYWORD_COLUMNS:
            self.lance.create_index(column, config=_FINISHED_TERMS, replace=True)

    def match(
        self,
        column: str,
        terms: list[str],
        *,
        columns: list[str],
        limit: int,
        where: str = "",
        require_all: bool = False,
    ) -> list[Row]:
        """Rows by their BM25 `_score`, best first."""
        operator = FullTextOperator.AND if require_all else FullTextOperator.OR
        search = self.lance.search(MatchQuery(" ".join(terms), column, operator=operator))
        return _rows(search.select([*columns, "_score"]).limit(limit), where)

    def select(self, columns: list[str], where: str, limit: int | None = None) -> list[Row]:
        return _rows(self.lance.search().select(columns).limit(limit), where)


def among(column: str, numbers: Iterable[int]) -> str:
    return f"{column} IN ({', '.join(map(str, numbers))})"


def merge_fragments(table: lancedb.table.Table) -> None:
    """Also brings indexes up to date. Searches can go on meanwhile."""
    table.optimize(compaction_options=_SMALL_FRAGMENTS_ONLY)


def drop_old_versions(table: lancedb.table.Table) -> None:
    """Nothing else may be using the table."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # it says just that
        table.optimize(
            cleanup_older_than=timedelta(0),
            delete_unverified=True,
            compaction_options=_SMALL_FRAGMENTS_ONLY,
        )


def _rows(search: Any, where: str) -> list[Row]:
    rows: list[Row] = (search.where(where) if where else search).to_arrow().to_pylist()
    return rows
