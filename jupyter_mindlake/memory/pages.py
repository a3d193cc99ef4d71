"""The text of a wiki page. Whatever the user has written in it comes through as it was."""

import contextlib
import datetime
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from jupyter_mindlake.changes.naming import is_safe_name
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.index.analysis import fold
from jupyter_mindlake.memory.fields import with_fields
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.front_matter import fields_in, split_front_matter
from jupyter_mindlake.notes.links import link_to, linked_paths
from jupyter_mindlake.notes.text import decode, tidy

PageType = Literal["person", "project", "topic"]

_SUMMARY_CHARACTERS = 200
_TITLE_BYTES = 150
_NOT_IN_A_NAME = re.compile(r'[\s\x00-\x1f\x7f/\\:*?"<>|#^\[\]`]+')
_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|!?\[([^\[\]]*)\]\([^()]*\)")
_PROVENANCE = re.compile(r" \(\d{4}-\d\d-\d\d(?:, \[.*\))?\)$")
_PROSE_LINE = re.compile(r"^(?![#|`~<]|---)[ \t>*+-]*(\S.*)", re.MULTILINE)
SENTENCE_END = re.compile(r"(?<=\w{3}[.!?]) (?=[A-Z])")


@dataclass(frozen=True)
class Page:
    """What the index says of one."""

    path: str
    type: PageType
    summary: str


def describe(path: str, text: str) -> Page:
    block, body = split_front_matter(text)
    fields = fields_in(block)
    summary = fields.get("summary")
    return Page(
        path,
        type_named(str(fields.get("type"))),
        plain(summary)[:_SUMMARY_CHARACTERS] if isinstance(summary, str) else first_sentence(body),
    )


def type_named(name: str) -> PageType:
    return next((kind for kind in get_args(PageType) if kind == name.casefold()), "topic")


def title_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def path_for(title: str, existing: Collection[str]) -> str:
    """The page with this title or path, whatever its letter case, or else where a new one goes."""
    title = tidy(title).strip().removeprefix(f"{wiki.FOLDER}/").removesuffix(".md")
    if (path := f"{wiki.FOLDER}/{title}.md") in existing:
        return path
    name = unicodedata.normalize("NFC", _NOT_IN_A_NAME.sub(" ", title)).strip(". ")
    path = f"{wiki.FOLDER}/{name}.md"
    if not 0 < len(name.encode()) <= _TITLE_BYTES:
        raise ChangeError("A page needs a short title.")
    if not is_safe_name(f"{name}.md"):
        raise ChangeError(f"“{name}” is not a name that every computer allows. Choose another.")
    if path.lower() in (wiki.INDEX, wiki.LOG, wiki.SCHEMA.lower()):
        raise ChangeError(f"“{name}” is one of the wiki's own files. Choose another title.")
    return next((each for each in existing if fold(title_of(each)) == fold(name)), path)


def first_usable(titles: Iterable[str], fallback: str) -> str:
    """The first that a page can have, as its file would spell it."""
    for title in titles:
        with contextlib.suppress(ChangeError):
            return title_of(path_for(plain(title), ()))
    return fallback


def plain(text: str) -> str:
    """One line that links to nothing and embeds nothing."""
    unlinked = _LINK.sub(lambda link: link[1] or link[2] or "", " ".join(tidy(text).split()))
    defused = re.sub(r"<(?=[a-zA-Z/!?])", "&lt;", unlinked).replace("[[", "[ [")
    return re.sub(r"(?<=\])(?=[(:\[])|(?<=!)(?=\[)|(?:(?<=src)|(?<=href))(?==)", " ", defused)


def first_sentence(body: str) -> str:
    line = _PROSE_LINE.search(body)
    text = plain(_PROVENANCE.sub("", line[1])) if line else ""
    return SENTENCE_END.split(text)[0][:_SUMMARY_CHARACTERS]


def entry(fact: str, day: datetime.date, page: str, source: str = "") -> str:
    link = f", {link_to(source, page, title_of(source))}" if source else ""
    return f"- {plain(fact)} ({day}{link})"


def is_entry(line: str) -> bool:
    return line.startswith("- ") and bool(_PROVENANCE.search(line))


def fact_in(line: str) -> str:
    return _PROVENANCE.sub("", line).lstrip("-* ")


def with_lines(text: str, lines: list[str]) -> str:
    """Adds the items to the list at the end, or starts one."""
    if not lines:
        return text
    content = text.rstrip("\n")
    wanted = 1 if content.rpartition("\n")[2].startswith("- ") else 2
    gap = "\n" * (wanted - (len(text) - len(content))) if text else ""
    return text + gap + "".join(f"{line}\n" for line in lines)


def body_of(written: str) -> str:
    """A model's text without its front matter. Prose between two rules is none."""
    block, body = split_front_matter(text := tidy(written))
    return (body if fields_in(block) and body.strip() else text).strip()


def with_body(path: str, old: str, new: str) -> str:
    """The page with another body. Of front matter that comes with `new`, nothing is taken."""
    body, front = body_of(new), old.removesuffix(split_front_matter(old)[1])
    if not body.startswith("# "):
        body = f"# {title_of(path)}\n\n{body}"
    return f"{front}\n{body}\n" if front else f"{body}\n"


def stamped(page: Page, text: str, day: datetime.date, sources: Iterable[str]) -> str:
    """The text with front matter that describes it."""
    block = split_front_matter(text)[0]
    fields, now = fields_in(block), describe(page.path, text)
    listed = set(linked_paths(block, page.path))
    new = [link_to(s, page.path, title_of(s)) for s in sources if s not in listed]
    changes: dict[str, str | datetime.date | list[str]] = {}
    if "type" not in fields or page.type != now.type:
        changes["type"] = page.type
    if "summary" not in fields or page.summary != now.summary:
        changes["summary"] = page.summary
    changes["date"] = day
    if new or "sources" not in fields:
        changes["sources"] = new
    return with_fields(page.path, text, changes | {"mindlake": wiki.mark_of("page")})


def restamped(path: str, old: bytes, new: bytes) -> bytes:
    """An earlier version with a later one's date and summary, whose change is no loss."""
    old_text, new_text = (tidy(decode(data)[0]) for data in (old, new))
    fields = fields_in(split_front_matter(new_text)[0])
    stamps = {key: fields[key] for key in ("date", "summary") if isinstance(fields.get(key), str)}
    return with_fields(path, old_text, stamps).encode() if stamps else old
