"""Matching at keywords only.

`str.find` is many times faster than a regular expression that is tried at every index. Each
pattern that follows a keyword is bounded or consumes what it scans, so the total is linear.
"""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]
"""The start and end index of a credential."""


def find_keywords(text: str, keywords: Iterable[str]) -> Iterator[Span]:
    for keyword in keywords:
        index = text.find(keyword)
        while index >= 0:
            yield index, index + len(keyword)
            index = text.find(keyword, index + 1)


def match_after_keywords(
    text: str, searched_text: str, keywords: Iterable[str], pattern: re.Pattern[str]
) -> Iterator[tuple[int, re.Match[str]]]:
    """Each keyword's index in `searched_text`, and the match of `pattern` after it in `text`."""
    for keyword in keywords:
        index = searched_text.find(keyword)
        while index >= 0:
            if match := pattern.match(text, index + len(keyword)):
                yield index, match
            index = searched_text.find(keyword, match.end() if match else index + 1)


def get_line_prefix(text: str, index: int, max_length: int = 200) -> str:
    """What precedes `index` on its line, which in JSON ends at an escaped newline."""
    return text[max(index - max_length, 0) : index].rpartition("\n")[2].rpartition("\\n")[2]
