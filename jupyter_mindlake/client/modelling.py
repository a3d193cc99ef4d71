"""The half of `Vault` that asks a model."""

import contextlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from jupyter_mindlake.changes.proposal import Proposal
from jupyter_mindlake.client.base import Client, as_paths
from jupyter_mindlake.client.decoding import decode
from jupyter_mindlake.client.schema import Schema, columns_of
from jupyter_mindlake.client.table import Table
from jupyter_mindlake.connections.choice import choice_from_environment
from jupyter_mindlake.core.errors import ModelError, RequestError
from jupyter_mindlake.core.events import Answer, Card, DoneEvent, ErrorEvent, Event, PlanEvent
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.listings import answer_html
from jupyter_mindlake.display.markup import Bundle, Shown
from jupyter_mindlake.jobs.columns import PYTHON_TYPES, Extracted
from jupyter_mindlake.jobs.results import ActionEvent, ActionResult

if TYPE_CHECKING:
    from jupyter_mindlake.changes.plan import Decision
    from jupyter_mindlake.core.settings import Autonomy


class CitedAnswer(Answer):
    """An answer that a notebook shows with links to its sources."""

    shown: Shown

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return self.shown._repr_mimebundle_()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.pretty(self.shown)


class Modelling(Client):
    """`model` is a connection such as `anthropic:NAME`. Left out, the usual one answers."""

    def ask(
        self,
        question: str,
        *,
        scope: str = "",
        model: str | None = None,
        autonomy: "Autonomy | None" = None,
        chat: Literal["temporary", "new", "latest"] = "temporary",
        may_leave: bool = False,
        on_event: Callable[[Event], object] = lambda _: None,
        approve: "Callable[[Card], Decision | bool] | None" = None,
    ) -> CitedAnswer:
        """Answer from the vault, or from one folder or note of it.

        `chat` says whether to save it as a new chat, or to carry on the latest. One that ran on
        this computer goes on in the cloud only with `may_leave`.

        `approve` asks a person about a change. Without it, a change that needs approval waits in
        the sidebar if one is open, and is refused otherwise.
        """
        asked = {
            "chat": self._latest_chat(scope) if chat == "latest" else "",
            "temporary": chat == "temporary",
            "may_leave": may_leave,
            "text": question,
            "scope": {"path": scope},
            "model": choice_from_environment(model),
            "autonomy": autonomy,
            "can_approve": approve is not None,
        }
        with contextlib.closing(self._stream(Event, "ask", question=asked)) as events:
            for event in events:
                on_event(event)
                match event:
                    case PlanEvent(card=card) if approve and card.outcome == "waiting":
                        self._decide(card, approve(card))
                    case ErrorEvent(message=message):
                        raise ModelError(message)
                    case DoneEvent(answer=answer):
                        return self._cited(answer)
        raise ModelError("The answer was cut off. Try again.")

    def run(
        self,
        action: str,
        *paths: str,
        argument: str = "",
        model: str | None = None,
        on_event: Callable[[ActionEvent], object] = lambda _: None,
    ) -> list[ActionResult]:
        """Run an action on files or a folder. It changes nothing: pass its proposals to `apply`.

        `argument` is the language to translate into, or what to find. A file that fails has a
        `problem` in its result, and does not stop the rest.
        """
        choice, results = choice_from_environment(model), []
        running = self._stream(
            ActionEvent, "run_action", action=action, paths=paths, argument=argument, model=choice
        )
        with contextlib.closing(running) as events:
            for event in events:
                on_event(event)
                if isinstance(event, ActionResult):
                    results.append(event)
        return results

    def apply(
        self,
        proposals: Sequence[Proposal],
        *,
        action: str = "",
        argument: str = "",
        confirmed: bool = True,
    ) -> list[Card]:
        """Apply what `run` proposed, unless content would be lost.

        `action` names it in the journal. Without `confirmed`, it waits for approval in the sidebar,
        and is refused if none is open.
        """
        details = {"action": action, "argument": argument, "confirmed": confirmed}
        return decode(list[Card], self.call("apply_proposals", proposals=proposals, **details))

    def extract(
        self,
        question: str,
        schema: Schema,
        scope: str | Sequence[str] = "",
        *,
        model: str | None = None,
        max_notes: int = 200,
    ) -> Table[dict[str, Any]]:
        """A row for each note of a folder or a list, and beside each value `NAME_source`.

        `schema` is like `{"auc": float, "model": "the kind of model", "verdict": ["go", "stop"]}`,
        or a dataclass, a pydantic model or a JSON schema. A value that the note does not bear out
        is None. More than `max_notes` notes are refused, as each costs a request or more.
        """
        columns = columns_of(schema)
        extracting = self._stream(
            Extracted,
            "extract",
            question=question,
            columns=columns,
            scopes=as_paths(scope),
            max_notes=max_notes,
            model=choice_from_environment(model),
        )
        types: dict[str, Any] = {"path": str}
        for column in columns:
            types |= {column.name: PYTHON_TYPES[column.type], column.source_name: Place}
        rows = []
        for found in extracting:
            sources = {c.source_name: found.sources.get(c.name) for c in columns}
            rows.append(dict.fromkeys(types) | {"path": found.path} | found.values | sources)
        return Table(rows, types, self.linker)

    def _cited(self, answer: Answer) -> CitedAnswer:
        markup = answer_html(self.call("as_html", text=answer.text), answer, self.linker)
        lines = [f"[{number}] {place}" for number, place in answer.citations.items()]
        lines += [f"{card.summary}: {card.outcome}. {card.reason}" for card in answer.changes]
        cited = CitedAnswer(**vars(answer))
        cited.shown = Shown(markup, "\n".join([answer.text, "", *lines]).strip())
        return cited

    def _latest_chat(self, scope: str) -> str:
        if not (saved := self.call("chats")):
            raise RequestError("There is no saved chat to carry on.")
        chat = str(saved[0]["id"])
        if scope:
            own = self.call("transcript", chat=chat)["scope"]["path"]
            if (self.root / scope).resolve() != self.root / own:
                raise RequestError("A chat keeps the scope that it began with. Start a new one.")
        return chat

    def _decide(self, card: Card, decision: "Decision | bool") -> None:
        sent = {"approved": decision} if isinstance(decision, bool) else decision
        with contextlib.suppress(RequestError):  # it was answered in the sidebar meanwhile
            self.call("decide", card=card.id, decision=sent)
