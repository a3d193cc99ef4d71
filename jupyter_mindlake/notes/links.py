"""What a link in a note leads to."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote

from jupyter_mindlake.notes.markdown import INLINE_CODE, WIKILINK, sections

_LINK = re.compile(
    rf"{INLINE_CODE.pattern}|{WIKILINK.pattern}"
    r"|(?:\]\([ \t]*|^[ ]{0,3}\[[^\]\n^]+\]:[ \t]*)"
    r"(?:<([^<>\n#]+)|((?:[^\s()<>#]|\([^\s()]*\))+))"
    r"""|\b(?:src|href)=["']([^"'#\n]+)""",
    re.MULTILINE,
)
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_MARKUP = re.compile(r"[\[\]<>`\\\s]+")
_UNSAFE = re.compile(r"""[\s%#?()<>"'`:\\\[\]]""")
_WIKI_GROUP = 2
_IMPLIED_SUFFIXES = ("", ".md", ".ipynb")


class Resolver:
    """Resolves links against a set of paths, as Obsidian and JupyterLab do."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._exact: dict[str, str] = {}
        self._by_name: dict[str, list[str]] = {}
        self._by_ending: dict[str, str] = {}
        self._by_folded_path: dict[str, str] = {}
        for path in paths:
            self._exact[unicodedata.normalize("NFC", path)] = path
            self._by_name.setdefault(_fold(posixpath.basename(path)), []).append(path)

    def resolve(self, target: str, source: str, *, wiki: bool) -> str | None:
        if not wiki:
            return self._exact.get(unicodedata.normalize("NFC", path_beside(source, target)))
        directory = _fold(posixpath.dirname(source))
        for suffix in _IMPLIED_SUFFIXES:
            name = _fold(target.strip() + suffix)
            self._index_namesakes(posixpath.basename(name))
            # A name that several files share means the one beside the note, or the shallowest.
            beside = self._by_folded_path.get(posixpath.normpath(posixpath.join(directory, name)))
            if found := beside or self._by_ending.get(name.lstrip("/")):
                return found
        return None

    def _index_namesakes(self, name: str) -> None:
        """Once for each `name`, so that a link costs the same however many files share it."""
        for path in sorted(self._by_name.get(name, ()), key=lambda path: (path.count("/"), path)):
            parts = _fold(path).split("/")
            self._by_folded_path.setdefault("/".join(parts), path)
            for index in range(len(parts)):
                self._by_ending.setdefault("/".join(parts[index:]), path)
        self._by_name.pop(name, None)  # last, because another thread may be resolving `name`


def rewrite_links(text: str, rewrite: Callable[[str, bool], str]) -> str:
    """Pass each link's target, and whether it is a wikilink, through `rewrite`. Skips code."""

    def replace(found: re.Match[str]) -> str:
        group = found.lastindex or 1
        if group < _WIKI_GROUP:
            return found[0]
        start, end = (edge - found.start() for edge in found.span(group))
        return found[0][:start] + rewrite(found[group], group == _WIKI_GROUP) + found[0][end:]

    # `sections` knows only one line ending. The space keeps every position as it is.
    pieces = ((text[s.start : s.end], s.is_code) for s in sections(text.replace("\r\n", " \n")))
    return "".join(piece if is_code else _LINK.sub(replace, piece) for piece, is_code in pieces)


def links_in(text: str) -> list[tuple[str, bool]]:
    """The targets that would be files, each with whether it is a wikilink's."""
    links: list[tuple[str, bool]] = []

    def collect(target: str, wiki: bool) -> str:
        if wiki or not is_web_address(target):
            links.append((target, wiki))
        return target

    rewrite_links(text, collect)
    return links


def linked_paths(text: str, source: str) -> list[str]:
    """Where the links in a note lead, whether or not anything is there. Wikilinks are left out."""
    targets = (target for target, wiki in links_in(text) if not wiki) if "](" in text else ()
    return list(dict.fromkeys(path_beside(source, target) for target in targets))


def link_to(path: str, source: str, label: str) -> str:
    """A link that JupyterLab and Obsidian both follow."""
    return f"[{_MARKUP.sub(' ', label).strip()}]({address_of(path, source)})"


def address_of(path: str, source: str) -> str:
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    return _UNSAFE.sub(lambda found: quote(found[0], safe=""), relative)


def is_web_address(target: str) -> bool:
    return bool(_ADDRESS.match(target))


def path_beside(source: str, target: str) -> str:
    joined = posixpath.join(posixpath.dirname(source), unquote(target))
    return posixpath.normpath(joined).lstrip("/")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
