"""Text as search terms. Passages and queries go through this one analyser.

LanceDB's `code` tokenizer does not cut Chinese or Japanese, and its `icu` tokenizer does not split
identifiers, so LanceDB is given finished terms with spaces between them.
"""

import re
import threading
import unicodedata

import Stemmer

from jupyter_mindlake.text.words import UNSPACED

_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)+"
# The commonest kind of word is tried first, for speed.
_ASCII_WORD = re.compile(rf"[a-zA-Z_]\w*|{_NUMBER}|\w+", re.ASCII)
WORD = re.compile(
    rf"[a-zA-Z_]++(?![\w{_MARKS}])|[{UNSPACED}]+|{_NUMBER}"
    rf"|[^\W{UNSPACED}]+(?:[{_MARKS}]+[^\W{UNSPACED}]*)*"
)
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?=[A-Z][a-z])|[A-Z]*[^\W\dA-Z_]+|[A-Z]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 80
_CACHED_WORDS = 200_000

STOP_WORDS = frozenset(
    """a about am an and any are as at be been but by can could did do does for from had has have
    he her his how i if in into is it its me my of on or our s she should so t than that the their
    them then there these they this those to us was we were what when where which who whom why will
    with would you your""".split()  # noqa: SIM905
)


def terms_of(text: str) -> str:
    return " ".join(map(terms_of_word, words_of(text)))


def words_of(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return WORD.findall(unicodedata.normalize("NFKC", text))


def fold(text: str) -> str:
    """Text without letter case or accents."""
    return _without_accents(text).casefold()


def parts_of(word: str) -> list[str]:
    """The terms that together spell a word: an identifier's parts, or pairs of characters."""
    if word[0].isdigit() and not word.isalnum() and "_" not in word:
        return [word.replace(",", "")]
    if not word.isascii():
        if UNSPACED_RUN.match(word):
            return [word[i : i + 2] for i in range(max(len(word) - 1, 1))]
        word = _without_accents(word)
    return [stem(part.casefold()) for part in _PART.findall(word[:_LONGEST_WORD])]


def whole_of(*words: str) -> str:
    """One term for `snake_case`, `SnakeCase` and the words "snake case" alike."""
    return stem(fold("".join(words)[:_LONGEST_WORD]).replace("_", ""))


def stem(word: str) -> str:
    stemmed: str = _STEMMERS.english.stemWord(word)
    return stemmed


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


class _TermCache(dict[str, str]):
    """A dictionary, as `lru_cache` would double the time spent on each word of the vault."""

    def __missing__(self, word: str) -> str:
        if len(self) > _CACHED_WORDS:
            self.clear()
        terms = parts_of(word)
        if len(terms) > 1 or len(word) == 2:
            if UNSPACED_RUN.match(word):
                terms += word
            elif len(terms) > 1:
                terms.append(whole_of(word))
        self[word] = " ".join(terms)
        return self[word]


_STEMMERS = _Stemmers()
_TERMS = _TermCache()
terms_of_word = _TERMS.__getitem__
