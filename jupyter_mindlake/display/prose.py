"""Markdown as HTML. Only an owner imports this, as a kernel may lack the library."""

from markdown_it import MarkdownIt

from jupyter_mindlake.display.markup import harmless

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def prose_html(markdown: str) -> str:
    """Images and raw HTML stay text, so that nothing is fetched."""
    return str(_MARKDOWN.render(harmless(markdown)))
