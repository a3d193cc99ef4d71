"""The text of the wiki's index, log and schema."""

import datetime
import heapq
import itertools
import re

from jupyter_mindlake.memory.fields import with_fields
from jupyter_mindlake.memory.pages import Page, title_of, with_lines
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.links import link_to, linked_paths

_HEADINGS = {"person": "## People", "project": "## Projects", "topic": "## Topics"}
_ITEM = re.compile(r"- \[[^\]]*\]\([^)]*\)(?=:|\s*$)")
_CONVENTIONS = """\
# Conventions

This file is yours to edit. Mindlake reads it before it writes a page.

- One page for each person, project or topic, named after it.
- Keep what will still matter in a month: decisions, results, agreements, and who does what.
- Write short, plain statements, with figures exactly as the source gives them.
- Leave out small talk and routine edits.
- A correction updates its page. It does not start a new one.

## Layout

- A page's front matter has its `type` (person, project or topic), a one-line `summary`, the `date`
  of its last change, and links to its `sources`.
- `index.md` lists the pages, and `log.md` records what was done.
"""


def schema(text: str) -> str:
    return text or _marked(wiki.SCHEMA, _CONVENTIONS, "schema")


def logged(text: str, time: float, event: str, *, once: bool = False) -> str:
    """With `once`, nothing is added if a line of that minute names the same page."""
    minute = f"- {datetime.datetime.fromtimestamp(time):%Y-%m-%d %H:%M} "
    text, page = _marked(wiki.LOG, text or "# Log\n", "log"), event.partition(" ")[2]
    if once and any(line.startswith(minute) and page in line for line in text.split("\n")):
        return text
    return with_lines(text, [minute + event])


def indexed(text: str, pages: list[Page], existing: list[str]) -> str:
    """With a fresh line for each of `pages`, and none for a page that is gone."""
    lines = _marked(wiki.INDEX, text or "# Index\n", "index").rstrip("\n").split("\n")
    staying = set(existing).difference(page.path for page in pages)
    outdated = {number for number, path in _our_lines(lines).items() if path not in staying}
    lines = [line for number, line in enumerate(lines) if number not in outdated]
    for kind in dict.fromkeys(page.type for page in pages):
        _add_under(_HEADINGS[kind], [_item(page) for page in pages if page.type == kind], lines)
    return "\n".join(lines) + "\n"


def unlisted(index: str, existing: list[str]) -> list[str]:
    listed = set(linked_paths(index, wiki.INDEX))
    return [
        path for path in existing if path not in listed and f"[[{title_of(path)}]]" not in index
    ]


def _our_lines(lines: list[str]) -> dict[int, str]:
    """The page that each is about. A line in a section of the user's is theirs, unless it is the
    only one with that page's summary: they have moved it there, or renamed its heading."""
    ours, elsewhere, heading = dict[int, str](), dict[str, int](), ""
    for number, line in enumerate(lines):
        if line.startswith("#"):
            heading = line.rstrip()
        elif path := _page_on(line):
            if heading in _HEADINGS.values():
                ours[number] = path
            elif "): " in line:
                elsewhere.setdefault(path, number)
    listed = set(ours.values())
    return ours | {number: path for path, number in elsewhere.items() if path not in listed}


def _item(page: Page) -> str:
    link = link_to(page.path, wiki.INDEX, title_of(page.path))
    return f"- {link}: {page.summary}" if page.summary else f"- {link}"


def _add_under(heading: str, items: list[str], lines: list[str]) -> None:
    if heading not in lines:
        lines += ["", heading]
    at = lines.index(heading) + 1
    if lines[at : at + 1] != [""] or "".join(lines[at + 1 : at + 2]).startswith("#"):
        lines.insert(at, "")
    listed = list(itertools.takewhile(_ITEM.match, lines[at + 1 :]))
    merged = heapq.merge(listed, sorted(items, key=str.lower), key=str.lower)
    lines[at + 1 : at + 1 + len(listed)] = merged


def _page_on(line: str) -> str | None:
    """The page that a line is about, if the line has the form that we give it."""
    item = _ITEM.match(line)
    paths = linked_paths(item[0], wiki.INDEX) if item else []
    return next((path for path in paths if wiki.is_page(path)), None)


def _marked(path: str, text: str, role: wiki.Role) -> str:
    if wiki.role_in(text) == role:
        return text
    return with_fields(path, text, {"mindlake": wiki.mark_of(role)})
