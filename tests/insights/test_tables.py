import asyncio
from datetime import date
from pathlib import Path

import pytest
from IPython.core.formatters import DisplayFormatter

from jupyter_mindlake import MindlakeError
from tests.support.files import write

KINDS = ("notes", "cells", "tasks", "links", "lineage", "stale", "metrics", "health", "timeline")


def tables(vault):
    return [vault.search("AUC"), vault.plots(), *(getattr(vault, kind)() for kind in KINDS)]


def test_every_table_converts_and_has_its_columns_when_empty(vault, request):
    empty = [table.to_arrow() for table in tables(vault)]
    request.getfixturevalue("examples")
    for table, blank in zip(tables(vault), empty, strict=True):
        arrow, frame = table.to_arrow(), table.to_pandas()
        assert arrow.schema == blank.schema
        assert list(frame.columns) == arrow.column_names
        assert len(frame) == len(arrow) == len(table)


def test_a_place_becomes_columns(vault, examples):
    async def in_a_running_loop():
        return vault.metrics("churn", name="auc").where(split="validation")

    (row,) = asyncio.run(in_a_running_loop()).to_pandas().itertuples()
    assert (row.path, row.cell, row.value) == ("churn/churn-model.ipynb", 8, 0.8509)
    assert {task.place.path for task in vault.tasks("projects/greenhouse.md")} == {
        "projects/greenhouse.md"
    }
    with pytest.raises(MindlakeError, match="no column colour"):
        vault.notes().where(colour="red")


def test_what_ipython_shows_holds_no_credential_and_no_control_character(root, vault):
    key = "sk-" + "A1b2" * 9
    write(root, {"a\u202e.md": f"- [ ] Send okapi {key} \x1b]0;title\x07"})
    for table in (vault.search("okapi"), vault.tasks(), vault.health()):
        forms, _ = DisplayFormatter().format(table)
        for shown in (forms["text/plain"], forms["text/html"]):
            assert "okapi" in shown
            assert not any(unwanted in shown for unwanted in (key, "\x1b", "\u202e"))


def test_paths_and_dates_need_not_be_strings(root, vault):
    write(root, {"d/a.md": "---\ndate: 2020-05-01\n---\nokapi"})
    assert vault.search("okapi", folder=Path("d"))
    assert [each.day for each in vault.timeline(before=date(2020, 5, 1))] == ["2020-05-01"]
