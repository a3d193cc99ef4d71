"""`mindlake wiki`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from jupyter_mindlake.cli.options import AsJson, ModelName, VaultFolder, Yes, open_vault
from jupyter_mindlake.cli.searching import Day
from jupyter_mindlake.cli.terminal import can_ask, show, show_json, tell
from jupyter_mindlake.connections.choice import choice_from_environment
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.markup import counted

if TYPE_CHECKING:
    from jupyter_mindlake.vault import Vault

commands = typer.Typer(help="Keep captures of your work, and the wiki.", no_args_is_help=True)


@commands.command()
def status(vault: VaultFolder = None, as_json: AsJson = False) -> None:
    """Say what is switched on, what is kept, and which pages await review."""
    with open_vault(vault) as opened:
        opened.call("capture_now")
        state, settings = opened.call("memory_status"), opened.call("setup")["settings"]
    state = {"captures": settings["captures"], "sync": settings["wiki_sync"], **state}
    if as_json:
        show_json(state)
        return
    captures, sync = ("on" if state[name] else "off" for name in ("captures", "sync"))
    show(f"Captures are {captures}: {state['holdings']['count']:,} kept.")
    show(f"The sync is {sync}: {counted(state['pages'], 'page')}.")
    for page in state["withheld"]:
        show(f"Withheld: {page['path']}, drawn from {', '.join(page['sources'])}")
    for problem in state["problems"]:
        show(problem)


@commands.command()
def captures(
    action: Literal["on", "pause", "erase", "from-git"], yes: Yes = False, vault: VaultFolder = None
) -> None:
    """Switch captures on, pause or erase them, or fill them from git's history."""
    with open_vault(vault) as opened:
        if action == "erase":
            _confirm("Erase all captures of this vault? That cannot be undone.", yes)
            opened.call("erase_captures")
        elif action == "from-git":
            show(f"Added {counted(opened.call('fill_from_git'), 'capture')}.")
        else:
            _switch(opened, captures=action == "on")


@commands.command()
def on(vault: VaultFolder = None) -> None:
    """Switch on captures and the sync, which then writes in wiki/ without asking."""
    with open_vault(vault) as opened:
        if not opened.call("memory_status")["wiki_is_ours"]:
            raise RequestError("The vault has a wiki/ of its own. Run `mindlake wiki adopt` first.")
        _switch(opened, captures=True, wiki_sync=True)


@commands.command()
def off(vault: VaultFolder = None) -> None:
    """Switch the sync off. Captures stay as they are."""
    with open_vault(vault) as opened:
        _switch(opened, wiki_sync=False)


@commands.command()
def adopt(vault: VaultFolder = None) -> None:
    """Let the wiki be kept in the wiki/ folder that you already have."""
    with open_vault(vault) as opened:
        opened.call("adopt_wiki")


@commands.command()
def sync(model: ModelName = None, vault: VaultFolder = None, as_json: AsJson = False) -> None:
    """Distil new captures into pages."""
    with open_vault(vault) as opened:
        _follow(opened.request("sync_wiki", model=choice_from_environment(model)), as_json)


@commands.command()
def seed(
    folder: Annotated[str, typer.Argument(help="Only this folder of the vault.")] = "",
    yes: Yes = False,
    model: ModelName = None,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Distil the vault's notes into pages, after showing how much text that sends."""
    choice = choice_from_environment(model)
    with open_vault(vault) as opened:
        plan = opened.call("seeding", folder=folder, model=choice)
        if paths := plan["paths"]:
            where = " on this computer" if plan["route"]["on_this_computer"] else ""
            tell(
                f"This sends {plan['characters']:,} characters from {counted(len(paths), 'note')} "
                f"to {plan['route']['label']}{where}."
            )
            _confirm("Go on?", yes)
        _follow(opened.request("seed_wiki", paths=paths, model=choice), as_json)


@commands.command()
def search(
    query: Annotated[list[str] | None, typer.Argument(help="Words, or a day: Tuesday.")] = None,
    after: Day = None,
    before: Day = None,
    limit: Annotated[int, typer.Option("-n", "--limit", help="The most to list.")] = 20,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Search the captures."""
    with open_vault(vault) as opened:
        found = opened.call(
            "search_captures", query=" ".join(query or ()), after=after, before=before, limit=limit
        )
    if as_json:
        show_json([each["capture"] for each in found])
        return
    for each in found:
        show(f"{Place(**each['capture']['place'])}\n{each['text']}".replace("\n", "\n    "))
    if not found:
        tell("Nothing matches.")


@commands.command()
def release(page: str, vault: VaultFolder = None) -> None:
    """Say that you have reviewed a withheld page, so that the assistant may read it again."""
    with open_vault(vault) as opened:
        opened.call("release_page", page=page)


def _switch(vault: Vault, **changes: bool) -> None:
    vault.call("configure", changes=changes)
    vault.call("capture_now")
    if changes.get("captures") and vault.call("memory_status")["offers_git"]:
        tell("To fill the captures from git's history, run `mindlake wiki captures from-git`.")


def _confirm(question: str, yes: bool) -> None:
    if not (yes or can_ask()):
        raise RequestError("Nothing was done. Add --yes to go on.")
    if not (yes or typer.confirm(question, err=True)):
        raise RequestError("Nothing was done.")


def _follow(reports: Iterable[dict[str, Any]], as_json: bool) -> None:
    for report in reports:
        if report["done"] < report["total"]:
            tell(f"Reading {report['done'] + 1:,} of {report['total']:,}…")
    for problem in report["problems"]:
        tell(problem)
    if as_json:
        show_json(report)
    elif report["pages"]:
        show(f"Added {counted(report['entries'], 'line')} to {', '.join(report['pages'])}.")
    else:
        show("Nothing new was found to write down.")
