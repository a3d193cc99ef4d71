"""Credentials that are recognised by their own format: vendors' tokens and private keys."""

import re
from collections.abc import Iterator

from jupyter_mindlake.core.credentials.scanning import Span, match_after_keywords
from jupyter_mindlake.core.credentials.values import is_placeholder

_PATTERN_BY_PREFIXES = {
    prefixes: re.compile(pattern, re.ASCII)
    for prefixes, pattern in {
        "sk- rk- xai- tvly- glpat- pypi- pplx- xapp- GOCSPX-": r"(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}",
        "gsk_ hf_ github_pat_ npm_ r8_ whsec_ wandb_v1_": r"(?=\w{0,60}[\dA-Z])\w{20,}",
        "sk_ rk_": r"(?:live|test)_(?=\w{0,60}[\dA-Z])\w{20,}",
        "gh": r"[pousr]_(?=\w{0,60}[\dA-Z])\w{20,}",
        "xox": r"[abeprs]-(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}",
        "AKIA ASIA": r"[A-Z\d]{16}\b",
        "AIza ya29.": r"[\w-]{30,}",
        "dapi": r"[a-f\d]{32}\b",
        "SG.": r"[\w-]{22}\.[\w-]{43}",
        "eyJ": r"[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]*+",
    }.items()
}
_WORD_END = re.compile(r"(?<=[A-Za-z\d_])(?<!\\[nt])")
_PRIVATE_KEY = re.compile(
    r"""[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=\s:,\\"']|-(?!----))*"""
    r"(?:-----END [A-Z ]{0,40}-----)?"
)
# The body of a key without its first line, as on a PDF's next page. Not hashes or sequences.
_KEY_LINE = r"(?=[A-Za-z\d+/]{64})(?=\S{0,63}\d)(?=\S{0,63}[G-Z])[A-Za-z\d+/]{64,76}+\r?"
_KEY_LINES = re.compile(rf"\n{_KEY_LINE}(?=\n)(?:\n{_KEY_LINE}(?=\n))*")
_FIRST_KEY_LINE = re.compile(rf"(?<![\w+/]){_KEY_LINE}\Z")
_MAX_KEY_LINE_LENGTH = 77


def find_known_formats(text: str) -> Iterator[Span]:
    for prefixes, pattern in _PATTERN_BY_PREFIXES.items():
        for start, match in match_after_keywords(text, text, prefixes.split(), pattern):
            if not (_WORD_END.match(text, start) or is_placeholder(match[0])):
                yield start, match.end()
    for start, match in match_after_keywords(text, text, ["-----BEGIN "], _PRIVATE_KEY):
        yield start, match.end()
    for match in _KEY_LINES.finditer(text):
        start, end = match.span()
        if first := _FIRST_KEY_LINE.search(text, max(start - _MAX_KEY_LINE_LENGTH, 0), start):
            yield first.start(), end
        elif match[0].count("\n") > 1:
            yield start + 1, end
