"""`mindlake share`."""

import contextlib
from typing import Annotated

import typer

from jupyter_mindlake.cli.options import VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import show
from jupyter_mindlake.core.errors import RequestError


def share(
    publish: Annotated[
        str, typer.Option(metavar="URI", help="Index the vault, and copy the index there.")
    ] = "",
    use: Annotated[
        str, typer.Option(metavar="URI", help="Search the index there from now on, read-only.")
    ] = "",
    stop: Annotated[bool, typer.Option("--stop", help="Go back to the vault's own index.")] = False,
    vault: VaultFolder = None,
) -> None:
    """Publish the index to object storage for a team, or search one that was published."""
    from jupyter_mindlake.owner.in_process import InProcess

    if bool(publish) + bool(use) + stop != 1:
        raise RequestError("Give one of --publish, --use and --stop.")
    with open_vault(vault) as opened:
        if publish:
            # Not through a server, which would not have this command's credentials.
            with contextlib.closing(InProcess(opened.root)) as owner:
                (status,) = owner.request("publish_index", {"address": publish})
            show(f"Published {status['notes']:,} notes.")
        else:
            opened.call("use_index", address=use)
            show(f"{opened.index().notes:,} notes can be searched.")
