"""Which data a metric was measured on, as an output's words tell it."""

import re

from jupyter_mindlake.insights.facts import Split

SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev", "cv", "eval"), "validation"),
    **dict.fromkeys(("test", "testing", "holdout"), "test"),
}

_ANY = "|".join(SPLITS)
_LETTERS = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"[.!]+ ")
# Not `val_loss`, which names one number only, nor `train time` or `test size`.
_OPENING = re.compile(rf"(?<![\w/-])({_ANY})(?: set| data)?(?::| -| (?:loss|acc))")
_HEADING = re.compile(
    rf"\W*(?:\w+ on (?:the )?)?({_ANY})(?::|(?: (?:set|data|results|metrics|performance))+)\W*"
)
_LONGEST_HEADING = 80


def split_in(label: str) -> Split:
    named = {SPLITS[word] for word in _LETTERS.findall(label) if word in SPLITS}
    return named.pop() if len(named) == 1 else ""


def split_after(start: str) -> Split:
    """For a number that follows this start of a line, such as `test: loss 0.7, `."""
    opened = _OPENING.findall(_SENTENCE_END.split(start)[-1])
    return SPLITS[opened[-1]] if opened else ""


def split_headed_by(line: str, so_far: str) -> str:
    """For the numbers under a line that names no metric, such as `Test results:`."""
    if line and not line.strip("-="):  # it underlines the heading
        return so_far
    heading = _HEADING.fullmatch(line.lower()) if len(line) <= _LONGEST_HEADING else None
    return SPLITS[heading[1]] if heading else ""
