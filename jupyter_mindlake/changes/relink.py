"""Keeping links working when files move."""

import posixpath
from collections.abc import Iterator

from jupyter_mindlake.changes.naming import fits_a_wikilink
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.links import Resolver, address_of, links_in, rewrite_links


class Relinker:
    def __init__(self, paths: list[str], moves: dict[str, str]) -> None:
        self._moves = moves
        self._old_paths = {moved(path, moves): path for path in paths}
        self._before, self._after = Resolver(paths), Resolver(self._old_paths)
        self._targets: dict[tuple[str, str, bool], str] = {}

    def rewrite(self, text: str, source: str) -> str:
        """The Markdown of the note at `source`, with each link leading where it does now."""

        def retarget(target: str, wiki: bool) -> str:
            if (key := (source, target, wiki)) not in self._targets:
                self._targets[key] = self._retarget(*key)
            return self._targets[key]

        return rewrite_links(text, retarget)

    def list_broken_links(self, old: str, new: str, source: str) -> Iterator[tuple[str, str]]:
        """For each link of `old` that `new` loses: its target, and any file that takes it over."""
        old_links = links_in(old)
        new_links = old_links if new == old else links_in(new)
        if len(new_links) != len(old_links):  # more than the targets was edited
            old_links = new_links = list(set(old_links).intersection(new_links))
        new_source = moved(source, self._moves)
        for (target, wiki), (new_target, _) in dict.fromkeys(
            zip(old_links, new_links, strict=True)
        ):
            if path := self._before.resolve(target, source, wiki=wiki):
                found = self._after.resolve(new_target, new_source, wiki=wiki)
                if found != moved(path, self._moves):
                    yield path, self._old_paths.get(found or "", "")

    def _retarget(self, source: str, target: str, wiki: bool) -> str:
        old, after = self._before.resolve(target, source, wiki=wiki), self._after
        if old is None:
            return target
        new, source = moved(old, self._moves), moved(source, self._moves)
        if after.resolve(target, source, wiki=wiki) == new:
            return target
        if not wiki:
            return f"/{address_of(new, '')}" if target.startswith("/") else address_of(new, source)
        spellings = _wikilinks_to(new, source, like=target)
        found = (name for name in spellings if after.resolve(name, source, wiki=True) == new)
        return next(found, target)  # none where two names differ only in letter case


def moved(path: str, moves: dict[str, str]) -> str:
    """Where a path is after these files and folders have moved."""
    top = path
    while top and top not in moves:
        top = posixpath.dirname(top)
    return moves[top] + path[len(top) :] if top else path


def _wikilinks_to(path: str, source: str, *, like: str) -> list[str]:
    """The ways to name `path`. Those written `like` the old link come first."""
    if not fits_a_wikilink(path):
        raise ChangeError(f"Wikilinks cannot lead to {path}. Choose a name without [ ] | # ^.")
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    names = [path, f"./{relative}"]
    if "/" not in like:
        names.insert(0, posixpath.basename(path))
    if like.strip().lower().endswith(posixpath.splitext(path)[1].lower()):
        return names
    return [*(posixpath.splitext(name)[0] for name in names), *names]
