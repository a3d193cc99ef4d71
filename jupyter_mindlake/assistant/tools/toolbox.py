"""The tools on offer to one caller, and calling them."""

from typing import Any

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.tools import facts, optional, reading, remembering, writing
from jupyter_mindlake.assistant.tools.tool import Tool
from jupyter_mindlake.connections.model import Message, Result, ToolSpec
from jupyter_mindlake.core.errors import MindlakeError, RequestError
from jupyter_mindlake.core.masking import MASK
from jupyter_mindlake.core.steps import Steps

TOOLS = (
    reading.search_notes,
    reading.read_note,
    reading.list_notes,
    *facts.TOOLS,
    remembering.search_memory,
    remembering.read_memory,
    optional.list_tasks,
    optional.find_contact,
    optional.read_source,
    writing.create_note,
    writing.edit_note,
    writing.change_cells,
    writing.arrange_files,
    remembering.write_page,
    remembering.append_log,
    remembering.add_preference,
    writing.list_changes,
    writing.undo_change,
    writing.run_cell,
    writing.run_command,
)


class Toolbox:
    def __init__(self, desk: Desk, steps: Steps, tools: tuple[Tool, ...] = TOOLS) -> None:
        writes = desk.author.autonomy != "read-only"
        self.desk = desk
        self.steps = steps
        self._tools = {
            tool.spec.name: tool
            for tool in tools
            if (writes or not tool.writes) and desk.may(tool.spec.name)
        }

    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self._tools.values()]

    async def answer(self, reply: Message) -> list[Message]:
        """The results of the calls that a model has made."""
        results = [(call, await self.call(call.name, call.arguments)) for call in reply.calls]
        return [Message("tool", result.text, (call,), result.images) for call, result in results]

    async def call(self, name: str, arguments: dict[str, Any] | str) -> Result:
        """A refusal or a mistake is a result for the model to read, not an exception."""
        try:
            if name not in self._tools:
                raise RequestError(f"There is no tool {name}. Use: {', '.join(self._tools)}.")
            tool = self._tools[name]
            values = tool.parse(arguments)
        except RequestError as error:
            return Result(str(error), failed=True)
        with self.steps.running(tool.doing.format(**values), tool.done.format(**values)) as step:
            try:
                if tool.writes and MASK in str(values):
                    raise RequestError(f"{MASK} hides the real text. Leave that part untouched.")
                returned = await tool.function(self.desk, **values)
                result = Result(returned) if isinstance(returned, str) else returned
            except MindlakeError as error:
                result = Result(str(error), failed=True)
            step.failed, step.detail = result.failed, result.text if result.failed else ""
        return result
