"""Bytes and terminal output as clean text."""

import re

from bs4.dammit import UnicodeDammit

from jupyter_mindlake.core.masking import cut

_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DATA_URI = re.compile(r"(;base64,)[A-Za-z0-9+/=]{64,}")


def decode(data: bytes) -> tuple[str, str]:
    """Return a file's text, without a byte-order mark, and the encoding that it was in."""
    if not data:
        return "", "utf-8"
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def tidy(text: str) -> str:
    """Give text one kind of line ending, and drop what cannot be stored or shown."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def without_data_uris(text: str) -> str:
    return _DATA_URI.sub(r"\1…", text) if ";base64," in text else text


def as_on_screen(output: str) -> str:
    """Keep what a terminal would be left showing: no colours, and a progress bar's last state."""
    if "\x1b" in output:
        output = _ANSI.sub("", output)
    if "\r" in output:
        output = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in output.split("\n"))
    return tidy(output.replace("\b", ""))


def shortened(text: str, budget: int, focus: str = "") -> str:
    if len(text) <= budget:
        return text
    at = text.find(focus) if focus else -1
    if at < 0:
        return f"{cut(text, 0, budget // 2)}\n…\n{cut(text, len(text) - budget // 2, len(text))}"
    start = max(min(at - budget // 3, len(text) - budget), 0)
    end = start + budget
    return elided(cut(text, start, end), before=start > 0, after=end < len(text))


def clipped(line: str, length: int) -> str:
    return elided(line[:length], after=len(line) > length)


def elided(excerpt: str, *, before: bool = False, after: bool = False) -> str:
    """With an ellipsis at each end where text was left out."""
    return f"{'…' if before else ''}{excerpt}{'…' if after else ''}"
