"""What all subcommands share. `--help` must stay quick, so the vault is imported on use."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from jupyter_mindlake.vault import Vault

VaultFolder = Annotated[
    Path | None,
    typer.Option(
        "--vault", metavar="DIR", help="Defaults to MINDLAKE_VAULT or the current folder."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
ModelName = Annotated[
    str | None, typer.Option(help="Such as local:HUB_ID or anthropic:NAME. Or set MINDLAKE_MODEL.")
]


def open_vault(folder: Path | None) -> Vault:
    from jupyter_mindlake.vault import Vault

    return Vault(folder)
