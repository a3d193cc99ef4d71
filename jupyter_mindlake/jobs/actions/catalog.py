"""Every action there is: ours, the user's own, and macros."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.jobs.actions import describing, extracting, folders, macros
from jupyter_mindlake.jobs.actions.linking import retag_and_link
from jupyter_mindlake.jobs.actions.proofreading import proofread
from jupyter_mindlake.jobs.actions.replaying import replay
from jupyter_mindlake.jobs.actions.tidying import clean_up
from jupyter_mindlake.jobs.actions.transcribing import transcribe
from jupyter_mindlake.jobs.actions.translating import translate
from jupyter_mindlake.jobs.actions.wording import load_wordings
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionInfo, ActionResult


@dataclass(frozen=True)
class Action:
    info: ActionInfo
    function: Callable[[Work], Awaitable[ActionResult]]
    wording: str = ""

    async def perform(self, work: Work) -> ActionResult:
        return await self.function(replace(work, wording=self.wording))


BUILT_IN = (
    Action(ActionInfo("summarize", "Summarize"), describing.summarize),
    Action(ActionInfo("explain", "Explain"), describing.explain),
    Action(ActionInfo("classify", "Classify", button="File into folders"), describing.classify),
    Action(ActionInfo("suggest-name", "Suggest a Name", button="Rename"), describing.suggest_name),
    Action(ActionInfo("suggest-comment", "Suggest a Comment"), describing.suggest_comment),
    Action(
        ActionInfo("translate", "Translate", button="Create", takes="language", has_chat=True),
        translate,
    ),
    Action(ActionInfo("proofread", "Proofread", has_chat=True), proofread),
    Action(
        ActionInfo("detect-tasks", "Detect Tasks", button="Add", has_chat=True),
        extracting.detect_tasks,
    ),
    Action(ActionInfo("make-table", "Make a Table", button="Create"), extracting.make_table),
    Action(ActionInfo("clean-up", "Clean Up"), clean_up),
    Action(ActionInfo("retag-and-link", "Retag and Link"), retag_and_link),
    Action(ActionInfo("transcribe", "Transcribe", button="Create"), transcribe),
    Action(ActionInfo("organize", "Organize", "folder", button="Move"), folders.organize),
    Action(
        ActionInfo("find-by-meaning", "Find by Meaning", "folder", needs_ai=False, takes="query"),
        folders.find_by_meaning,
    ),
    Action(
        ActionInfo("find-duplicates", "Find Duplicates", "folder", needs_ai=False),
        folders.find_duplicates,
    ),
)


def load_actions() -> dict[str, Action]:
    """Reads the user's files, so call it off the event loop."""
    actions = {action.info.id: action for action in BUILT_IN}
    for id_, wording in load_wordings().items():
        own = Action(
            ActionInfo(id_, wording.label or id_, origin="user"), describing.follow_own_wording
        )
        actions[id_] = replace(actions.get(id_, own), wording=wording.prompt.strip())
    performers = {id_: action.perform for id_, action in actions.items()}
    for id_, macro in macros.load_macros().items():
        info = ActionInfo(id_, macro.name, needs_ai=macro.needs_ai, origin="macro")
        actions[id_] = Action(info, partial(replay, macro, performers))
    return actions


def find_action(id_: str) -> Action:
    actions = load_actions()
    if id_ not in actions:
        raise RequestError(f"There is no action {id_!r}. Use one of: {', '.join(actions)}.")
    return actions[id_]
