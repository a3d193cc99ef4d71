import json

import nbformat
import pytest
from bs4 import BeautifulSoup

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.display.report import NAMES
from jupyter_mindlake.jobs.reporting import FOLDER
from tests.support.command import mindlake, mindlake_json
from tests.support.files import ROOT, code, markdown, notebook, snapshot, write

KEY = "sk-ant-" + "A1b2C3d4" * 4
EXPECTED = {
    "overview": ["sklearn", "Churn reduction", "placed by the words"],
    "digest": ["Work touched", "0.8509", "KeyError"],
    "lineage": ["churn_scores.csv", "No result is older", "gone.csv"],
    "metrics": ["0.8509", "0.7449", "MAPE"],
    "health": ["KeyError: 'delay_hours'", "demand-forecast-Copy1", "[masked credential]"],
}


def self_contained(text):
    page = BeautifulSoup(text, "html.parser")
    assert not page.select("script, link, iframe, .mlo-place[href], [data-mindlake-place]")
    assert all(tag["src"].startswith("data:image/") for tag in page.select("[src]"))
    return page


def test_every_report_runs_and_only_the_brief_needs_a_model(
    examples, vault, serve, endpoint, monkeypatch
):
    source = f"key = '{KEY}'; open('gone.csv')"
    files = {"<img src=x>/a.ipynb": notebook(markdown("# <img src=x>"), code(source, "AUC 0.5"))}
    write(examples, files | {"json.py": "raise SystemExit('the vault must not be imported')"})
    serve()  # one owner for all, as they would each start their own
    before = snapshot(examples)
    for name, expected in EXPECTED.items():
        report = vault.report(name)
        text = self_contained(report.html).text
        assert [each for each in expected if each not in text] == []
        assert "A1b2" not in report.html + report.body
        assert str(examples) not in report.html
    monkeypatch.setenv("MINDLAKE_BASE_URL", f"{endpoint.url}/v1")
    endpoint.will("It reached **0.8509** [1]. ![](http://x.test/a.png)")
    brief = vault.report("brief", topic="churn model validation AUC", model="compatible:scripted")
    page = self_contained(brief.html)
    assert page.select_one("strong").text == "0.8509"
    assert "churn-model.ipynb" in page.select_one(".mlo-sources").text
    assert snapshot(examples) == before


def test_a_notebook_of_ones_own_from_the_command_line(root):
    cells = [
        markdown("# Mine & yours"),
        code("days: int = 7  # é\nname = 'x'; share = 0.5", tags=["parameters"]),
        code("print(days + 1, name, share)"),
        code("print('zebra')", tags=["locked"]),
        code("assert days < 100, 'too long'"),
        code("import jupyter_mindlake as m, jupyter_mindlake.widgets as w"),
        code("w.SearchExplorer(m.Vault.here())"),
    ]
    state = {"version_major": 2, "version_minor": 0, "state": {}}
    saved = {"widgets": {"application/vnd.jupyter.widget-state+json": state}}
    write(root, {"mine.ipynb": notebook(*cells, metadata=saved)})
    made = mindlake_json(
        root, "report", "mine.ipynb", "-p", "days=30", "-p", "name=<b>'", "-p", "share=1"
    )
    assert made == {"title": "Mine & yours", "output": str(root / "mine.html")}
    page = self_contained((root / "mine.html").read_text())
    assert [each.text for each in page("pre")] == ["31 <b>' 1\n"]
    assert "Type to search." in page.text
    failed = mindlake(root, "report", "mine.ipynb", "-p", "days=365", "--output", "other.html")
    assert (failed.returncode, failed.stderr) == (
        1,
        "The report failed. AssertionError: too long\n",
    )
    assert not (root / "other.html").exists()
    assert "FILE.html" in mindlake(root, "report", "health", "-o", "mine.ipynb").stderr


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("weekly", {}, "Use one of: overview"),
        ("digest", {"day": "3"}, "It has: days, until, scope"),
        ("digest", {"days": "a week"}, "days must be like 7"),
    ],
)
def test_wrong_names_are_refused(vault, name, parameters, message):
    with pytest.raises(MindlakeError, match=message):
        vault.report(name, parameters)


@pytest.mark.parametrize(
    "document", [{"cells": [code("1")]}, {"cells": [code("1") | {"metadata": None}], "nbformat": 4}]
)
def test_a_damaged_notebook_is_refused(root, vault, document):
    write(root, {"mine.ipynb": json.dumps(document)})
    with pytest.raises(MindlakeError, match="old or damaged"):
        vault.report(root / "mine.ipynb")


def test_a_locked_notebook_is_not_run(root, vault, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    files = {"own.ipynb": notebook(code("1"), metadata={"mindlake": {"locked": True}})}
    files |= {"z/listed.ipynb": notebook(code("1")), ".mindlakeignore": "z/"}
    for folder in (root, outside):
        write(folder, files)
        for name in ("own.ipynb", "z/listed.ipynb"):
            with pytest.raises(MindlakeError, match="it is locked"):
                vault.report(folder / name)


def test_the_example_vault_shows_the_reports_and_they_are_not_sources(examples, vault):
    for name in NAMES:
        shipped = (FOLDER / f"{name}.ipynb").read_bytes()
        nbformat.validate(json.loads(shipped))
        assert (ROOT / "notebooks" / "reports" / f"{name}.ipynb").read_bytes() == shipped
    assert vault.search("overfitting", folder="reports") == vault.notes("reports") == []
