"""Addresses that a browser would fetch, unasked, when it shows a note.

A planted instruction could have the model put private text into such an address.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator

from markdown_it import MarkdownIt

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import changed_prose
from jupyter_mindlake.notes.formats import NOTEBOOK, TRANSCRIPT, format_of

_MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable("table")
# Browsers accept backslashes for slashes, and after a scheme no slashes at all.
_REMOTE = re.compile(r"(?:\b(?:https?|ftp|wss?):|[/\\]{2})[^\s\"'<>)]+", re.IGNORECASE)
_TAG = re.compile(r"""<([a-z][\w:-]*+)((?:"[^"]*+"|'[^']*+'|[^>])*+)""", re.IGNORECASE)
_LINK_TARGET = re.compile(r"""(?<=\s)href\s*=\s*(?:"[^"<]*"|'[^'<]*')""", re.IGNORECASE)
_STYLE_OR_DIAGRAM = re.compile(
    r'<style\b.*?(?:</style|\Z)|<code class="language-mermaid.*?(?:</code|\Z)',
    re.IGNORECASE | re.DOTALL,
)
_CSS_ESCAPE = re.compile(r"\\([0-9a-f]{1,5})\s?", re.IGNORECASE)


def new_embeds(before: Content, after: Content) -> list[str]:
    added = _embeds(after, before) - _embeds(before, after)
    return [f"Adds an embed that a browser would fetch: {address[:200]}" for address in added]


def _embeds(content: Content, other: Content) -> Counter[str]:
    # JupyterLab previews any text file as Markdown, and jupytext opens scripts as notebooks.
    texts = (
        changed_prose(content, other) if format_of(content.path) is NOTEBOOK else content.sources
    )
    if format_of(content.path) is TRANSCRIPT:
        return Counter()
    return Counter(address for text in texts for address in remote_addresses(text))


def remote_addresses(markdown: str) -> Iterator[str]:
    if "![" not in markdown and "<" not in markdown and "mermaid" not in markdown:
        return
    page = _MARKDOWN.render(markdown)
    fetching = _STYLE_OR_DIAGRAM.findall(page)
    for name, attributes in _TAG.findall(page):
        fetching.append(_LINK_TARGET.sub("", attributes) if name.lower() == "a" else attributes)
    for text in fetching:
        plain = _CSS_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), html.unescape(text))
        yield from _REMOTE.findall(re.sub(r"[\t\r\n]", "", plain))
