"""`mindlake report`, and `mindlake magics`."""

from pathlib import Path
from typing import Annotated

import typer

from jupyter_mindlake.cli.options import AsJson, ModelName, VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import show, show_json

_NAMES = "overview, digest, brief, lineage, metrics or health. Or your own FILE.ipynb."


def report(
    name: Annotated[str, typer.Argument(help=_NAMES)],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.html", help="Defaults to NAME.html."),
    ] = None,
    parameters: Annotated[
        list[str] | None,
        typer.Option("-p", "--param", metavar="NAME=VALUE", help="Such as scope=churn or days=30."),
    ] = None,
    model: ModelName = None,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Run a report notebook into one self-contained page."""
    from jupyter_mindlake.display.report import page_file, parameters_in

    file = page_file(output or f"{Path(name).stem}.html")
    with open_vault(vault) as opened:
        made = opened.report(name, parameters_in(parameters or ()), model=model)
    made.save(file)
    if as_json:
        show_json({"title": made.title, "output": str(file)})
    else:
        show(f"Wrote {file}")


def magics(
    python: Annotated[str, typer.Argument(help="The other environment's python program.")],
) -> None:
    """Let the kernels of another environment load the magics, without our dependencies."""
    from jupyter_mindlake.magics.elsewhere import link_into

    show(f"Wrote {link_into(python)}. Its kernels can now %load_ext jupyter_mindlake.")
