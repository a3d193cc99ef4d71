"""`%mindlake`: it parses the line, and has the command call the vault and show the result."""

import re
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.display.markup import harmless
from jupyter_mindlake.magics.commands import Commands
from jupyter_mindlake.magics.completion import completions
from jupyter_mindlake.magics.syntax import parse, with_variables
from jupyter_mindlake.vault import Vault

_ENDS_LIKE_HELP = re.compile(r"(\s*(?:[\w.]+\s*=\s*)?)%mindlake\s+(.*\?)\s*")
_SHOWN_AS_THE_RESULT = ("search", "related", "tasks")


@magics_class
class MindlakeMagics(Magics):
    shell: Any

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self._vaults: dict[Path, Vault] = {}
        shell.set_hook("complete_command", self._complete, re_key=r".*%mindlake\s")

    @no_var_expand  # or IPython would put variables into a question unasked
    @line_cell_magic
    def mindlake(self, line: str, cell: str = "") -> object:
        """Search the vault, ask it, and reuse its cells. `%mindlake help` lists the commands."""
        try:
            return self._run(*parse(line), cell)
        except MindlakeError as error:
            # IPython shows this in place of a traceback, and still stops a scheduled notebook.
            message = harmless(str(error))
            vars(error)["_render_traceback_"] = lambda: [message]
            raise

    def _run(self, command: str, words: list[str], options: dict[str, Any], body: str) -> object:
        if options.pop("vars", False):
            known = self.shell.user_ns
            words, body = with_variables(words, known), with_variables(body, known)
            options = {name: with_variables(value, known) for name, value in options.items()}
        commands = Commands(self.shell, self._vault(options.pop("vault")), words, body)
        result = getattr(commands, command)(**options)
        return result if command in _SHOWN_AS_THE_RESULT else self._already_shown(result)

    def _vault(self, named: str | None = None) -> Vault:
        vault = Vault(named) if named else Vault.here()
        return self._vaults.setdefault(vault.root, vault)

    def _complete(self, _shell: Any, event: Any) -> list[str]:
        return completions(event.text_until_cursor.rpartition("%mindlake")[2], self._vault)

    def _already_shown(self, result: object) -> object:
        """Keep the cell that is running from showing `result` a second time."""
        formatter = self.shell.display_formatter.ipython_display_formatter
        if result is not None:
            formatter.singleton_printers[id(result)] = lambda _: None

            def forget(*_: object) -> None:
                del formatter.singleton_printers[id(result)]
                self.shell.events.unregister("post_execute", forget)

            self.shell.events.register("post_execute", forget)
        return result


def load(shell: Any) -> None:
    shell.register_magics(MindlakeMagics)
    if _keep_question_marks not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(_keep_question_marks)
        running = shell.history_manager.input_hist_raw[-1].splitlines()
        if _keep_question_marks(running) != running:
            raise UsageError(
                "IPython has already taken this cell's question mark for a call for help. "
                "Put %load_ext in a cell of its own, or leave the question mark out."
            )


def _keep_question_marks(lines: list[str]) -> list[str]:
    """IPython would take a line that ends in "?" as a call for help on its last word."""
    return [
        f"{found[1]}get_ipython().run_line_magic('mindlake', {found[2]!r})\n"
        if (found := _ENDS_LIKE_HELP.fullmatch(line))
        else line
        for line in lines
    ]
