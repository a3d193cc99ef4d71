import dataclasses
import json
from typing import Literal

import pydantic
import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.client.schema import columns_of
from tests.support.files import code, markdown, notebook, write
from tests.support.loopback import call

SCHEMA = {"auc": float, "model": "the kind of model", "verdict": ["ship", "drop"], "rows": int}


def claims(**found):
    return json.dumps({name: {"quote": q, "value": v} for name, (q, v) in found.items()})


def test_each_value_is_cited_or_left_empty(root, vault, model):
    files = {
        "x/a.ipynb": notebook(
            markdown("# Try\nA random forest. We ship it."), code("f()", "AUC 91.4%")
        ),
        "x/b.md": "# B\n\nLogistic regression got an AUC of 0.74 on 2,000 rows.",
        "x/c.md": "Lunch.",
        "x/locked.md": "---\nlocked: true\n---\nzebra",
        "elsewhere.md": "zebra",
    }
    write(root, files)
    first = claims(
        auc=("AUC 91.4%", 0.914), model=("", "random forest"), verdict=("We ship it", "Ship")
    )
    second = claims(
        auc=("an AUC of 0.74", 0.99), verdict=("We drop it", "drop"), rows=("", "2,000")
    )
    model.will(f"Here it is:\n```json\n{first}\n```", second, "I cannot tell.")
    table = vault.extract("How did each model do?", SCHEMA, "x")
    a, b, c = table.to_arrow().to_pylist()
    assert (a["auc"], a["auc_source"]) == (0.914, "x/a.ipynb, cell 1")
    assert (a["model"], a["verdict"], table[0]["verdict_source"].line) == (
        "random forest",
        "ship",
        2,
    )
    assert {k: v for k, v in b.items() if v} == {
        "path": "x/b.md",
        "rows": 2000,
        "rows_source": "x/b.md, line 3",
    }
    assert set(c.values()) == {"x/c.md", None}
    assert "zebra" not in model.heard
    with pytest.raises(MindlakeError, match="3 notes"):
        vault.extract("?", SCHEMA, "x", max_notes=2)


def test_a_long_note_is_read_to_its_end(root, vault, model):
    write(root, {"a.md": "Filler text.\n" * 3000 + "The final AUC was 0.88."})
    found = claims(auc=("final AUC was 0.88", 0.88))
    model.will(*[lambda body: found if "0.88" in str(body) else "{}"] * 9)
    (row,) = vault.extract("Result?", {"auc": float})
    assert (row["auc"], row["auc_source"].line) == (0.88, 3001)
    assert len(model.prompts) > 1


def test_the_ways_to_give_a_schema():
    @dataclasses.dataclass
    class Plain:
        auc: float | None
        verdict: Literal["ship", "drop"]

    class Checked(pydantic.BaseModel):
        auc: float | None = None
        verdict: Literal["ship", "drop"]

    expected = columns_of({"auc": float, "verdict": ["ship", "drop"]})
    assert columns_of(Plain) == columns_of(Checked) == expected
    assert columns_of({"n": (int, "rows used")})[0].description == "rows used"
    for wrong in ({}, "auc", {"path": str}, {"a": dict}, {"a": int, "a_source": str}):
        with pytest.raises(MindlakeError):
            columns_of(wrong)


def test_the_assistant_can_cite_facts_within_its_scope(examples, vault, model):
    facts = [call("vault_facts", kind=kind) for kind in ("health", "timeline", "metrics")]
    model.will([call("vault_facts", kind="lineage", name="customers.csv"), *facts], "Done.")
    answer = vault.ask("Who makes the customer table?", scope="churn")
    lineage, _, timeline, metrics = model.tool_results[-4:]
    assert "writes the file data/customers.csv" in lineage
    assert "validation AUC = 0.8509" in metrics
    assert "churn/churn-model.ipynb" in timeline
    assert all(place.path.startswith("churn/") for place in answer.sources)
    assert "scratch/" not in "".join(model.tool_results)
