"""Units of measurement, and one spelling for each."""

import re
import unicodedata

from jupyter_mindlake.text.words import LETTER

_PREFIXES = {"": "", "kilo": "k", "centi": "c", "milli": "m", "micro": "μ", "nano": "n"}
_PREFIXES |= {"mega": "M", "giga": "G", "tera": "T"}
_BASE_UNITS = {"gram": "g", "metre": "m", "meter": "m", "litre": "L", "liter": "L", "second": "s"}
_BASE_UNITS |= {"mole": "mol", "molar": "M", "byte": "B", "watt": "W", "volt": "V", "hertz": "Hz"}
# In each entry, the first spelling is the canonical one.
_OTHER_UNITS = """s sec, min minute, h hr hour, d day, wk week, month, yr year, μg mcg, % percent,
    lb pound, oz ounce, ft foot feet, inch inches, mi mile, tsp teaspoon, tbsp tablespoon, cup,
    gal gallon, ton tonne, ° degree, °C celsius, °F fahrenheit, $ dollar, € euro, hundred, thousand,
    million, billion, trillion, ppm, ppb, rpm, psi, atm, mph, dpi, fps, px pixel,
    x times, bit, pp"""
_UNSPACED_SYNONYMS = """s 秒 초, min 分钟 분, h 小时 時間 시간, g 克 グラム, mg 毫克 ミリグラム,
    μg 微克, kg 千克 公斤 キログラム, L 升 リットル, mL 毫升 ミリリットル, m 米 メートル,
    cm 厘米, mm 毫米, km 千米 公里, °C 度 摄氏度"""
_SYMBOL_BY_NAME = {
    prefix + name: prefix_symbol + symbol
    for prefix, prefix_symbol in _PREFIXES.items()
    for name, symbol in _BASE_UNITS.items()
} | {
    name: names[0]
    for names in map(str.split, f"{_OTHER_UNITS},{_UNSPACED_SYNONYMS}".split(","))
    for name in names
}

_NAME = "|".join(
    sorted(filter(re.compile(f"{LETTER}+").fullmatch, _SYMBOL_BY_NAME), key=len, reverse=True)
)
_SYMBOL = (
    r"[pnµμumcdhkKMGT]?(?:mol|Hz|Pa|Wh|Ah|eV|Da|Gy|Sv|Bq|cal|bar|bps|bp|Eq|i?B|[bglLmMsVWJNUΩ])"
    r"|[nµμumk]A|[kKCF]|IU|mmHg|USD|EUR|GBP|JPY|CNY|CHF|[ap]m|[AP]M|[мк]?[глм]|мкг"
)
_UNSPACED_UNIT = (
    r"[千毫微厘公纳]?[克升米斤里秒]|小时|分钟|摄氏度|時間|[万亿億千百]|[分天日周週月年度元円倍吨两勺]"
    r"|(?:ミリ|キロ|マイクロ|センチ)?(?:グラム|リットル|メートル)|시간|[분초일]"
)
_SIMPLE_UNIT = (
    rf"(?:°\s?[CF]|per cent|{_SYMBOL}|(?:{_NAME})s?)(?!{LETTER})(?:\^?-?[23](?!\d)|[⁻²³¹]+)?"
    rf"|[%％‰°℃℉€£¥\u3380-\u33df]|{_UNSPACED_UNIT}"
)
UNIT = rf"(?:{_SIMPLE_UNIT})(?:(?:\s?[/·]\s?|\sper\s)(?:{_SIMPLE_UNIT})){{0,3}}"
"""Pattern for a known unit, such as `mM`, `hours` or `mg/kg`."""

CASE_SENSITIVE_WORD = re.compile(r"\b[a-zµμ]+[A-Z]\w*")
"""A word in which a capital matters even with no number before it, such as mM or pH."""


def normalize_unit(unit: str) -> str:
    """Return the canonical spelling of `unit`. Case is kept, because mM is not mm."""
    unit = unicodedata.normalize("NFKC", unit).replace("per cent", "%").replace(" per ", "/")
    return "/".join(map(_normalize_simple_unit, re.sub(r"[\s^]", "", unit).split("/")))


def _normalize_simple_unit(unit: str) -> str:
    if unit in ("AM", "PM"):
        return unit.lower()
    singular = unit.removesuffix("s") if len(unit) > 2 else unit
    if symbol := _SYMBOL_BY_NAME.get(unit) or _SYMBOL_BY_NAME.get(singular):
        return symbol
    return re.sub(r"^(.?)l$", r"\1L", re.sub(r"^u(?=.)", "μ", unit))
