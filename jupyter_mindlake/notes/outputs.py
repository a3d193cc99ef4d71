"""What a code cell printed, showed or raised."""

import html
import re
from collections.abc import Iterator
from typing import Any

from jupyter_mindlake.notes.note import Block, Kind, Picture
from jupyter_mindlake.notes.text import as_on_screen, without_data_uris

MAX_CHARACTERS = 200_000
"""Of a longer output, the start and the end are kept."""

_BARE_REPR = re.compile(r"\s*\[?<[\w.]+(?: object| size [^\n]*| at \w+| object at \w+)?>\]?\s*")
# Python's HTML parser takes minutes over some malformed outputs, and refuses others.
_HTML_MARKUP = re.compile(
    r"<(?:script|style)\b.*?(?:</(?:script|style)>|\Z)|<!--.*?(?:-->|\Z)|<[a-z/!?][^<>]*+(?:>|\Z)",
    re.IGNORECASE | re.DOTALL,
)


def joined(value: object) -> str:
    """A notebook's text field, which is a string or a list of lines."""
    if isinstance(value, list):
        return "".join(map(str, value))
    return value if isinstance(value, str) else ""


def output_blocks(outputs: object, cell: int, heading: str) -> Iterator[Block]:
    # A progress bar is saved as many outputs, and overwrites itself only when they are joined.
    runs: list[tuple[Kind, list[str]]] = []
    stream = None
    for output in _each(outputs):
        kind: Kind = "error" if output.get("output_type") in ("error", "pyerr") else "output"
        if not runs or runs[-1][0] != kind:
            runs.append((kind, []))
        elif output.get("name") != stream and runs[-1][1][-1][-1:] not in ("", "\n"):
            runs[-1][1].append("\n")  # an unfinished line must not run into the next output
        stream = output.get("name")
        runs[-1][1].append(_error_text(output) if kind == "error" else _shown_text(output))
    for kind, pieces in runs:
        text = without_data_uris(as_on_screen("".join(pieces))).rstrip()
        if len(text) > MAX_CHARACTERS:
            text = f"{text[: MAX_CHARACTERS // 2]}\n…\n{text[-MAX_CHARACTERS // 2 :]}"
        if text:
            yield Block(kind, text, cell, None, None, heading)


def output_pictures(outputs: object, cell: int) -> Iterator[Picture]:
    for output in _each(outputs):
        if encoded := _form(output, "image/png", "png") or _form(output, "image/jpeg", "jpeg"):
            yield Picture(encoded, cell)


def _each(outputs: object) -> list[dict[str, Any]]:
    items = outputs if isinstance(outputs, list) else []
    return [item for item in items if isinstance(item, dict) and not is_ours(item)]


def is_ours(item: dict[str, Any]) -> bool:
    """Whether Mindlake made an output or a cell. Those must not come back as sources."""
    metadata = item.get("metadata")
    return isinstance(metadata, dict) and metadata.get("mindlake") == {"indexed": False}


def _form(output: dict[str, Any], mime_type: str, old_key: str) -> str:
    """One form of an output. Before format 4 they had short names, beside the output's type."""
    bundle = output.get("data")
    return joined(bundle.get(mime_type) if isinstance(bundle, dict) else output.get(old_key))


def _shown_text(output: dict[str, Any]) -> str:
    plain = _form(output, "text/plain", "text")
    if output.get("output_type") == "stream":
        return plain
    if not plain or _BARE_REPR.fullmatch(plain):
        plain = _form(output, "text/markdown", "markdown") or _form(output, "text/latex", "latex")
    plain = plain or _html_text(_form(output, "text/html", "html")[:MAX_CHARACTERS])
    return plain and f"{plain}\n"


def _html_text(markup: str) -> str:
    pieces = (piece.strip() for piece in _HTML_MARKUP.split(markup))
    try:
        return html.unescape(" ".join(filter(None, pieces)))
    except ValueError:  # a character reference with thousands of digits
        return ""


def _error_text(output: dict[str, Any]) -> str:
    """The message first: it is what people search for, and what a shortened output should keep."""
    frames = output.get("traceback")
    traceback = "\n".join(map(str, frames)) if isinstance(frames, list) else ""
    return f"{output.get('ename', '')}: {output.get('evalue', '')}\n{traceback}\n"
