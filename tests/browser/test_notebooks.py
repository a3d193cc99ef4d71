from playwright.sync_api import expect

from tests.support.files import code, markdown, notebook, write
from tests.support.jupyter import wait_until
from tests.support.loopback import call

WIDGETS = """from jupyter_mindlake import Vault, widgets
graph = widgets.LineageGraph(Vault.here().lineage("churn_scores.csv"))
explorer = widgets.SearchExplorer(Vault.here(), limit=1)
display(graph, explorer)"""
COUNT_SELECTED = """
const user_expressions = { count: 'len({each.place.path for each in graph.selection})' };
const request = widget.sessionContext.session.kernel.requestExecute({ code: '', user_expressions });
return (await request.done).content.user_expressions.count.data['text/plain'];
"""


def test_magics_widgets_and_a_report_in_jupyterlab(lab, examples, model):
    page, fetched = lab.page, []
    page.on("request", lambda request: "x.test" in request.url and fetched.append(request.url))
    cells = [
        "%load_ext jupyter_mindlake\n%mindlake ask Find the okapi",
        "%mindlake reuse --scope churn GridSearchCV",
        WIDGETS,
    ]
    old = notebook(markdown("# Zoo"), code("where()", "The okapi is in pen 4."), minor=4)
    write(examples, {"scratch/mine.ipynb": notebook(*map(code, cells)), "old.ipynb": old})
    fetching = r"![](http://x.test/a) $\style{background:url(http://x.test/b)}{x}$"
    model.will(call("create_note", path="pen.md", text="4"), f"In pen 4 [1]. {fetching}")
    lab.open("scratch/mine.ipynb")
    lab.on_document("await widget.sessionContext.ready;")
    mine = page.locator(f"#{lab.on_document('return widget.id;')}")

    def run(index):
        lab.open("scratch/mine.ipynb")
        lab.on_document(f"widget.content.activeCellIndex = {index};")
        lab.on_document("void jupyterapp.commands.execute('notebook:run-cell');")

    run(0)
    expect(mine.get_by_text("Waiting for your approval")).to_be_visible()
    lab.button("Approve").click()
    mine.get_by_role("link", name="[1]").click()
    lab.expect_active_cell("old.ipynb", "where()")  # its cells have no ids
    assert (examples / "pen.md").exists()

    run(1)
    expect(mine.get_by_text("Inserted below")).to_be_visible()
    expect(mine.locator(".jp-Cell").nth(2)).to_contain_text("# From churn/churn-model.ipynb")
    assert lab.on_document("return widget.model.cells.get(2).executionCount;") is None

    run(3)
    mine.get_by_placeholder("Search cells").fill("okapi pen")
    expect(mine.locator(".mlo-hits")).to_contain_text("old.ipynb")
    chart = mine.locator(".mlo-chart svg")
    chart.scroll_into_view_if_needed()
    chart.locator("g", has_text="retention-offer").click(modifiers=["Shift"])
    chart.locator("g", has_text="churn-model").click(modifiers=["Shift"])
    expect(chart.locator(".mlo-selected")).to_have_count(2)
    # A widget holds its second change back until the kernel has taken the first.
    wait_until(lambda: lab.on_document(COUNT_SELECTED) == "2")
    chart.locator("g", has_text="churn_scores.csv").click()
    lab.expect_active_cell("churn-model.ipynb", "to_csv")

    lab.command("launcher:create", cwd="reports")
    page.locator(".jp-LauncherCard:visible", has_text="Health").click()
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("health-2.ipynb")
    expect(page.get_by_text("errored notebook", exact=False).last).to_be_visible()
    assert fetched == []
