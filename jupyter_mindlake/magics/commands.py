"""What each `%mindlake` command does, once its line is parsed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.display import display

from jupyter_mindlake.client.modelling import CitedAnswer
from jupyter_mindlake.client.table import Table
from jupyter_mindlake.core.errors import ChangeError, RequestError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.display.kernel import is_attended, running_notebook
from jupyter_mindlake.display.listings import card_html, quiet
from jupyter_mindlake.display.markup import Shown, text
from jupyter_mindlake.display.report import NAMES, Report, page_file, parameters_in
from jupyter_mindlake.index.results import Hit, IndexStatus
from jupyter_mindlake.insights.facts import Recipe
from jupyter_mindlake.jobs.results import ActionEvent, ActionResult
from jupyter_mindlake.magics.live import WAITING, LiveAnswer, LiveOutput
from jupyter_mindlake.magics.outcomes import index_summary, result_html, run_shown, status_shown
from jupyter_mindlake.magics.syntax import COMMANDS, unquoted, usage
from jupyter_mindlake.notes.note import Task
from jupyter_mindlake.owner.status import Status
from jupyter_mindlake.vault import Vault

_CANDIDATES_TO_REUSE = 20
_FILE_NAME = re.compile(r"""["'][\w./-]+\.\w{2,7}["']""")


@dataclass
class Commands:
    shell: Any
    vault: Vault
    words: list[str]
    """Those of the line that are no options, with their quotes."""
    body: str
    """The rest of the cell, for `%%mindlake`."""

    def search(self, **options: Any) -> Table[Hit]:
        return self.vault.search(self._text(), **options)

    def related(self, **options: Any) -> Table[Hit]:
        path = unquoted(" ".join(self.words)) or self._this_notebook()
        return self.vault.related(path, **options)

    def tasks(self, scope: str) -> Table[Task]:
        return self.vault.tasks(scope)

    def ask(self, scope: str, model: str | None, autonomy: Any) -> CitedAnswer:
        live, attended = LiveAnswer(self.vault), is_attended(self.shell)
        answer = self.vault.ask(
            self._text(),
            scope=scope,
            model=model,
            autonomy=autonomy if attended else autonomy or "read-only",
            on_event=live.on_event,
            approve=None if attended else lambda _: False,
        )
        live.show(answer.shown)
        return answer

    def run(self, yes: bool, argument: str, model: str | None) -> list[ActionResult]:
        if not self.words:
            raise RequestError(usage("run"))
        action, *paths = [*map(unquoted, self.words), *self.body.splitlines()]
        live, links, shown = LiveOutput(), self.vault.linker, ""

        def on_event(event: ActionEvent) -> None:
            nonlocal shown
            if event.type == "result":
                shown += result_html(event, links)
            live.progress(f"{event.path}…", shown)

        paths = [path.strip() for path in paths if path.strip()] or [self._this_notebook()]
        results = self.vault.run(action, *paths, argument=argument, model=model, on_event=on_event)
        cards: list[Card] = []
        proposals = [proposal for result in results for proposal in result.proposals]
        if proposals and (yes or (is_attended(self.shell) and self.vault.is_served)):
            live.progress("Applying…" if yes else WAITING, shown)
            cards = self.vault.apply(proposals, action=action, argument=argument, confirmed=yes)
        live.show(run_shown(results, cards, links))
        _raise_failures(results, cards)
        return results

    def reuse(self, cell: int | None, **filters: Any) -> Recipe:
        path, cell = self._best(filters) if cell is None else (unquoted(self._text()), cell)
        recipe = self.vault.reuse(path, cell)
        self.shell.set_next_input(recipe.source, replace=False)
        remarks = f" It also needs: {', '.join(recipe.undefined)}." if recipe.undefined else ""
        folder = (self.vault.root / recipe.place.path).parent
        if folder != Path.cwd().resolve() and _FILE_NAME.search(recipe.source):
            remarks += " Its file paths start from its own folder."
        link = self.vault.linker.link(recipe.place)
        markup = f"<p>Inserted below, and not run: {link}.{text(remarks)}</p>"
        display(Shown(markup, f"From {recipe.place}.{remarks}"))
        return recipe

    def report(self, output: str | None, scope: str, param: list[str], model: str | None) -> Report:
        if not self.words:
            raise RequestError(f"Name a report: {', '.join(NAMES)}, or your own FILE.ipynb.")
        name, *topic = [*map(unquoted, self.words), *self.body.split()]
        named = {"scope": scope, "topic": " ".join(topic)}
        parameters = {key: value for key, value in named.items() if value} | parameters_in(param)
        file = page_file(output) if output else None
        report = self.vault.report(name, parameters, model=model)
        display(_note(f"Wrote {report.save(file)}") if file else report)
        return report

    def status(self) -> Status:
        status = self.vault.status()
        owner = "the Jupyter server" if self.vault.is_served else "this kernel"
        facts = {
            "Vault": f"{self.vault.root}, run by {owner}",
            "Index": index_summary(status.index),
            "Model": status.model or "AI is off",
            "Changes": f"{status.autonomy}, {status.waiting} waiting",
        }
        display(status_shown(facts, status.index, self.vault.linker))
        return status

    def index(self, meaning: bool, rebuild: bool) -> IndexStatus:
        live = LiveOutput()
        status = self.vault.index(
            meaning=meaning,
            rebuild=rebuild,
            on_progress=lambda now: live.progress(index_summary(now)),
        )
        live.show(status_shown({"Index": index_summary(status)}, status, self.vault.linker))
        return status

    def undo(self, turn: bool) -> list[Card]:
        if self.words[1:] or not all(word.isdecimal() for word in self.words):
            raise RequestError(usage("undo"))
        cards = self.vault.undo(int(self.words[0]) if self.words else None, turn=turn)
        display(Shown("".join(map(card_html, cards)), "\n".join(card.summary for card in cards)))
        return cards

    def help(self) -> None:
        asked = [word for word in self.words if word in COMMANDS] or COMMANDS
        notes = "Each also takes --vault DIR. With --vars, {name} stands for a Python variable."
        page = "\n".join([*map(usage, asked), "", notes])
        display(Shown(f"<pre>{text(page)}</pre>", page))

    def _text(self) -> str:
        if words := f"{' '.join(self.words)}\n{self.body}".strip():
            return words
        raise RequestError("Say what to look for. See %mindlake help")

    def _this_notebook(self) -> str:
        notebook = running_notebook()
        if notebook and notebook.is_file() and notebook.is_relative_to(self.vault.root):
            return notebook.relative_to(self.vault.root).as_posix()
        raise RequestError("Name a path in the vault.")

    def _best(self, filters: dict[str, Any]) -> tuple[str, int]:
        """The code cell of another notebook that matches best."""
        if unquoted(self._text()).lower().endswith(".ipynb"):
            raise RequestError("Add --cell N to say which of its cells, counted from 0.")
        for hit in self.vault.search(self._text(), _CANDIDATES_TO_REUSE, kind="code", **filters):
            cells = [match.place.cell for match in hit.matches if match.place.cell is not None]
            if cells and self.vault.root / hit.path != running_notebook():
                return hit.path, cells[0]
        raise RequestError("No notebook's code matches.")


def _note(words: str) -> Shown:
    return Shown(quiet(words), words)


def _raise_failures(results: list[ActionResult], cards: list[Card]) -> None:
    problems = [f"{result.path}: {result.problem}" for result in results if result.problem]
    problems += [f"{c.summary}: {c.reason}" for c in cards if c.has_failed]
    if problems:
        raise ChangeError(" ".join(problems))
