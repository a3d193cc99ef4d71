"""A sentence as words, quantities and negations, in a form that ignores spelling variants."""

import re
from typing import Literal, NamedTuple

from jupyter_mindlake.text.negations import NEGATION
from jupyter_mindlake.text.quantities import (
    QUANTITY,
    SPELLED_QUANTITY,
    normalize_quantity,
    normalize_spelled_quantity,
)
from jupyter_mindlake.text.words import LETTER, UNSPACED

type TokenKind = Literal["word", "negation", "figure", "numeral", "code_figure"]
"""A `figure` is a quantity in digits. A `numeral` is spelled out, and often no quantity at all."""

_HEX_DIGEST = r"(?=[\da-f]{7})\d++(?!e\d{1,3}\b)[a-f][\da-f]++(?![a-z])"
# The last alternative takes the digits of an identifier such as H2O or v1.2, which are no figure.
_TOKEN = re.compile(
    rf"(?P<backtick>`+)|{_HEX_DIGEST}|(?P<figure>{QUANTITY})|(?P<negation>{NEGATION})|{SPELLED_QUANTITY}"
    rf"|[{UNSPACED}≤≥≠]|(?<=\s)[<>=](?=\s)|(?:[Nn]on[- ])?{LETTER}(?:{LETTER}|(?:_|(?<=\d)\.)?\d)*+"
)


class Token(NamedTuple):
    kind: TokenKind
    key: str
    """The same for every spelling of one word or value."""
    start: int
    end: int

    @property
    def is_quantity(self) -> bool:
        return self.kind in ("figure", "numeral", "code_figure")


def tokenize(text: str, *, is_code: bool = False) -> list[Token]:
    """Text between backticks is code, as is all of it with `is_code`. Code has no negations."""
    tokens: list[Token] = []
    open_backticks = ""
    for match in _TOKEN.finditer(text):
        in_code = is_code or bool(open_backticks)
        if backticks := match["backtick"]:
            if backticks == open_backticks:
                open_backticks = ""
            elif not open_backticks and text.find(backticks, match.end(), match.end() + 1000) >= 0:
                open_backticks = backticks
        elif match["figure"]:
            kind: TokenKind = "code_figure" if in_code else "figure"
            tokens.append(Token(kind, normalize_quantity(match), *match.span()))
        elif match["negation"] and not in_code:
            # A doubled negation is a typo.
            if not tokens or text[tokens[-1].start : match.start()] != f"{match[0]} ":
                tokens.append(Token("negation", "not", *match.span()))
        elif match["numeral"] and not in_code:
            tokens.append(Token("numeral", normalize_spelled_quantity(match), *match.span()))
        else:
            key = match[0].casefold().replace("-", "").replace(" ", "")
            tokens.append(Token("word", key, *match.span()))
    return tokens
