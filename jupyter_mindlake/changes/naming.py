"""Text as part of a file's name."""

import re

_LONGEST_BYTES = 80
# What some file system forbids, and what a wikilink cannot hold.
_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f<>:\"/\\|?*#^\[\]\u202a-\u202e\u2066-\u2069]+")
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)")


def safe_name(text: str) -> str:
    name = " ".join(_FORBIDDEN.sub(" ", text).split())
    if len(name.encode()) > _LONGEST_BYTES:
        name = name.encode()[:_LONGEST_BYTES].decode(errors="ignore").rsplit(" ", 1)[0]
    name = name.strip(" .")
    return f"_{name}" if _DEVICE.match(name) else name


def is_safe_name(name: str) -> bool:
    return (
        bool(name)
        and name == name.strip(" .")
        and not (_FORBIDDEN.search(name) or _DEVICE.match(name))
    )


def fits_a_wikilink(name: str) -> bool:
    return not re.search(r"[\[\]|#^\\\n]", name)


def slug(text: str) -> str:
    return re.sub(r"[\s_,;.()'’`&+!-]+", "-", safe_name(text).lower()).strip("-")
