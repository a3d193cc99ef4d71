"""Numbers in text, with the comparison, sign and unit that belong to them."""

import re
import unicodedata
from decimal import Decimal

from jupyter_mindlake.text.units import UNIT, normalize_unit
from jupyter_mindlake.text.words import LETTER

_COMPARISONS = {
    "<": ("less than", "fewer than", "lower than", r"\lt", "＜", "小于", "少于", "低于"),
    ">": ("more than", "greater than", "higher than", r"\gt", "＞", "大于", "超过", "高于"),
    "≤": ("at most", "up to", "<=", r"\leq", r"\le", "⩽", "最多"),
    "≥": ("at least", ">=", r"\geq", r"\ge", "⩾", "至少"),
    "≠": ("!=", r"\neq", r"\ne"),
    "±": ("+/-", r"\pm"),
}
_SYMBOL_BY_COMPARISON = {
    spelling: symbol for symbol, others in _COMPARISONS.items() for spelling in (*others, symbol)
}
_COMPARISON = "|".join(map(re.escape, _SYMBOL_BY_COMPARISON))
_DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
# A hyphen after a word, a number or a bracket is a range or a compound, not a sign.
_MINUS = rf"(?:(?<!{LETTER})(?<![\d)\]%°-])[-–]|−|minus\s|negative\s)"

QUANTITY = (
    rf"(?:(?<![-=<>])(?P<comparison>(?i:{_COMPARISON}))\s?)?"
    rf"(?P<minus>{_MINUS})?(?:(?P<currency>[$€£¥₹])\s?(?P<inner_minus>[-−])?)?"
    rf"(?P<number>\d+(?:\.\d+){{2,}}|\d{{1,3}}(?:\s\d{{3}})+(?![.,]?\d)|\d+,(?:\d\d?|\d{{4,}})(?![,\d])"
    rf"|{_DECIMAL}|[¼-¾⅐-⅞])"
    r"(?P<exponent>(?:[eE]|\^\{?)[-−+]?\d+|[⁻⁰¹²³⁴-⁹]+)?"
    rf"(?:[\s-]?(?P<unit>{UNIT})|(?:st|nd|rd|th)\b|(?P<suffix>{LETTER}{{1,4}})(?!{LETTER}))?"
    rf"|(?<=\s)[(\[](?P<column_unit>{UNIT})[)\]]"
)
"""Pattern for a number in digits, or a unit in brackets as in the table header `Dose (mg)`."""

_NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy
    eighty ninety"""
_VALUE_BY_WORD = (
    dict(zip(_NUMBER_WORDS.split(), [*range(20), *range(20, 100, 10)], strict=True))
    | {"once": 1, "twice": 2, "两": 2}
    | {character: value for value, character in enumerate("零一二三四五六七八九十")}
)
_MONTHS = "January February March April May June July August September October November December"
_VALUE_BY_MONTH = {name: value for value, name in enumerate(_MONTHS.split(), 1)}

SPELLED_QUANTITY = (
    rf"(?P<numeral>(?i:{'|'.join(filter(str.isascii, _VALUE_BY_WORD))})(?!{LETTER})"
    rf"|[零一二两三四五六七八九十]|(?:{'|'.join(_VALUE_BY_MONTH)})(?!{LETTER}))"
    rf"(?:[\s-]?(?P<numeral_unit>{UNIT}))?"
)
"""Pattern for a number word or the name of a month."""

_DECIMAL_NUMBER = re.compile(_DECIMAL)
_GROUPED_NUMBER = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?!,?\w)")
_INNER_COMMA = re.compile(r"(?<=\d),(?=\d)")
_AFTER_PRODUCT_NAME = re.compile(r"(?<=[A-Za-z] )[1-9]\d?\.[1-9]0\Z")


def normalize_quantity(match: re.Match[str]) -> str:
    """Return one spelling for equal matches of `QUANTITY`, such as `1,000 mg` and `1000mg`."""
    if match["column_unit"]:
        return normalize_unit(match["column_unit"])
    comparison = _SYMBOL_BY_COMPARISON.get((match["comparison"] or "").lower(), "")
    sign = "-" if match["minus"] or match["inner_minus"] else ""
    number = re.sub(r"\s|,(?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", match["number"]))
    unit = (match["currency"] or "") + normalize_unit(match["unit"] or "")
    unit += (match["suffix"] or "").casefold()
    # Trailing zeros are insignificant, except in what may be a version, such as Python 3.10.
    may_be_version = not unit and _AFTER_PRODUCT_NAME.match(match.string, *match.span("number"))
    if _DECIMAL_NUMBER.fullmatch(number) and not may_be_version:
        integer, _, fraction = number.partition(".")
        number = f"{integer.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")
    exponent = unicodedata.normalize("NFKC", match["exponent"] or "").lower().replace("−", "-")
    if exponent and not exponent.startswith("e"):
        exponent = "^" + exponent.lstrip("^{")
    return f"{comparison}{sign}{number}{exponent}{unit}"


def normalize_spelled_quantity(match: re.Match[str]) -> str:
    """Return the spelling that `normalize_quantity` gives the same value in digits."""
    numeral = match["numeral"]
    value = _VALUE_BY_MONTH.get(numeral) or _VALUE_BY_WORD.get(numeral.casefold(), numeral)
    return f"{value}{normalize_unit(match['numeral_unit'] or '')}"


def find_numbers(text: str) -> set[Decimal]:
    """Return the unsigned value of each number in digits, with commas as thousands separators."""
    return {Decimal(number.replace(",", "")) for number in _DECIMAL_NUMBER.findall(text)}


def expand_comma_readings(text: str) -> str:
    """Return `text` once for each reading of a comma: thousands, CSV delimiter, decimal point."""
    ungrouped = _GROUPED_NUMBER.sub(" ", text)
    return "\n".join([text, ungrouped.replace(",", " "), _INNER_COMMA.sub(".", ungrouped)])


def find_digit_runs(text: str) -> set[str]:
    """Return the parts of numbers that are the same in any locale."""
    return set(re.findall(r"\d+", text))
