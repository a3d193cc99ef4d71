"""Getting the wanted part out of what a model wrote."""

import re

from jupyter_mindlake.core.errors import ModelError

_WRAPPER = re.compile(r"\A<text>\s*|\s*</text>.*\Z", re.DOTALL)
_CHATTER = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"\A(?:(?:sure|certainly|of course|okay)[!,.]\s*)?here(?: is|['’]s| are)[^\n:]{0,80}:()",
        r"\A(?:sure|certainly|of course)[!,.]()",
        r"\A\W{0,2}(?:corrected|tidied|translated|translation|summary)"
        r"(?: text| version)?:\W{0,2}?\s()",
        r"\n\n(?:let me know|i hope|would you like|feel free)[^\n]*\Z()",
        r"\A```(?:markdown|md|text)?\n(.*?)\s*```\Z",
        r'\A["“]([^"“”]*)["”]\Z',
    )
]
_REFUSAL = re.compile(
    r"(?i)(?:I['’]m sorry|I am sorry|I can(?:not|['’]t)|I apologi[sz]e|As an AI)\b"
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|\Z)|[。！？]")
_LEAD_IN = re.compile(r"(?i)^(?:[\w ]{0,20} )?(?:name|title|comment)\W{0,2}:")
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)](?!\d))?\s*(?:\[.?\])?")
_DECORATION = " \t*_`\"'“”#"


class UnusableReplyError(ModelError):
    """The model answered, but not with what was asked for. Reported as a file's problem."""


def unwrapped(reply: str, original: str = "") -> str:
    """Without the chatter around it, unless the text that it rewrites has the same."""
    text = _WRAPPER.sub("", reply.strip())
    for pattern in _CHATTER:
        if not pattern.search(original):
            text = pattern.sub(r"\1", text).strip()
    return "" if _REFUSAL.match(text) and not _REFUSAL.match(original) else text


def whole_sentences(reply: str) -> str:
    """Without a last sentence that the limit on length has cut off."""
    text = unwrapped(reply)
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    return text[: ends[-1]] if ends and ends[-1] > len(text) // 2 else text


def first_line(reply: str) -> str:
    """Without a lead-in such as "Title:", quotes or emphasis."""
    lines = (line.strip(_DECORATION) for line in unwrapped(reply).split("\n"))
    line = next((line for line in lines if line and not line.endswith(":")), "")
    return _LEAD_IN.sub("", line).strip(_DECORATION)


def field(reply: str, name: str) -> str:
    """The value on a line such as "Topic: churn"."""
    found = re.search(rf"(?im)^\W*(?:\d\.\W+)?{name}[*_ ]*:(.*)", reply)
    value = found[1].strip(_DECORATION + ".") if found else ""
    return "" if value.casefold() in ("none", "n/a", "unknown") else value


def listed(reply: str) -> list[str]:
    """The items of a list, with or without bullets and numbers."""
    lines = (_LIST_MARK.sub("", line) for line in unwrapped(reply).split("\n"))
    items = (line.strip(_DECORATION.replace("`", "")) for line in lines)
    wanted = (item for item in items if item and not item.endswith(":"))
    return [item for item in dict.fromkeys(wanted) if item.casefold().rstrip(".") != "none"]


def choice(reply: str, options: list[str]) -> str | None:
    """The option that the reply names first. Of two that begin alike, the longer."""
    found = [
        (match.start(), -len(option), option)
        for option in options
        if (match := re.search(rf"(?i)(?<!\w){re.escape(option)}(?!\w)", reply))
    ]
    return min(found)[2] if found else None
