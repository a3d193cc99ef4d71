import threading

from playwright.sync_api import expect

from tests.support.jupyter import wait_until
from tests.support.loopback import Loopback, Response

QUESTION = "what validation AUC did the churn model get?"


def test_from_first_use_to_the_cited_cell(examples, endpoint, serve, open_lab):
    lab = open_lab(serve())
    for card in ("On this computer", "Your AI subscription"):
        expect(lab.sidebar.get_by_role("button", name=card)).to_be_visible()
    expect(lab.sidebar.get_by_label("Also search by meaning")).to_be_checked()
    lab.sidebar.get_by_label("Also search by meaning").uncheck()
    lab.sidebar.get_by_role("button", name="Your own API key").click()
    card = lab.sidebar.get_by_label("Compatible endpoint")
    card.get_by_text("Compatible endpoint").click()
    card.get_by_label("Address").fill(f"{endpoint.url}/v1")
    assert endpoint.requests == []
    card.get_by_role("button", name="Test connection").click()
    expect(card.get_by_label("Model")).to_have_value("scripted")
    card.get_by_role("button", name="Use").click()

    gate = threading.Event()
    endpoint.will(["It reached ", gate, "0.8509 [1]."])
    lab.ask(QUESTION)
    expect(lab.sidebar.get_by_text(f"Searched for “{QUESTION}”")).to_be_visible()
    expect(lab.sidebar.get_by_text("It reached")).to_be_visible()
    lab.page.reload()
    lab.wait_for_sidebar()
    expect(lab.button("Stop")).to_be_visible()
    gate.set()
    lab.sidebar.get_by_role("button", name="Source 1: churn/churn-model.ipynb, cell 8").press(
        "Enter"
    )
    lab.expect_active_cell("churn-model.ipynb", "Validation AUC: 0.8509")

    lab.show("Settings")
    lab.sidebar.get_by_label("Use AI").click()
    expect(
        lab.sidebar.get_by_label("Mindlake view").get_by_role("option", name="Chat", exact=True)
    ).to_have_count(0)
    lab.show("Search")
    lab.sidebar.get_by_label("Search the vault").press_sequentially("KeyErr")
    expect(lab.sidebar.locator("mark").first).to_have_text("KeyError")
    lab.sidebar.locator(".ml-match").filter(has_text="errored").first.click()
    lab.expect_active_cell("vendor-sample-check.ipynb", "KeyError")
    lab.sidebar.get_by_label("Search the vault").fill('"suspects one courier"')
    lab.sidebar.get_by_role("button", name="churn-review.md").click()
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-current")).to_contain_text("churn-review.md")
    line = "const e = widget.content.editor; return e.getLine(e.getCursorPosition().line);"
    wait_until(lambda: "courier" in lab.on_document(line))


def test_stop_retry_scope_and_keys(lab, model):
    box, gate = lab.sidebar.get_by_label("Message"), threading.Event()
    model.will(["Partly", gate, "never shown"], Response({"error": "No"}, 401), "Second try.")
    box.press_sequentially("one")
    box.press("Shift+Enter")
    box.press_sequentially("two")
    expect(box).to_have_value("one\ntwo")
    box.press("Enter")
    expect(lab.sidebar.get_by_text("Partly")).to_be_visible()
    lab.button("Stop").click()
    expect(lab.sidebar.get_by_text("Stopped")).to_be_visible()
    expect(lab.sidebar.get_by_text("Partly")).to_be_visible()
    gate.set()

    lab.ask("Again")
    expect(lab.sidebar.get_by_role("alert")).to_contain_text("refused the API key")
    lab.button("Retry").click()
    expect(lab.sidebar.get_by_text("Second try.")).to_be_visible()
    expect(lab.sidebar.locator(".ml-question")).to_have_text(["one\ntwo", "Again"])

    lab.sidebar.get_by_label("Scope").select_option("This note")
    expect(lab.sidebar.locator(".ml-question")).to_have_count(0)
    composer = lab.sidebar.locator(".ml-composer")
    for name in ("churn-reduction.md", "greenhouse.md"):
        lab.open(f"projects/{name}")
        expect(composer).to_contain_text(name)
    lab.ask("What is this?")
    lab.wait_for_answer()
    assert "the note projects/greenhouse.md" in str(model.prompts[-1])
    lab.open("Welcome.md")
    expect(composer).to_contain_text("greenhouse.md")
    lab.button("New chat").click()
    expect(composer).to_contain_text("Welcome.md")


def test_rich_answers_render_and_fetch_nothing(lab, model):
    elsewhere = Loopback(lambda _: Response(""))
    url = elsewhere.url
    hostile = [
        f"![a]({url}/image) ![b][ref]\n\n[ref]: {url}/reference",
        f'<img src="{url}/tag"><video poster="{url}/poster" src="{url}/video"></video>',
        f'<div style="background-image:url({url}/css)">x</div>',
        f'<input type="image" src="{url}/input">',
        f'```mermaid\nflowchart TD\nA@{{ img: "{url}/mermaid" }}\n```',
        rf"$\style{{background:url({url}/tex)}}{{x}}$",
        rf"$\mmlToken{{mglyph}}[src='{url}/glyph']{{}}$",
        "[click](javascript:alert(1))",
    ]
    model.will(
        "\n\n".join(
            [
                *hostile,
                "| a |\n|---|\n| **b** |",
                "It costs $5 or $6: $e^{i\\pi}$",
                "```python\nprint('new')\n```",
            ]
        )
    )
    lab.open("churn/churn-model.ipynb")
    lab.ask("Show me")
    lab.wait_for_answer()
    expect(lab.sidebar.locator("mjx-container")).to_have_count(1)
    expect(lab.sidebar.locator("td strong")).to_have_text("b")
    expect(lab.sidebar.locator(".ml-markdown :is(img, video, input, a)")).to_have_count(0)

    lab.button("Copy").last.click()
    assert lab.page.evaluate("navigator.clipboard.readText()") == "print('new')"
    lab.sidebar.get_by_role("button", name="Insert as cell in").last.click()
    lab.expect_active_cell("churn-model.ipynb", "print('new')")
    elsewhere.close()
    assert elsewhere.requests == []


def test_the_sidebar_works_in_notebook_7(examples, model, serve, open_lab):
    lab = open_lab(serve(), "notebooks/churn/churn-model.ipynb")
    model.will("It reached 0.8509 [1].")
    lab.ask(QUESTION)
    lab.sidebar.get_by_role("button", name="Source 1").click()
    expect(lab.page.locator(".jp-Cell.jp-mod-active")).to_contain_text("Validation AUC")
