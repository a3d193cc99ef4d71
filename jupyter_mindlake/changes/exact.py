"""Changing a file's text, and no other byte of it."""

import re

from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.text import decode, tidy

_NEWLINE = re.compile(r"\r\n?|\n")
_ANY_NEWLINE = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"  # never half of a CRLF


class EncodedText:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self.text, self.encoding = decode(data)
        body = self.text.encode(self.encoding, errors="replace")
        self._byte_order_mark = data[: len(data) - len(body)]
        if self._byte_order_mark + body != data:
            raise ChangeError(
                f"{path} has bytes that are not valid text, which an edit would lose."
            )

    def encode(self, text: str) -> bytes:
        try:
            return self._byte_order_mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise ChangeError(
                f"{self._path} is stored as {self.encoding}, which cannot hold {character!r}."
            ) from error


def newline_of(text: str) -> str:
    found = _NEWLINE.search(text)
    return found[0] if found else "\n"


def pattern_for(wanted: str, within: str) -> re.Pattern[str]:
    """Matches `wanted` as a reader sees it: whatever the line endings, and without NULs."""
    gap = "\0*" if "\0" in within else ""
    return re.compile(gap.join(_ANY_NEWLINE if c == "\n" else re.escape(c) for c in tidy(wanted)))


def find_all(text: str, wanted: str) -> list[tuple[int, int]]:
    """Where `wanted` is. Stops at two, which is already too many."""
    pattern = pattern_for(wanted, text)
    first = pattern.search(text)
    second = first and pattern.search(text, first.start() + 1)
    return [found.span() for found in (first, second) if found]


def splice(text: str, span: tuple[int, int], replacement: str) -> str:
    """Lines that come through unchanged keep their own endings, as some files mix them."""
    start, end = span
    usual = newline_of(text[start:] if _NEWLINE.search(text, start) else text)
    endings = dict(re.findall(r"([^\r\n]*)(\r\n?|\n)", text[start:end] + "\n")[:-1])
    *lines, last = tidy(replacement).split("\n")
    middle = "".join(line + endings.get(line, usual) for line in lines) + last
    return text[:start] + middle + text[end:]


def append(text: str, addition: str) -> str:
    """Add a paragraph at the end."""
    ending = tidy(text[-4:])
    gap = "" if not text or ending.endswith("\n\n") else "\n" if ending.endswith("\n") else "\n\n"
    return splice(text, (len(text), len(text)), gap + addition.strip("\n") + "\n")
