import itertools
import math
import statistics

import pytest
from bs4 import BeautifulSoup

from jupyter_mindlake import MindlakeError, widgets
from tests.support.files import code, markdown, notebook, write

EVIL = "<img src=x onerror=\"alert('1')\">"
NAME = "<img src=x>'&"


def all_widgets(vault):
    return [
        widgets.SearchExplorer(vault, "AUC"),
        widgets.LineageGraph(vault.lineage(), vault.stale()),
        widgets.NoteMap(vault),
        widgets.Timeline(vault.timeline()),
        widgets.MetricsChart(vault.metrics()),
        widgets.Gallery(vault.plots()),
    ]


def static(widget):
    forms, _ = widget._repr_mimebundle_()
    assert set(forms) == {"text/html", "text/plain"}
    return BeautifulSoup(forms["text/html"], "html.parser")


def test_an_empty_vault_says_so(vault):
    for widget in all_widgets(vault):
        assert "No" in static(widget).select_one(".mlo").text
        assert widget.selection == []


def test_vault_text_stays_text(root, vault):
    cell = code(f"open({EVIL!r})", f"{EVIL} - AUC: 0.9")
    for data in ("iVBORw0K", 'iVBOR" onload="alert(1)'):
        cell["outputs"].append({"output_type": "display_data", "data": {"image/png": data}})
    write(root, {f"{NAME}/{NAME}.ipynb": notebook(markdown(f"# {EVIL}"), cell), "a.md": "a"})
    for widget in all_widgets(vault):
        page = static(widget)
        assert "<img src=x" in page.text
        assert {image["src"] for image in page("img")} <= {"data:image/png;base64,iVBORw0K"}
        assert not [name for tag in page() for name in tag.attrs if name.startswith("on")]


def test_a_selection_gives_the_rows_behind_it(vault, examples):
    explorer, graph, *others = all_widgets(vault)
    (mark,) = [g for g in static(graph)("g") if g.title.text == "data/churn_scores.csv"]
    graph.selected = [int(mark["data-mark"])]
    assert [(each.verb, each.place.path) for each in graph.selection] == [
        ("writes", "churn/churn-model.ipynb"),
        ("reads", "churn/retention-offer.ipynb"),
    ]
    explorer.box.value, explorer.kind.value = "delay_hours", "error"
    explorer.results.selected = [0]
    assert [hit.path for hit in explorer.selection] == ["scratch/vendor-sample-check.ipynb"]
    for widget in others:
        widget.selected = [int(mark["data-mark"]) for mark in static(widget).select("[data-mark]")]
        assert len(widget.selection.to_pandas()) == len(widget.rows) > 0


def test_a_cycle_and_a_crowd_can_be_drawn(root, vault):
    step = "pd.read_csv('{}').to_csv('{}')".format
    files = {f"{n}.ipynb": notebook(code(step(n, (n + 1) % 3))) for n in range(3)}
    write(root, files | {f"r{n}.ipynb": notebook(code("open('1')")) for n in range(40)})
    page = static(widgets.LineageGraph(vault.lineage(), nodes=20))
    assert len(page("rect")) == 20
    assert "Not drawn: 26 more" in page.text


def test_the_map_keeps_a_topic_together(root, vault):
    topics = {
        "bees": "hive queen honey pollen wax drone",
        "cars": "engine wheel brake fuel tyre gear",
    }
    for name, words in topics.items():
        chosen = itertools.combinations(words.split(), 4)
        write(root, {f"{name}/{n}.md": " ".join(each) for n, each in enumerate(chosen)})
    points = vault.atlas().points
    gaps = {True: [], False: []}
    for a, b in itertools.combinations(points, 2):
        gaps[a.path[:4] == b.path[:4]].append(math.dist((a.x, a.y), (b.x, b.y)))
    assert statistics.mean(gaps[False]) > 2 * statistics.mean(gaps[True])
    assert all(point.topic.split(", ")[0] in topics[point.path[:4]] for point in points)


def test_a_widget_says_which_table_it_takes(vault):
    for rows in (list(vault.metrics()), vault.lineage(), vault):
        with pytest.raises(MindlakeError, match="table of Metric rows"):
            widgets.MetricsChart(rows)
