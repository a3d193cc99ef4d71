"""Words in any script, and typos in them."""

import difflib
import re

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Character ranges: scripts written without spaces, and Korean, whose particles attach to words."""

LETTER = rf"[^\W\d_{UNSPACED}]"
"""Pattern for a letter of a script with spaces. `\\b` finds no boundary next to Chinese."""

WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
"""A character of an unspaced script counts as one word."""

_MIN_TYPO_SIMILARITY = 0.75


def is_typo_fix(old: str, new: str) -> bool:
    """Whether `new` could be `old` with a typo fixed."""
    old, new = old.casefold(), new.casefold()
    matcher = difflib.SequenceMatcher(None, old[:300], new[:300])
    return sorted(old) == sorted(new) or (
        matcher.real_quick_ratio() >= _MIN_TYPO_SIMILARITY
        and matcher.ratio() >= _MIN_TYPO_SIMILARITY
    )
