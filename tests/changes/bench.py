"""A writer and its planners without a model or an index, so that tests are quick."""

import asyncio
import inspect
import uuid
from concurrent.futures import ThreadPoolExecutor

from jupyter_mindlake.changes import edits, files, undo
from jupyter_mindlake.changes.plan import Author, Decision
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.notes.reader import Reader

FILLER = "".join(f"Sentence number{n} says little{n} of note{n}.\n" for n in range(30))
"""Enough words that a small edit is not a loss."""


def approve(card):
    return Decision(approved=True, ticked=[line.path for line in card.lines])


def apply_anyway(card):
    return Decision(approved=True, ticked=[line.path for line in card.lines], anyway=True)


def decline(_):
    return Decision(approved=False)


def only(*paths):
    return lambda _: Decision(approved=True, ticked=list(paths))


def warnings_of(card):
    return " ".join(warning for line in card.lines for warning in line.warnings)


def run(coroutine):
    """In a thread, as Playwright may have left an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


class Bench:
    def __init__(self, root, state):
        self.root, self.state = root, state
        self.restart()

    def restart(self):
        self.workspace = Workspace(Reader(self.root))
        self.writer = Writer(self.workspace, self.state, lambda: None)
        self.new_turn()

    def new_turn(self, autonomy="autonomous", person=None):
        self.asked = []

        async def approver(card):
            self.asked.append(card)
            return person(card)

        self.author = Author("chat", uuid.uuid4().hex, autonomy, approver if person else None)

    def do(self, planner, *arguments):
        async def planning():
            plan = planner(self.workspace, *arguments)
            return await plan if inspect.isawaitable(plan) else plan

        return run(self.writer.attempt("An attempt", planning(), self.author))

    def edit(self, path, old, new, cell=None):
        return self.do(edits.replace_text, path, old, new, cell)

    def create(self, path, text):
        return self.do(edits.create, path, text)

    def move(self, path, destination):
        return self.do(files.move, {path: destination})

    def copy(self, path, destination):
        return self.do(files.copy, {path: destination})

    def trash(self, *paths):
        return self.do(files.trash, list(paths))

    def undo(self, number=None, *, whole_turn=False):
        """The card of the last undo that was tried."""
        user = Author("user", uuid.uuid4().hex, "autonomous")
        return run(undo.undo(self.writer, user, number, whole_turn=whole_turn))[-1]

    def log(self):
        return run(self.writer.log(100))

    def text(self, path):
        return (self.root / path).read_text(encoding="utf-8")
