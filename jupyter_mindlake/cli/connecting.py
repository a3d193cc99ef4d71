"""`mindlake mcp` and `doctor`."""

from typing import Annotated

import typer

from jupyter_mindlake.cli.options import AsJson, ModelName, VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import show, show_json


def mcp(
    allow_changes: Annotated[
        bool,
        typer.Option("--allow-changes", help="Offer the tools that write. They follow autonomy."),
    ] = False,
    vault: VaultFolder = None,
) -> None:
    """Serve the vault's tools to an MCP client, on standard input and output."""
    import asyncio

    from jupyter_mindlake.mcp.stdio import serve

    with open_vault(vault) as opened:
        asyncio.run(serve(opened, allow_changes=allow_changes))


def doctor(model: ModelName = None, vault: VaultFolder = None, as_json: AsJson = False) -> None:
    """Check the installation, index, device, keyring and connection."""
    from jupyter_mindlake.connections.choice import choice_from_environment

    with open_vault(vault) as opened:
        findings = opened.call("doctor", model=choice_from_environment(model))
    if as_json:
        show_json(findings)
    else:
        for finding in findings:
            verdict = "ok" if finding["ok"] else "FAILED"
            show(f"{verdict:<7}{finding['name']}: {finding['detail']}")
    if not all(finding["ok"] for finding in findings):
        raise typer.Exit(1)
