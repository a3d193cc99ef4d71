"""Credentials that have no name, and are recognised by their position in a URL, call or command."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jupyter_mindlake.core.credentials.scanning import Span, match_after_keywords
from jupyter_mindlake.core.credentials.values import is_password_like, is_placeholder, is_token_like


class _Rule(NamedTuple):
    keywords: tuple[str, ...]
    """In lower case."""
    pattern: str
    """What follows a keyword. The last group that matches is the credential."""
    accepts: Callable[[str], bool] = bool


_STRING = r"""\\?(?:"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200}?)\\?')"""
_WORD = r"""([^\s"'`\\;|)-][^\s"'`\\]{0,200})"""
_ARGUMENT = rf"(?:{_STRING}|{_WORD})"
_NEXT_PARAMETER = r"\s{0,40}+[^,()\n]{1,100}+,\s{0,40}+"
_OPTIONS = r"\b(?:[^\n|;&]|(?<=\\)\n){0,300}?[ \t]"

_RULES = (
    # A password can contain an unescaped @, so the host starts after the last one, or a slash.
    _Rule(
        ("://",),
        r"""[^\s/:"']{0,100}+:(?!\d++[/?])([^\s"/]{1,200}|[^\s"',]{1,200})(?=@[\w\[{$<])""",
    ),
    _Rule(("hooks.slack.com/services/", "discord.com/api/webhooks/"), r"([\w/-]{20,})"),
    _Rule(("?sig=", "&sig=", "x-amz-signature="), r"([\w%+/=]{20,})"),
    _Rule((".core.windows.net",), rf"""\\?["'], ?{_STRING}""", is_token_like),
    _Rule(("bearer ",), r"[ \t]{0,9}([\w.+/=~-]{16,})", is_password_like),
    _Rule(
        ("authorization",), r"""[\\"'\]:=, ]{1,8}(?:basic|token|bearer|apikey) ([\w.+/=~-]{8,})"""
    ),
    _Rule(("identified ",), rf"(?:with \w{{1,40}} )?by {_STRING}"),
    _Rule(("identified by ",), _WORD, is_password_like),
    _Rule(("auth",), rf"""\\?["']? ?[=:] ?[(\[]{_NEXT_PARAMETER}{_STRING}(?=\s{{0,40}}[)\]])"""),
    _Rule(
        ("auth(", ".login(", "authenticate(", "credentials("),
        rf"{_NEXT_PARAMETER}{_STRING}(?=\s{{0,40}}[,)])",
    ),
    _Rule(
        ("creds", "credentials", "login"),
        rf" ?= ?\({_NEXT_PARAMETER}{_STRING}(?=\))",
    ),
    # A tuple assignment whose last target is the password.
    _Rule(
        (", password", ", passwd", ", pwd", ", pw"),
        rf" = \(?(?:{_NEXT_PARAMETER}){{1,4}}{_STRING}",
    ),
    _Rule(("login", "credentials"), rf"\**:\** [\w.@-]{{1,60}} ?/ ?{_WORD}", is_password_like),
    _Rule(("set_password(", "setpassword("), rf"(?:{_NEXT_PARAMETER}){{0,2}}{_STRING}(?=\))"),
    _Rule(("connect(", "ftp("), rf"(?:{_NEXT_PARAMETER}){{2}}{_STRING}", is_password_like),
    _Rule(("curl",), rf"""{_OPTIONS}(?:-u ?|--user[ =])\\?["']?[^\s:]{{1,100}}:{_WORD}"""),
    _Rule(("mysql", "mysqldump", "mysqladmin", "mariadb"), rf"{_OPTIONS}(?-i:-p){_ARGUMENT}"),
    _Rule(
        ("sshpass", "docker login", "az login", "mongo", "mongosh", "mongodump", "mongorestore"),
        # In `docker run mongo -p 27017:27017` the option is a port.
        rf"(?=[ \t]){_OPTIONS}(?-i:-p) ?(?!\d+:\d){_ARGUMENT}",
    ),
    _Rule(("sqlcmd", "bcp", "unzip", "!zip"), rf"{_OPTIONS}(?-i:-P) ?{_ARGUMENT}"),
    _Rule(("redis-cli",), rf"{_OPTIONS}-a {_ARGUMENT}"),
    _Rule(("wandb login ",), rf"(?:--relogin )?{_WORD}", is_password_like),
    _Rule(
        ("sqlplus ", "oracle:thin:", 'connect("', "connect('"), r"\w{1,60}/([^\s@/]{1,100})(?=@)"
    ),
    _Rule(("echo ",), rf"{_ARGUMENT}(?= ?\|[^\n]{{0,200}}(?:--password-stdin|sudo (?-i:-S)))"),
    # A line of .pgpass is host:port:database:user:password.
    _Rule((":543", ":*"), rf"\d?:[\w*-]{{1,60}}:[\w*.@-]{{1,60}}:{_WORD}(?![^\s\"'\\])"),
)
_PATTERNS = [re.compile(rule.pattern, re.IGNORECASE) for rule in _RULES]


def find_positional_values(text: str, lower_text: str) -> Iterator[Span]:
    for rule, pattern in zip(_RULES, _PATTERNS, strict=True):
        for _, match in match_after_keywords(text, lower_text, rule.keywords, pattern):
            group = match.lastindex or 0
            if rule.accepts(match[group]) and not is_placeholder(match[group]):
                yield match.span(group)
