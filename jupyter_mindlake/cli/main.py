"""The command's entry point."""

import io
import sys
from typing import Annotated, cast

import typer

from jupyter_mindlake.cli import (
    actions,
    asking,
    changing,
    connecting,
    models,
    reports,
    searching,
    sharing,
    wiki,
)
from jupyter_mindlake.cli.terminal import show, tell
from jupyter_mindlake.core.errors import MindlakeError

app = typer.Typer(
    help="Search a folder of notebooks and notes, ask it questions, and undo what was changed.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    searching.index,
    searching.search,
    searching.related,
    sharing.share,
    asking.ask,
    actions.run,
    reports.report,
    reports.magics,
    changing.log,
    changing.undo,
    models.models,
    connecting.mcp,
    connecting.doctor,
):
    app.command()(command)
app.add_typer(wiki.commands, name="wiki")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(version("jupyter-mindlake"))
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # On Windows, a pipe takes only the characters of the local code page.
    cast("io.TextIOWrapper", sys.stdout).reconfigure(errors="backslashreplace")
    try:
        app()
    except MindlakeError as error:
        tell(str(error))
        sys.exit(1)
