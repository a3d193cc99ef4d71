"""JupyterLab in a browser tab."""

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


class Lab:
    def __init__(self, page, server, route="lab"):
        self.page = page
        self.sidebar = page.get_by_role("region", name="Mindlake", exact=True)
        page.goto(f"{server.url}{route}?token={server.token}")
        self.wait_for_sidebar()

    def wait_for_jupyter(self):
        self.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        # JupyterLab opens its Launcher a second later, which takes the focus from whoever types.
        self.page.wait_for_function("() => jupyterapp.shell.currentWidget !== null")
        self.on_document("await widget.revealed;")
        # The actions are asked for once the websocket is open.
        self.page.wait_for_function("jupyterapp.commands.hasCommand('mindlake:run-summarize')")

    def wait_for_sidebar(self):
        self.wait_for_jupyter()
        self.command("mindlake:show-chat")
        expect(self.sidebar.locator(".ml-scroll")).to_be_visible()

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])
        self.wait_for_drawing()

    def wait_for_drawing(self):
        """A widget that JupyterLab shows takes the focus when it is next drawn."""
        self.page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def open(self, path):
        self.command("docmanager:open", path=path)
        is_current = "path => jupyterapp.shell.currentWidget?.context?.localPath === path"
        self.page.wait_for_function(is_current, arg=path)
        self.on_document("await widget.context.ready; await widget.revealed;")
        self.wait_for_drawing()

    def on_document(self, statements):
        """Run JavaScript with the current document as `widget`."""
        return self.page.evaluate(
            f"async () => {{ const widget = jupyterapp.shell.currentWidget; {statements} }}"
        )

    def cells(self):
        return self.on_document("return widget.model.sharedModel.cells.map(c => c.getSource());")

    def show(self, view):
        self.sidebar.get_by_label("Mindlake view").select_option(view)

    def button(self, name):
        return self.sidebar.get_by_role("button", name=name, exact=True)

    def ask(self, question):
        box = self.sidebar.get_by_label("Message")
        box.fill(question)
        self.button("Send").click()  # unlike Enter, it waits for the last answer to end
        expect(box).to_be_empty()

    def wait_for_answer(self):
        expect(self.sidebar.locator(".ml-exchange").last.get_by_text("Copy answer")).to_be_visible()

    def expect_active_cell(self, name, text):
        expect(self.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text(name)
        panel = self.on_document("return widget.id;")
        active = self.page.locator(f"#{panel} .jp-Cell.jp-mod-active")
        expect(active).to_contain_text(text)
        expect(active).to_be_in_viewport()
