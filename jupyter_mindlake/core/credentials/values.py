"""Whether a value can be a credential, judged by its characters alone."""

import re

_WORD = re.compile(r"[A-Z]{2,}+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]")
_CREDENTIAL_WORDS = re.compile(r"pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api)?key|credentials")
_PLACEHOLDER_WORDS = re.compile(r"your\w*|here|example|placeholder|changeme|dummy|redacted|x{3,}")
# A placeholder can consist of these, but a password can contain one too.
_FILLER_WORDS = re.compile(
    r"my(?:password|pass|secret|token)?|the|a|an|some|new|old|db|database|api|access|auth|user|goes"
    r"|me|it|this|with|own|value|fake|sk|id|change|replace|insert|enter|masked|credential|hidden"
    r"|removed|todo|tbd|fixme"
)
_NON_VALUES = re.compile(
    r"none|null|nil|na|nan|n/a|true|false|yes|no|on|off|empty|blank|unset|unknown|undefined|same"
    r"|required|optional|default|unchanged|changed|expired|reset|missing|invalid|incorrect|wrong"
    r"|correct|valid|ok|enabled|disabled|encrypted|hashed|str|string|bytes|text|int|integer|number"
    r"|bool|boolean|any|object|varchar|secretstr|prompt|description|notes?|type|-?\d+\.\d+%?",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"<[^<>]*>|\[[^\[\]]*\]|\{\{.*|#?\{[^{}]*\}|\$[{(].*|%\(.*|%\w+%|%s(?:\W%s)*|\$env:\w+|(?:op|vault)://.*"
    r"|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|[a-z]+[A-Z][A-Za-z]*|\d)|(?i:your)[ _-].*"
)
_ELIDED = re.compile(r"[\W_]+|[\w-]{0,12}(?:\*{3,}|\.{3}|…)\w{0,4}|.*(?i:x{6}).*")
_PATH = re.compile(r"(?:~|\.{1,2}|/[a-z]+|/Users|[A-Za-z]:)[/\\].*|/[a-z]+|https?://.*")
_FILE_NAME = re.compile(r"[\w/.-]+\.(?:json|txt|pem|key|ya?ml|env|csv|py|md|html|png)")
_VARIABLE = re.compile(r"(?:[A-Z]+_)+(?:PASS|PASSWORD|PWD|SECRET|TOKEN|KEY)(?:_[A-Z]+)*")
_WORDS_ONLY = re.compile(r"[A-Za-z _.:-]+")
_IDENTIFIER = re.compile(r"[^\W\d]\w*(?:(?:\.|\$|::|->)[^\W\d]\w*)*")
_SEPARATED_WORDS = re.compile(r"(?:[a-z]+\d{0,3}|\d{1,4})(?:[_./-]+(?:[a-z]+\d{0,3}|\d{1,4}))+")
_SYMBOL = re.compile(r"[A-Za-z][!@#$%^&*]++(?:[A-Za-z]|(?<![!*])$)")
_CODE_OR_PROSE = re.compile(r"[\s()\[\]{}<>\\]|[^\x00-\x7f]")
_MIN_TOKEN_LENGTH = 20


def split_words(name: str) -> list[str]:
    """The lower-case words of a name in snake, camel or kebab case."""
    return [word.lower() for word in _WORD.findall(name)]


def is_placeholder(value: str) -> bool:
    """Whether `value` stands for a credential that is kept elsewhere, or for none."""
    patterns = (_NON_VALUES, _REFERENCE, _ELIDED, _PATH, _FILE_NAME, _VARIABLE)
    if any(pattern.fullmatch(value) for pattern in patterns):
        return True
    if not _WORDS_ONLY.fullmatch(value):  # a random string can contain any short word by chance
        return False
    words = split_words(value)
    return any(map(_PLACEHOLDER_WORDS.fullmatch, words)) or all(
        _CREDENTIAL_WORDS.fullmatch(word) or _FILLER_WORDS.fullmatch(word) for word in words
    )


def is_identifier(value: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(value))


def names_credential(value: str) -> bool:
    return any(map(_CREDENTIAL_WORDS.fullmatch, split_words(value)))


def is_password_like(value: str) -> bool:
    """Whether `value` is unlike a word, a number or a variable, so that weak context suffices."""
    if len(value) < 6 or _SEPARATED_WORDS.fullmatch(value) or _CODE_OR_PROSE.search(value):
        return False
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    # Random letters change case more often than camel case does.
    is_random = len(value) >= 10 and len(split_words(value)) * 3 > len(value)
    return has_letter and (has_digit or is_random or bool(_SYMBOL.search(value)))


def is_token_like(value: str) -> bool:
    """Whether `value` is long and changes character class as often as generated text does."""
    if len(value) < _MIN_TOKEN_LENGTH or not is_password_like(value):
        return False
    return len(split_words(value)) * 4 >= len(value)
