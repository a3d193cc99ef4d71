"""Credentials that follow their name: assignments, options, markup and sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.core.credentials.names import KEYWORDS, Kind, classify_name
from jupyter_mindlake.core.credentials.scanning import Span, find_keywords, get_line_prefix
from jupyter_mindlake.core.credentials.tables import find_column_values, is_header_row
from jupyter_mindlake.core.credentials.values import (
    is_identifier,
    is_password_like,
    is_placeholder,
    is_token_like,
    names_credential,
)

_MAX_NAME_LENGTH = 60
_MAX_VALUE_LENGTH = 300
"""Only this much of a value is judged. The rest of an accepted one is masked with it."""

_NAME_END = re.compile(r"[A-Za-z\d_-]{0,40}+")
_REVERSED_NAME_START = re.compile(r"(?:(?![nt]\\)[A-Za-z\d_-])*")
_SPACED_QUALIFIER = re.compile(r"(?i)\b(?:api|access|secret|auth|private|license) \Z")
_QUOTE = r"""\\{0,3}["'`]"""  # escaped in JSON
_GAP = r"[ \t\u00a0]{0,80}+"
_SEPARATOR = re.compile(
    rf"(?P<name_quote>{_QUOTE})?(?:\*\*?|\]\]?)?(?:"
    # password = value, password: str = value, password <- value
    rf"(?::[ ]?[\w\[\]| ]{{1,30}}(?= = ))?{_GAP}(?P<equals>:=|=>|<<?-|->|→|===?|!=|\??=)"
    # **Password:** value, Password (staging): value, Password for the VPN: value
    rf"|(?: \([^()\n]{{1,40}}\)|(?P<topic> (?:for|to|of) [^:\n]{{1,40}}))?(?:\*\*)?{_GAP}"
    rf"(?P<colon>::?|：)(?:\*\*?(?=\s)|</\w+>)?"
    # <password>value</password>, name="password" value="value"
    r"|>(?=[^<>\n]{1,300}</)|\s{1,20}+value[=:]"
    # The fallback in get("PASSWORD") or "value"
    r"""|\) or(?= ["'])"""
    # | Password | value |, getenv("PASSWORD", "value")
    rf"|{_GAP}(?P<cell>\|)|(?P<comma>,(?: ?default ?=)?)"
    # --password value, the password for the VPN is value
    r"|(?P<space>(?:(?: (?:for|to|of|on)(?: [\w.-]{1,30}){1,4}?)?"
    r" (?:(?:is |was )?(?:changed|set|reset) to|is now|is|was|to|[-–—]):?)?(?=[ \t])))"
    rf"{_GAP}(?P<line_break>\(?\r?\n{_GAP})?",
)
_QUOTED_VALUE = re.compile(
    r"(?:[rbfNu]|(?:[\w.]{1,30}\.)?(?:SecretStr|quote|quote_plus)\()?"
    rf"(?P<quote>\"{{3}}|'{{3}}|{_QUOTE}|(?P<curly>[“‘])|\*\*)"
    rf"(?P<value>(?>(?:(?!(?P=quote))(?:\\[\"']|(?(curly)[^”’\n]|.))){{1,{_MAX_VALUE_LENGTH}}}))"
    r"(?(curly)[”’]|(?P=quote))"
)
_BRACED_VALUE = re.compile(r"\{(?P<value>(?>(?:[^{}\n]|\}\}){1,200}))\}")
# A bare value ends at a JSON escape, at the next field of a connection string or at a closing tag.
_BARE_CHARACTER = r"""(?:(?!\\[nt"']|[,;](?![^\s"'\\])|[,;&][\w ]{1,30}=|</)[^\s"'`|，。…])"""
# A quote is left over if the string is truncated or too long.
_BARE_VALUE = re.compile(rf"(?>{_QUOTE}|)(?P<value>{_BARE_CHARACTER}{{1,{_MAX_VALUE_LENGTH}}})")
_BARE_REMAINDER = re.compile(rf"{_BARE_CHARACTER}*")
# Where a setting is alone on its line, those characters are part of the value.
_SETTING_PREFIX = re.compile(r"[ \t>*-]*+(?:export |set |%env )?")
_SETTING_VALUE = re.compile(
    rf"(?!\S{{0,{_MAX_VALUE_LENGTH}}}(?:\\n|;\w{{3,30}}=))"
    rf"""(?P<value>(?!["'`])\S{{1,{_MAX_VALUE_LENGTH}}}+)(?<![,;…])(?=\r?$| +#)""",
    re.MULTILINE,
)
_EXPRESSION = re.compile(
    r"[a-z_.]{3,}+[(\[]|[A-Za-z_][\w.:$]*+[(\[](?:[\w.]*+[(\[=]?$|.*[)\]]$)"
    r"|[(\[{][A-Za-z_]*+(?:$|[.,()\[\]])|[*&!~][a-z_]++(?:$|[.(\[])"
)
_VALUE_END = re.compile(
    r"""[.,;]?[ \t]{0,80}+(?:$|\r|\\n|\\?["'`]|[#|(…]|</)|[,;] |\}""", re.MULTILINE
)
_PASSPHRASE = re.compile(
    r"[a-z]{3,20}(?: (?:[a-z]{3,20}|[A-Za-z]{1,20}\d[A-Za-z\d]{0,20})){2,7}(?=\r?$)", re.MULTILINE
)
_SENTENCE_WORD = re.compile(
    r"\b(?:the|and|for|from|with|not|see|ask|use\w*|same|must|should|will|was|are|has|can|that|this"
    r"|our|least|\w+ed|pass\w*)\b"
)
_ENVIRONMENT_COMMAND = re.compile(r"(?:%(?:set_)?env|\bENV|\bsetenv|\bsetx|\bset -\w+) +\Z")
_NETRC_PREFIX = re.compile(
    r"(?m)(?:\bmachine\s+\S+\s+|\bdefault\s+|^[ \t]*)login\s+\S+\s+\Z|\bmachine \S+\.\S+\s+\Z"
)
_SETTER = re.compile(
    r"(?:env|default|get|set|put|option|config|property|set_key)\("
    r"""(?:[^()]*, *)?\\?["'][\w.]*\Z""",
    re.IGNORECASE,
)
_USER_FIELD = re.compile(r"(?i)\b(?:user(?:name)?|login)\W{0,3}[:=]\W{0,4}[\w.@-]+\W+\Z")
_FORMAT_STRING = re.compile(r"""\bf["']""")
# As in `password2 = password1`, while `password123` is a password.
_NUMBERED_VARIABLE = re.compile(r"\D+\d?")


class _Context(NamedTuple):
    name: str
    kind: Kind
    prefix: str
    """The text before `name`, from the start of its line."""
    separator: re.Match[str]


def find_named_values(text: str, lower_text: str) -> Iterator[Span]:
    consumed_end, table_body = 0, range(0)
    for keyword_start, keyword_end in sorted(find_keywords(lower_text, KEYWORDS)):
        if keyword_start < consumed_end:
            continue
        start, consumed_end = _get_name_span(text, keyword_start, keyword_end)
        name = text[start:consumed_end]
        qualifier = _SPACED_QUALIFIER.search(text, max(start - 9, 0), start)
        kind = classify_name(qualifier[0] + name if qualifier else name)
        if kind is None:
            continue
        if kind is Kind.POSSIBLE_PASSWORD and _follows_user_name(text, start, name):
            kind = Kind.PASSWORD
        if kind in (Kind.PASSWORD, Kind.SECRET) and start not in table_body:
            spans, table_body = find_column_values(text, start, consumed_end)
            yield from spans
        if separator := _SEPARATOR.match(text, consumed_end):
            context = _Context(name, kind, get_line_prefix(text, start), separator)
            if span := _find_value(text, context):
                yield span
                consumed_end = span[1]


def _follows_user_name(text: str, start: int, name: str) -> bool:
    """After `user: ada`, `pass` is neither a verb nor a test result."""
    return name.lower() == "pass" and bool(_USER_FIELD.search(text, max(start - 80, 0), start))


def _get_name_span(text: str, keyword_start: int, keyword_end: int) -> Span:
    before = text[max(keyword_start - _MAX_NAME_LENGTH, 0) : keyword_start]
    head = _REVERSED_NAME_START.match(before[::-1])
    tail = _NAME_END.match(text, keyword_end)
    assert head
    assert tail
    return keyword_start - head.end(), tail.end()


def _find_value(text: str, context: _Context) -> Span | None:
    separator = context.separator
    index = separator.end()
    if separator["cell"]:
        is_table_row = "|" in context.prefix or separator[0].startswith(" ")
        if not is_table_row or is_header_row(text, index):
            return None
    # In `input("Password: ")` the quote that follows closes the string that holds the name.
    if not separator["name_quote"] and _closes_string(text[index : index + 1], context.prefix):
        return None
    if separator["space"] is not None and context.name.lower() == "pass":  # the verb
        return None
    if match := _QUOTED_VALUE.match(text, index):
        return match.span("value") if _accepts_quoted(match["value"], context) else None
    if separator["comma"]:
        return None
    if match := _BRACED_VALUE.match(text, index):
        return match.span("value") if _accepts_braced(match["value"], context) else None
    is_labelled_password = context.kind is Kind.PASSWORD and separator["colon"]
    if is_labelled_password and (match := _PASSPHRASE.match(text, index)):
        is_sentence = _SENTENCE_WORD.search(match[0]) or separator["line_break"]
        return None if is_sentence or is_placeholder(match[0]) else match.span()
    return _find_bare_value(text, context)


def _closes_string(character: str, prefix: str) -> bool:
    if character not in ("'", '"') or prefix.count(character) % 2 == 0:
        return False
    # An apostrophe opens no string.
    return prefix.rpartition(character)[0].rstrip("frb ").endswith((*"(=,+", "echo", "-p"))


def _find_bare_value(text: str, context: _Context) -> Span | None:
    index = context.separator.end()
    starts_line = _SETTING_PREFIX.fullmatch(context.prefix)
    match = (starts_line and _SETTING_VALUE.match(text, index)) or _BARE_VALUE.match(text, index)
    if not match or _EXPRESSION.match(match["value"]):
        return None
    value, start = match["value"], match.start("value")
    if "(" not in value:
        value = value.rstrip(").]}:") or value
    end = start + len(value)
    if is_placeholder(value) or not _accepts_bare(value, text, end, context):
        return None
    is_truncated = len(match["value"]) == _MAX_VALUE_LENGTH
    remainder = _BARE_REMAINDER.match(text, end) if is_truncated else None
    return start, remainder.end() if remainder else end


def _accepts_quoted(value: str, context: _Context) -> bool:
    if is_placeholder(value) or value != value.strip():
        return False
    separator = context.separator
    if separator["comma"] and "default" not in separator[0] and not _SETTER.search(context.prefix):
        is_argument = context.prefix.rstrip("\\\"'").endswith("(")
        return is_argument and _accepts_without_context(value, context.kind)
    is_sentence = separator["space"] is not None and not _takes_argument(context)
    # SQL has `PASSWORD 'value'`, while a sentence quotes any term in backticks.
    is_literal = separator.string.startswith(("'", '"'), separator.end())
    if separator["topic"] or (is_sentence and not (is_literal and context.kind is Kind.PASSWORD)):
        return _accepts_without_context(value, context.kind)
    if context.kind is Kind.PASSWORD and " " in value:
        return not (is_sentence or names_credential(value))
    is_long_token = context.name.lower().endswith("token") and len(value) >= 16 and value.isalpha()
    return is_long_token or _accepts_literal(value, context.kind)


def _accepts_braced(value: str, context: _Context) -> bool:
    """ODBC quotes a value in braces, and an f-string interpolates one."""
    if context.separator[0] != "=" or context.kind is not Kind.PASSWORD:
        return False
    if is_placeholder(value) or _EXPRESSION.match(value) or _is_credential_variable(value):
        return False
    is_variable = is_identifier(value) and not value.isalpha()
    if is_variable or _FORMAT_STRING.search(context.prefix):
        return is_password_like(value)
    return len(value) >= 8 or is_password_like(value)


def _accepts_bare(value: str, text: str, end: int, context: _Context) -> bool:
    separator, ends_value = context.separator, bool(_VALUE_END.match(text, end))
    if separator["line_break"]:
        is_labelled = ends_value and bool(separator["colon"])
        return is_labelled and _accepts_without_context(value, context.kind)
    if separator["space"] is not None:
        if _takes_argument(context):
            return not value.startswith("-") and _accepts_literal(value, context.kind)
        if context.kind is Kind.PASSWORD:
            return is_password_like(value)
        return is_token_like(value)
    if separator["equals"]:
        return _accepts_assigned(value, text[end : end + 1], ends_value, context)
    if _is_credential_variable(value):
        return False
    # After a quoted key, a literal would be quoted too.
    is_variable = separator["name_quote"] in ("'", '"') and is_identifier(value)
    if ends_value and value.isascii() and not (is_variable or separator["topic"]):
        return _accepts_literal(value, context.kind)
    return _accepts_without_context(value, context.kind)


def _accepts_assigned(value: str, following: str, ends_value: bool, context: _Context) -> bool:
    """After `=`, a bare word is a literal in a shell or a settings file, and a variable in code."""
    is_spaced = context.separator[0] != "="
    is_argument = following in (",", ")")
    if not (is_spaced or is_argument) and context.name.isupper():
        return _accepts_literal(value, context.kind)
    if _is_credential_variable(value):
        return False
    if not is_identifier(value):
        return _accepts_literal(value, context.kind)
    is_setting = ends_value and not context.prefix and len(value) >= 8 and context.name != "pwd"
    if is_argument or (is_spaced and not is_setting) or not value.isalnum():
        return _accepts_without_context(value, context.kind)
    return _accepts_literal(value, context.kind)


def _is_credential_variable(value: str) -> bool:
    is_variable = is_identifier(value) and bool(_NUMBERED_VARIABLE.fullmatch(value))
    # `MySecretWord` is not how variables are spelled.
    return is_variable and names_credential(value) and not value[0].isupper()


def _takes_argument(context: _Context) -> bool:
    """Whether the name is followed by its value after a space, as an option or in `.netrc`."""
    if context.separator["space"]:
        return False
    if context.name.startswith("-") or _ENVIRONMENT_COMMAND.search(context.prefix):
        return True
    text, start = context.separator.string, context.separator.start() - len(context.name)
    preceding = text[max(start - 200, 0) : start].replace("\\n", "\n")
    return context.name == "password" and bool(_NETRC_PREFIX.search(preceding))


def _accepts_literal(value: str, kind: Kind) -> bool:
    if kind is Kind.PASSWORD:
        return len(value) >= 4
    if kind is Kind.SECRET:
        return len(value) >= 6 and " " not in value
    return _accepts_without_context(value, kind)


def _accepts_without_context(value: str, kind: Kind) -> bool:
    return is_token_like(value) if kind is Kind.POSSIBLE_TOKEN else is_password_like(value)
