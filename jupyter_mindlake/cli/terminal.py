"""Writing to the terminal. A note's text must not be able to move the cursor or set the title."""

import dataclasses
import json
import sys

import typer

from jupyter_mindlake.display.markup import printable


def show(text: str, *, end: str = "\n") -> None:
    typer.echo(printable(text) + end, nl=False)


def tell(text: str) -> None:
    """Progress and failures, which go to standard error."""
    typer.echo(printable(text), err=True)


def show_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, default=dataclasses.asdict))


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
