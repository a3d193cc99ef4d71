"""`mindlake models`."""

from typing import Annotated, Any, Literal

import typer

from jupyter_mindlake.cli.options import AsJson, VaultFolder, Yes, open_vault
from jupyter_mindlake.cli.terminal import can_ask, show, show_json, tell
from jupyter_mindlake.core.errors import RequestError

_SPEED = (
    "At {bits} bits it loads in {load_seconds:.1f} s, reads {read:.0f} tokens a second, "
    "and writes {write:.1f} (about {words_per_second:.0f} words)."
)


def models(
    action: Annotated[Literal["list", "use", "remove", "speed"], typer.Argument()] = "list",
    model: Annotated[str, typer.Argument(help="A Hub id or a folder.")] = "",
    bits: Annotated[
        Literal[4, 8] | None, typer.Option(help="The width of the weights that `speed` measures.")
    ] = None,
    yes: Yes = False,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """List local models, download and use one, remove one, or test its speed."""
    from jupyter_mindlake.connections.choice import local_name

    if action != "list" and not model:
        raise RequestError(f"Name the model: mindlake models {action} HUB_ID_OR_FOLDER")
    if bits and action != "speed":
        raise RequestError("--bits goes with `speed`. For chats, choose the width in Settings.")
    with open_vault(vault) as opened:
        if action == "speed":
            speed = opened.call("measure_model", model=local_name(model), bits=bits)
            return show_json(speed) if as_json else show(_SPEED.format_map(speed))
        if action == "use":
            for step in opened.request("use_model", model=local_name(model)):
                tell(step["label"])
        elif action == "remove":
            if can_ask() and not yes:  # a script cannot answer, and has named the model
                typer.confirm(f"Delete Mindlake's files of {model}?", abort=True, err=True)
            opened.call("remove_model", model=local_name(model))
        shelf, in_use = opened.call("models"), opened.call("setup")["settings"]["model"]
    return show_json(shelf) if as_json else show(_table(shelf, in_use))


def _table(shelf: dict[str, Any], in_use: str) -> str:
    from jupyter_mindlake.connections.local.catalog import format_gigabytes

    computer = shelf["computer"]
    lines = [
        f"{computer['chip']}, {computer['device'] or 'without the local extra'}, "
        f"{format_gigabytes(computer['memory'])} of memory, "
        f"{format_gigabytes(shelf['free_disk'])} of free disk"
    ]
    for card in shelf["models"]:
        marks = {
            "in use": in_use == f"local:{card['id']}",
            "recommended": shelf["recommended"] == card["id"],
            "does not fit": not card["fits"],
            f"in {card['location']}": card["location"],
            card["problem"]: card["problem"],
        }
        shown = ", ".join(mark for mark, holds in marks.items() if holds)
        memory, rate = format_gigabytes(card["memory_bytes"]), card["words_per_second"]
        speed = f"about {rate:>5.1f} words a second" if rate else ""
        lines.append(f"{card['id']:<38} needs {memory:>8}  {speed}  {shown}".rstrip())
    return "\n".join(lines)
