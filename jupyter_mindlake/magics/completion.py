"""What Tab offers after `%mindlake`."""

import contextlib
from collections.abc import Callable

from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.display.report import NAMES
from jupyter_mindlake.magics.syntax import COMMANDS, options_of
from jupyter_mindlake.vault import Vault


def completions(typed: str, vault: Callable[[], Vault]) -> list[str]:
    """`typed` is what stands between the magic's name and the cursor."""
    *before, word = typed.lstrip().split(" ")
    with contextlib.suppress(MindlakeError):
        offered = _offered([each for each in before if each], word, vault)
        return [each for each in offered if each.startswith(word)]
    return []


def _offered(before: list[str], word: str, vault: Callable[[], Vault]) -> list[str]:
    if before in ([], ["help"]):
        return list(COMMANDS)
    if before[0] not in COMMANDS:
        return []
    options = {flag: details for flags, details in options_of(before[0]) for flag in flags}
    if word.startswith("-"):
        return list(options)
    if before == ["report"]:
        return list(NAMES)
    if before == ["run"]:
        return [action["id"] for action in vault().call("actions")["actions"]]
    details = options.get(before[-1], {})
    takes_paths = before[0] in ("run", "related", "reuse") and not details
    if takes_paths or details.get("metavar") == "PATH":
        return list(vault().call("paths_starting", start=word))
    return list(details.get("choices", ()))
