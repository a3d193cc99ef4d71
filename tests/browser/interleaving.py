"""A model of open documents and the journal, and the steps that drive a real JupyterLab with it.

A document is a list of units, which are cells or lines. Each unit starts with a unique name.
"""

import itertools
import json
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from tests.support.files import code, notebook, write
from tests.support.jupyter import wait_until

PATHS = ("ids.ipynb", "no-ids.ipynb", "lines.md")
FAILING_SAVES_CONFIG = """
import pathlib, tornado.web
def fail_on_request(**_):
    if pathlib.Path({flag!r}).exists():
        raise tornado.web.HTTPError(500, "No space left on device")
c.ContentsManager.pre_save_hook = fail_on_request
"""
PAGE_FUNCTIONS = """() => {
  window.findPanel = path => [...jupyterapp.shell.widgets('main')].find(
    widget => widget.context?.localPath === path);
  window.dismissDialogs = () => document.querySelectorAll('.jp-Dialog').forEach(dialog => {
    if (dialog.textContent.includes('File Save Error')) {
      dialog.querySelector('.jp-Dialog-button').click();
    }
  });
}"""


@dataclass(frozen=True)
class Unit:
    text: str
    has_output: bool = False
    run_number: int = 0
    """Running a cell again is unsaved work, although its output is the same."""

    @property
    def name(self):
        return re.search(r"u\d+", self.text)[0]

    @property
    def visible(self):
        return self.text, f"{self.name}\nend\n" if self.has_output else ""


@dataclass
class Document:
    path: str
    disk: list[Unit]
    editor: list[Unit] | None = None

    @property
    def is_notebook(self):
        return self.path.endswith(".ipynb")

    @property
    def units(self):
        return self.disk if self.editor is None else self.editor

    def find_unit(self, name):
        return next((unit for unit in self.units if unit.name == name), None)


@dataclass
class Change:
    """What a plan does to one unit. None stands for a unit that does not exist."""

    document: Document
    before: Unit | None
    after: Unit | None
    base: list[Unit]
    """The document as the plan saw it."""
    is_move: bool = False
    undoes: Change | None = None
    entry: int = 0
    outcome: str = ""

    def __post_init__(self):
        self.name = (self.before or self.after).name


def get_text(unit):
    return unit and unit.text


def is_ambiguous(change):
    """Without ids, a unit that replaces another looks like an edit, and nearby lines conflict."""
    document = change.document
    if document.path == "no-ids.ipynb":
        return [unit.name for unit in document.units] != [unit.name for unit in change.base]
    return not document.is_notebook and document.units != change.base


class Session:
    def __init__(self, root, failure_flag, seed, *, collaboration):
        self.root, self.failure_flag, self.collaboration = root, failure_flag, collaboration
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.documents = [Document(p, [self.create_unit() for _ in range(4)]) for p in PATHS]
        self.changes = []
        self.waiting = None
        self.counts = Counter()
        self.pool = ThreadPoolExecutor(1)
        ids, no_ids, lines = ([u.text for u in document.disk] for document in self.documents)
        files = [notebook(*map(code, ids)), notebook(*map(code, no_ids), minor=4)]
        write(root, dict(zip(PATHS, [*files, "\r\n".join([*lines, ""])], strict=True)))

    def create_unit(self):
        return Unit(f'print("u{next(self.numbers)}\\nend")  #')

    def run_steps(self, server, lab, step_count):
        self.server, self.lab = server, lab
        lab.page.evaluate(PAGE_FUNCTIONS)
        for document in self.documents:
            self.open_document(document)
        weights = {
            self.type_text: 14,
            self.run_cell: 6,
            self.save_document: 9,
            self.toggle_failing_saves: 5,
            self.propose_change: 32,
            self.decide_change: 22,
            self.undo_change: 10,
            self.press_save_button: 4,
            self.revert_document: 3,
            self.toggle_document: 2,
            self.reload_page: 0.5,
        }
        history = []
        try:
            while len(history) < step_count:
                (step,) = self.random.choices(list(weights), list(weights.values()))
                document = self.random.choice(self.documents)
                history.append((step.__name__, document.path))
                if step(document) is False:
                    history.pop()
                    continue
                self.counts[step.__name__] += 1
                self.check_state()
        except AssertionError as error:
            error.add_note(f"Step {len(history)}, after {history[-12:]}")
            raise
        finally:
            for card in server.call("waiting"):
                server.call("decide", card=card["id"], decision={"approved": False})
            self.pool.shutdown()

    # The user's steps. Each returns False where it does not apply.

    def type_text(self, document):
        if document.editor is None:
            return False
        index, word = self.random.randrange(len(document.editor)), f" t{next(self.numbers)}"
        unit = document.editor[index]
        self.evaluate(
            document,
            f"""const shared = panel.context.model.sharedModel;
            const text = shared.cells?.[{index}] ?? shared, old = {json.dumps(unit.text)};
            const end = text.getSource().indexOf(old) + old.length;
            text.updateSource(end, end, '{word}');""",
        )
        document.editor[index] = replace(unit, text=unit.text + word)
        return True

    def run_cell(self, document):
        if document.editor is None or not document.is_notebook:
            return False
        index = self.random.randrange(len(document.editor))
        self.evaluate(
            document,
            f"""while (jupyterapp.shell.currentWidget !== panel) {{
              jupyterapp.shell.activateById(panel.id);
              await new Promise(requestAnimationFrame);
            }}
            await panel.sessionContext.ready;
            await panel.sessionContext.session.kernel.info;
            panel.content.activeCellIndex = {index};
            panel.content.deselectAll();
            await jupyterapp.commands.execute('notebook:run-cell');""",
        )
        document.editor[index] = Unit(document.editor[index].text, True, next(self.numbers))
        return True

    def save_document(self, document):
        if document.editor is None:
            return False
        self.evaluate(document, "await panel.context.save().catch(() => null);")
        if not self.failure_flag.exists():
            self.expect_saved(document)
        return True

    def press_save_button(self, document):
        if not (unsaved := self.list_unsaved(document)):
            return False
        reply = self.server.http.post("mindlake/api/save_entry", json={"entry": unsaved[0].entry})
        assert ("could not be saved" in reply.text) == self.failure_flag.exists(), reply.text
        if not self.failure_flag.exists():
            self.expect_saved(document)
        return True

    def toggle_failing_saves(self, _):
        if self.failure_flag.exists():
            self.failure_flag.unlink()
            return True
        if self.random.random() < 0.7:
            return False
        self.failure_flag.touch()
        return True

    def revert_document(self, document):
        if document.editor is None or self.collaboration:
            return False
        self.evaluate(document, "await panel.context.revert();")
        self.expect_discarded(document)
        return True

    def toggle_document(self, document):
        if self.collaboration:  # a room outlives its last tab, and keeps what is unsaved
            return False
        if document.editor is None:
            self.open_document(document)
            return True
        assert self.evaluate(document, "panel.dispose(); return !findPanel(path);")
        self.expect_discarded(document)
        document.editor = None
        return True

    def reload_page(self, _):
        # The page's own address names the current document, which JupyterLab would open again.
        self.lab.page.goto(f"{self.server.url}lab")
        self.lab.wait_for_sidebar()
        self.lab.page.evaluate(PAGE_FUNCTIONS)
        for document in self.documents:
            if not self.collaboration:
                self.expect_discarded(document)
            self.open_document(document)

    def open_document(self, document):
        self.lab.command("docmanager:open", path=document.path)
        self.evaluate(document, "await panel.context.ready;")
        if document.editor is None:
            document.editor = list(document.disk)

    # The assistant's steps.

    def propose_change(self, document):
        if self.waiting:
            return False
        units = list(document.units)
        index = self.random.randrange(len(units))
        unit = units[index]
        kinds = ["edit", "edit"] + ["insert"] * (len(units) < 8) + ["delete"] * (len(units) > 3)
        kind = self.random.choice(kinds + ["move"] * document.is_notebook)
        before, after = {
            "edit": (unit, replace(unit, text=f"{unit.text} e{next(self.numbers)}")),
            "insert": (None, self.create_unit()),
            "delete": (unit, None),
            "move": (unit, unit),
        }[kind]
        if kind == "edit" or not document.is_notebook:
            new_text = {"edit": get_text(after), "insert": f"{get_text(after)}\n{unit.text}"}
            tool, arguments = (
                "edit_note",
                {
                    "old_text": unit.text + "\n" * (kind == "delete"),
                    "new_text": new_text.get(kind, ""),
                },
            )
        else:
            tool, arguments = (
                "change_cells",
                {
                    "action": "insert_code" if kind == "insert" else kind,
                    "cell": index,
                    "text": (after or before).text,
                    "to": self.random.choice([to for to in range(len(units)) if to != index]),
                },
            )
        parameters = {"client": str(next(self.numbers)), "name": tool, "allow_changes": True}
        arguments["path"] = document.path
        result = self.pool.submit(self.server.call, "call_tool", arguments=arguments, **parameters)
        (card,) = wait_until(lambda: self.server.call("waiting") or (result.done() and [None]))
        assert card, result.result()
        self.waiting = Change(document, before, after, units, kind == "move"), card, result
        return True

    def decide_change(self, _):
        if not self.waiting:
            return False
        (change, card, result), self.waiting = self.waiting, None
        approved = self.random.random() < 0.9
        self.server.call("decide", card=card["id"], decision={"approved": approved, "anyway": True})
        told = result.result(60)["text"]
        (entry,) = self.server.call("log", limit=1)
        if approved:
            self.expect_change(change, entry)
        else:
            assert entry["outcome"] == "declined"
        assert told.startswith("Done") == entry["outcome"].startswith("applied"), told
        assert ("not saved" in told) == (entry["outcome"] == "applied_unsaved"), told
        return True

    def undo_change(self, document):
        recent = [change for change in self.changes if change.document is document][-8:]
        undoable = [
            change
            for change in recent
            if not (change.undoes or change.is_move or self.is_undone(change))
            and change.outcome != "discarded"
            and change.before != change.after
        ]
        if not undoable:
            return False
        original = self.random.choice(undoable)
        if original.before is None and len(document.units) <= 2:
            return False
        self.server.call("undo", entry=original.entry)
        (entry,) = self.server.call("log", limit=1)
        undo = Change(document, original.after, original.before, original.base, undoes=original)
        self.expect_change(undo, entry)
        return True

    # What the model expects.

    def expect_change(self, change, entry):
        document = change.document
        current = document.find_unit(change.name)
        outcomes = self.predict_outcomes(change, current)
        assert entry["outcome"] in outcomes, (entry, change, current)
        self.counts[entry["outcome"]] += 1
        if not entry["outcome"].startswith("applied"):
            return
        others = [unit for unit in document.units if unit is not current]
        if change.is_move:
            result = current
        else:
            result = change.after and replace(current or change.after, text=change.after.text)
        # Where a new or moved unit lands among later changes is left to the product.
        names = [re.search(r"u\d+", text)[0] for text, _ in self.read_units(document)]
        if result:
            assert result.name in names
            keeps_position = current and not change.is_move
            others.insert(
                document.units.index(current) if keeps_position else names.index(result.name),
                result,
            )
        if change.is_move and [u.name for u in document.units] != [u.name for u in change.base]:
            # Of two neighbours that change places, either may be the one that moves.
            others.sort(key=lambda unit: names.index(unit.name))
        document.units[:] = others
        change.before, change.after, change.base = current, result, list(others)
        change.entry, change.outcome = entry["id"], entry["outcome"]
        self.changes.append(change)
        if entry["outcome"] == "applied" and document.editor is not None:
            self.expect_saved(document)

    def predict_outcomes(self, change, current):
        document = change.document
        is_no_op = get_text(current) == get_text(change.after) and not change.is_move
        has_conflict = not is_no_op and get_text(current) != get_text(change.before)
        loses_output = (
            current and not change.after and current.has_output > change.before.has_output
        )
        if change.is_move:
            outcomes = set() if current else {"refused", "applied", "applied_unsaved"}
        elif has_conflict or loses_output:
            return {"refused"}
        else:
            outcomes = {"refused"} if is_ambiguous(change) else set()
        if document.editor is None:
            return outcomes | {"applied"}
        if document.editor != document.disk and not self.collaboration:
            return outcomes | {"applied_unsaved"}
        if not self.failure_flag.exists():
            return outcomes | {"applied"}
        # Although the save fails, the file may hold the result already.
        is_on_disk = self.read_units(document) == self.read_units(document, from_disk=True)
        return outcomes | {"failed"} | ({"applied"} if is_on_disk else set())

    def expect_saved(self, document):
        if not self.failure_flag.exists():
            document.disk = list(document.editor)
        for change in self.list_unsaved(document):
            change.outcome = "applied"

    def expect_discarded(self, document):
        document.editor = list(document.disk)
        for change in self.list_unsaved(document):
            change.outcome = "discarded"
            self.counts["discarded"] += 1

    def list_unsaved(self, document):
        own = (change for change in self.changes if change.document is document)
        return [change for change in own if change.outcome == "applied_unsaved"]

    def is_undone(self, change):
        return any(c.undoes is change and c.outcome != "discarded" for c in self.changes[-300:])

    # What is really there.

    def evaluate(self, document, statements):
        script = (
            f"async path => {{ dismissDialogs(); const panel = findPanel(path); {statements} }}"
        )
        return self.lab.page.evaluate(script, document.path)

    def read_units(self, document, *, from_disk=False):
        if from_disk or document.editor is None:
            text = (self.root / document.path).read_bytes().decode()
            if not (document.is_notebook or self.collaboration):
                assert text.count("\n") == text.count("\r\n")
        else:
            text = self.evaluate(document, "return panel.context.model.toString();")
        if not document.is_notebook:
            return [(line, "") for line in text.splitlines()]
        return [
            ("".join(cell["source"]), "".join("".join(each["text"]) for each in cell["outputs"]))
            for cell in json.loads(text)["cells"]
        ]

    def check_state(self):
        for document in self.documents:
            assert self.evaluate(document, "return !panel;") == (document.editor is None)
            assert self.read_units(document) == [unit.visible for unit in document.units]
            assert self.read_units(document, from_disk=True) == [u.visible for u in document.disk]

        # Unlike the log, this does not itself update the journal, so it shows what a card shows.
        def has_caught_up():
            unsaved = {entry["id"] for entry in self.server.call("list_unsaved_entries")}
            return unsaved == {c.entry for d in self.documents for c in self.list_unsaved(d)}

        wait_until(has_caught_up, 20)
        entries = {entry["id"]: entry for entry in self.server.call("log", limit=40)}
        for change in self.changes[-40:]:
            if entry := entries.get(change.entry):
                expected = change.outcome, self.is_undone(change)
                assert (entry["outcome"], entry["undone"]) == expected, change
