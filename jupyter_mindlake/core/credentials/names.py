"""What a variable, option or column holds, judged by its name."""

import functools
import re
from enum import Enum, auto

from jupyter_mindlake.core.credentials.values import split_words

_TRANSLATIONS = ("kennwort", "contraseña", "senha", "пароль", "密码", "密碼", "パスワード")
KEYWORDS = ("pas", "pw", "psw", "secret", "token", "key", "auth", "credential", *_TRANSLATIONS)
"""Every name that `classify_name` accepts contains one of these, in some letter case."""

_PASSWORD = re.compile(r"pass(?:word|wd|wort|phrase|code)|ps?wd|sshpass|pgpass")
_ABBREVIATIONS = frozenset(("pass", "pw"))
# Before these, `pass`, `token` and `key` mean something else, or are public.
_OTHER_SENSE = re.compile(
    r"n|num|no|is|has|max|min|first|second|third|last|next|prev|current|single|one|two|multi|per"
    r"|forward|backward|low|high|band|by|test|qc|filter|render|pad|eos|bos|unk|sep|cls|mask|start"
    r"|end|stop|special|image|page|public|pub|primary|foreign|sort|cache|partition|idempotency"
)
_SECRET_SENSE = re.compile(
    r"api|access|account|secret|private|auth|bearer|refresh|bot|app|client|master|encryption"
    r"|signing|license|subscription"
)
_SECRET = re.compile(r"\w*(?:secret|(?:api|access|account|secret)key|(?:api|access|auth)token)")
_NOT_THE_VALUE = re.compile(
    r"id|ids|file|path|dir|url|uri|name|env|var|field|label|prompt|type|hash|len|length|count|size"
    r"|policy|pattern|regex|hint|column|col|arn|version|encryption|algorithm|method|format"
)


class Kind(Enum):
    PASSWORD = auto()
    """Any literal is a credential, even a word."""
    SECRET = auto()
    """The same, from six characters and without spaces."""
    POSSIBLE_PASSWORD = auto()
    """Only a value that is unlike a word."""
    POSSIBLE_TOKEN = auto()
    """Only a value that looks generated."""


@functools.lru_cache(maxsize=4096)
def classify_name(name: str) -> Kind | None:
    if name.lower().endswith(_TRANSLATIONS):
        return Kind.PASSWORD
    words = [word for word in split_words(name) if not word.isdigit()]
    if not words or _NOT_THE_VALUE.fullmatch(words[-1]):
        return None
    *qualifiers, last = words
    qualifier = qualifiers[-1] if qualifiers else ""
    if any(_PASSWORD.fullmatch(last, index) for index in range(len(last))):
        return Kind.PASSWORD
    if _SECRET.fullmatch(last):
        return Kind.SECRET
    if not _OTHER_SENSE.fullmatch(qualifier) and (
        kind := _classify_ambiguous(name, last, qualifier)
    ):
        return kind
    # With a suffix, as in DB_PASSWORD_PROD or API_KEY_OLD.
    pairs = map("".join, zip(["", *qualifiers], qualifiers, strict=False))
    if any(map(_PASSWORD.fullmatch, qualifiers)) or any(map(_SECRET.fullmatch, pairs)):
        return Kind.POSSIBLE_PASSWORD
    return None


def _classify_ambiguous(name: str, last: str, qualifier: str) -> Kind | None:
    if last in _ABBREVIATIONS:
        is_word = not qualifier and last == "pass" and not name.isupper()
        return Kind.POSSIBLE_PASSWORD if is_word else Kind.PASSWORD
    if last in ("key", "token") and _SECRET_SENSE.fullmatch(qualifier):
        return Kind.SECRET
    if last == "token":
        return Kind.SECRET if name.isupper() else Kind.POSSIBLE_PASSWORD
    if last in ("key", "auth", "credential", "credentials") or last.endswith("token"):
        return Kind.POSSIBLE_TOKEN
    return Kind.POSSIBLE_PASSWORD if last in ("dbpass", "dbpw", "userpass") else None
