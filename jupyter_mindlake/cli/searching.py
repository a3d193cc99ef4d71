"""`mindlake index`, `search` and `related`."""

import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jupyter_mindlake.cli.options import AsJson, VaultFolder, open_vault
from jupyter_mindlake.cli.terminal import show, show_json, tell

if TYPE_CHECKING:
    from jupyter_mindlake.index.results import Hit, IndexStatus

Limit = Annotated[int, typer.Option("-n", "--limit", help="The most files to list.")]
Day = Annotated[str | None, typer.Option(metavar="DATE", help="YYYY[-MM[-DD]], inclusive.")]


def index(
    meaning: Annotated[
        bool, typer.Option("--meaning", help="Turn on search by meaning (a 23 MB download).")
    ] = False,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Start from nothing.")] = False,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Bring the index up to date, and list the files that were skipped."""
    last_told = time.monotonic()

    def progress(status: IndexStatus) -> None:
        nonlocal last_told
        if status.activity not in ("starting", "idle") and time.monotonic() - last_told > 2:
            last_told = time.monotonic()
            tell(f"{status.activity.capitalize()}: {status.done:,} of {status.total:,}")

    with open_vault(vault) as opened:
        status = opened.index(meaning=meaning, rebuild=rebuild, on_progress=progress)
    if status.problem:
        tell(status.problem)
    if as_json:
        show_json(
            {"notes": status.notes, "understood": status.understood, "skipped": status.skipped}
        )
        return
    show(f"{status.notes:,} notes indexed, {status.understood:,} understood by meaning.")
    for skipped in status.skipped:
        show(f"Skipped {skipped.path}: {skipped.reason}")


def search(
    query: Annotated[list[str], typer.Argument(help='Words, "a phrase", or a prefix*.')],
    limit: Limit = 10,
    tag: Annotated[list[str] | None, typer.Option(help="Only notes with this tag.")] = None,
    person: Annotated[list[str] | None, typer.Option(help="Only notes naming them.")] = None,
    folder: Annotated[str | None, typer.Option(help="Only notes under this folder.")] = None,
    after: Day = None,
    before: Day = None,
    kind: Literal["code", "prose", "output", "error"] | None = None,
    vault: VaultFolder = None,
    as_json: AsJson = False,
) -> None:
    """Search cells, outputs and notes."""
    with open_vault(vault) as opened:
        hits = opened.search(
            " ".join(query),
            limit,
            tag=tag,
            person=person,
            folder=folder,
            after=after,
            before=before,
            kind=kind,
        )
    _list_hits(hits, as_json)


def related(
    path: str, limit: Limit = 10, vault: VaultFolder = None, as_json: AsJson = False
) -> None:
    """List the notes closest to one."""
    with open_vault(vault) as opened:
        _list_hits(opened.related(path, limit), as_json)


def _list_hits(hits: list[Hit], as_json: bool) -> None:
    if as_json:
        show_json(
            [h.matches[0].place.brief() | {"snippet": h.snippet, "score": h.score} for h in hits]
        )
        return
    for hit in hits:
        copy = f"  (near-copy of {hit.copy_of})" if hit.copy_of else ""
        show(f"{hit.matches[0].place}{copy}\n    {hit.snippet}")
    if not hits:
        tell("Nothing matches.")
