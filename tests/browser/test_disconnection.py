import threading

from playwright.sync_api import expect

from tests.support.files import write
from tests.support.loopback import call

KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...args) { super(...args); window.sockets.push(this); }
};
"""


def test_the_connection_drops_in_mid_answer_and_in_mid_approval(root, model, serve, open_lab):
    write(root, {"a.md": "The first version of a note with enough words to edit safely.\n"})
    lab = open_lab(serve())
    lab.page.add_init_script(KEEP_SOCKETS)
    lab.page.reload()
    lab.wait_for_sidebar()

    def drop(meanwhile):
        lab.page.context.set_offline(True)
        lab.page.evaluate("sockets.splice(0).forEach(socket => socket.close())")
        meanwhile()
        lab.page.context.set_offline(False)
        lab.page.wait_for_function(
            "sockets.some(s => s.url.includes('mindlake') && s.readyState === 1)"
        )

    rest = threading.Event()
    edit = call("edit_note", path="a.md", old_text="first", new_text="second")
    model.will(["One, ", rest, "two.", edit], "Three.")
    lab.ask("Edit it")
    log = lab.sidebar.get_by_role("log")
    expect(log).to_contain_text("One,")
    drop(rest.set)
    expect(lab.button("Approve")).to_be_visible()
    drop(lambda: None)
    lab.button("Approve").click()
    lab.wait_for_answer()
    expect(log.get_by_text("One, two.")).to_have_count(1)
    expect(log).to_contain_text("Three.")
    assert "second" in (root / "a.md").read_text()
