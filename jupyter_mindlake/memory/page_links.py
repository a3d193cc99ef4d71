"""Making sure that every link which is added to the wiki leads somewhere."""

import contextlib
import re
from functools import cache
from urllib.parse import unquote

from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.links import (
    Resolver,
    address_of,
    is_web_address,
    links_in,
    path_beside,
    rewrite_links,
)
from jupyter_mindlake.notes.reader import Reader


def checked_links(reader: Reader, path: str, old: str, new: str) -> tuple[str, list[str]]:
    """`new`, and the files that its new links lead to. A locked file counts as missing.

    Models write paths from the top of the vault, so those are rewritten to start at the page.
    """
    known, reached = set(links_in(old)), []
    being_made = [path, wiki.INDEX, wiki.LOG, wiki.SCHEMA]

    @cache
    def by_name() -> Resolver:
        return Resolver([*being_made, *(entry.path for entry in reader.walk())])

    def is_there(target: str | None) -> bool:
        with contextlib.suppress(NoteError):
            exists = target and reader.boundary.locate(target).exists()
            return target in being_made or bool(target and exists and not reader.is_locked(target))
        return False

    def check(target: str, is_wikilink: bool) -> str:
        if (target, is_wikilink) in known or (not is_wikilink and is_web_address(target)):
            return target
        if is_wikilink:
            meant = by_name().resolve(target, path, wiki=True)
        elif not is_there(meant := path_beside(path, target)):
            meant = re.sub(r"^\.?/", "", unquote(target))
        if not (meant and is_there(meant)):
            raise ChangeError(f"The link to “{target}” leads to nothing. Correct it, or drop it.")
        reached.append(meant)
        if is_wikilink or meant == path_beside(path, target):
            return target
        return address_of(meant, path)

    return rewrite_links(new, check), reached
