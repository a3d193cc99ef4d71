"""Each view, in a vault whose names, tags and outputs are markup: is it text, and accessible?"""

from playwright.sync_api import expect

from tests.support.command import PEERS
from tests.support.files import code, markdown, notebook, write
from tests.support.loopback import call

MARKUP = "<img src=x onerror=alert(1)>'\"&amp;"


def violations(lab, selector):
    found = lab.page.evaluate("async selector => (await axe.run(selector)).violations", selector)
    return [(each["id"], node["html"][:150]) for each in found for node in each["nodes"]]


def test_every_view_is_accessible_and_shows_markup_as_text(root, model, serve, open_lab):
    name = f"walrus {MARKUP}.ipynb"
    prose = markdown(
        f"# Walrus {MARKUP}\n\n- [ ] Feed {MARKUP}\n\nMore words, to be edited safely."
    )
    write(root, {name: notebook(prose, code(f"walrus = {MARKUP!r}", f"\x1b[31m{MARKUP}"))})
    write(root, {"b.md": f"---\ntitle: >\n  {MARKUP}\ntags: [<b>x</b>]\n---\nA walrus."})
    lab = open_lab(serve())
    lab.page.add_script_tag(path=PEERS / "axe-core" / "axe.min.js")
    model.will(
        call("edit_note", path=name, old_text="More", new_text="Some"), f"{MARKUP} [1]", MARKUP
    )
    lab.ask(f"Walrus {MARKUP}")
    lab.button("Approve").wait_for()
    found = violations(lab, "#mindlake-sidebar")
    lab.button("Approve").click()
    lab.wait_for_answer()
    lab.sidebar.get_by_role("button", name="Preview walrus").click()
    lab.open(name)
    lab.command("mindlake:run-summarize")
    lab.command("mindlake:open-table")
    expect(lab.page.get_by_label("Filter the table")).to_be_focused()
    lab.show("Search")
    lab.sidebar.get_by_label("Search the vault").fill("walrus")

    showing_markup = [
        "Chat",
        "Search",
        "Chats",
        "Actions",
        "Tasks",
        "Preview",
        "Activity",
        "Privacy",
    ]
    for theme in ("Light", "Dark"):
        lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        lab.page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(
            state="attached"
        )
        lab.page.locator("#jupyterlab-splash").wait_for(state="detached")
        for view in [*showing_markup, "Sources", "Calendar", "Settings"]:
            lab.show(view)
            if view in showing_markup:
                expect(lab.sidebar).to_contain_text("<img src=x onerror")
            found += [(theme, view, *each) for each in violations(lab, ".ml-panel")]
            assert lab.page.locator(".ml-panel :is(img, b)").count() == 0
    expect(lab.page.locator("#mindlake-table")).to_contain_text(MARKUP)
    assert found == [], "\n".join(map(str, found))


def test_the_main_job_by_keyboard_alone(lab, model):
    keyboard = lab.page.keyboard
    lab.page.route("**/mindlake/api/setup*", lambda _: None)
    lab.page.reload()
    lab.wait_for_jupyter()
    lab.command("mindlake:show-chat")
    expect(lab.sidebar.get_by_text("Loading…")).to_be_visible()
    lab.page.unroute_all()  # which lets the held requests go on
    expect(lab.sidebar.get_by_label("Message")).to_be_focused()

    keyboard.press("Control+Shift+8")
    expect(lab.sidebar).to_be_hidden()
    expect(lab.page.locator(".jp-Launcher")).to_be_focused()
    keyboard.press("Control+Shift+8")
    expect(lab.sidebar.get_by_label("Message")).to_be_focused()
    model.will("It reached 0.8509 [1].")
    keyboard.type("What validation AUC did the churn model get?\n")
    lab.wait_for_answer()
    for _ in range(10):
        keyboard.press("Shift+Tab")
        if "churn-model" in lab.page.evaluate("document.activeElement.title"):
            break
    keyboard.press("Enter")
    lab.expect_active_cell("churn-model.ipynb", "Validation AUC: 0.8509")
