"""Words that reverse a statement."""

import re

from jupyter_mindlake.text.words import LETTER, is_typo_fix

_AUXILIARY = r"do|does|dose|did|is|are|was|were|has|have|had|must|need|ca|wo|[cw]ould|should"
_NEGATION_WORDS = (
    r"not|no(?!\.\s?\d)|never|none|nor|neither|nothing|nobody|nowhere|without|cannot"
    r"|nicht|nichts|kein(?:e[mnrs]?)?|nie|niemals|ohne|pas|jamais|aucune?|nunca|não|niet|geen"
    r"|не|нет|без|никогда"
)
# The exceptions are common compounds that negate nothing, such as 非常 (very) and 未来 (future).
_UNSPACED_NEGATION = (
    r"不(?![过過仅僅但断斷同错錯管然久少])|[没沒]有?|未(?![来來])|[无無](?![论論])|非(?![常洲])|勿|禁止"
    r"|(?<![\u3400-\u9fff])[别別](?![的人处])|ません|なかった|ない|なく|않|못|없|아니|(?<!\S)안(?=\s)|ไม่"
)
_ALTERNATIVE = r"(?<=whether or )not|(?<= or )not(?! ?\w)"  # "or not" denies nothing
NEGATION = (
    rf"(?i:{LETTER}{{0,12}}?(?:n['’]t|['’]nt)|(?:{_AUXILIARY})nt"
    rf"|(?!{_ALTERNATIVE})(?:{_NEGATION_WORDS}))(?!{LETTER})|{_UNSPACED_NEGATION}"
)
"""Pattern for a negation. A contraction is matched whole, with or without its apostrophe."""

_IRREGULAR_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_CONTRACTION = re.compile("|".join([*_IRREGULAR_CONTRACTIONS, "n't"]))
_NEGATIVE_PREFIXES = ("un", "non", "non-", "in", "im", "ir", "il", "dis")
_MIN_PREFIXED_LENGTH = 4
_POSITIVE_WORDS = frozenset(["ever", "either", "other", "thing", "noting", "within", "where"])
_OPPOSITES = """
    more greater higher larger bigger longer above over increase increases increased rose raised
    / less fewer lower smaller shorter below under decrease decreases decreased fell reduced,
    max maximum most highest largest / min minimum least lowest smallest,
    before earlier / after later, faster / slower, better best / worse worst,
    positive / negative, true / false, enable enabled / disable disabled,
    include includes included / exclude excludes excluded,
    < ≤ / > ≥, = / ≠, 高 增 多 大 上 / 低 减 少 小 下, 前 / 后 後"""
_POLE_BY_WORD = {
    word: (scale, pole)
    for scale, entry in enumerate(_OPPOSITES.split(","))
    for pole, words in enumerate(entry.split("/"))
    for word in words.split()
}


def expand_contractions(text: str) -> str:
    """Return lower-case `text` with "don't" as "do not" and "can't" as "can not"."""
    return _CONTRACTION.sub(
        lambda match: _IRREGULAR_CONTRACTIONS.get(match[0], " not"), text.replace("’", "'")
    )


def has_negative_prefix(word: str, base: str) -> bool:
    """Whether `word` is `base` with a negative prefix, as unsafe is of safe."""
    return len(base) >= _MIN_PREFIXED_LENGTH and any(
        word == prefix + base for prefix in _NEGATIVE_PREFIXES
    )


def are_opposites(first: str, second: str) -> bool:
    """Whether two case-folded words are known opposites."""
    if has_negative_prefix(first, second) or has_negative_prefix(second, first):
        return True
    scale, pole = _POLE_BY_WORD.get(first, (-1, 0))
    return _POLE_BY_WORD.get(second) == (scale, 1 - pole)


def is_misspelled_negation(word: str, negation: str) -> bool:
    """Whether `word` is a typo for `negation`, as nto and nevr are, and now and ever are not."""
    if sorted(word) == sorted(negation):
        return True
    # A prefix is the positive form: "does" of "doesn't", "with" of "without".
    is_positive = word in _POSITIVE_WORDS or negation.startswith(word)
    return len(negation) > 4 and not is_positive and is_typo_fix(word, negation)
