"""Where the wiki is kept, and the mark in the front matter of each of its files."""

import re
from typing import Literal, get_args

FOLDER = "wiki"
INDEX, LOG, SCHEMA = (f"{FOLDER}/{name}" for name in ("index.md", "log.md", "SCHEMA.md"))

Role = Literal["page", "index", "log", "schema"]
OWN_FILES: dict[str, Role] = {SCHEMA: "schema", INDEX: "index", LOG: "log"}

_MARK = re.compile(r"""(?im)(?:^|[{,])[ \t]*["']?mindlake["']?[ \t]*:\s*["']?wiki-(\w+)""")


def role_in(front_matter: str) -> Role | None:
    marks = _MARK.findall(front_matter)
    return next((role for role in get_args(Role) if role in marks), None)


def mark_of(role: Role) -> str:
    """The value of `mindlake` in front matter. It ends with the format's version."""
    return f"wiki-{role} 1"


def is_page(path: str) -> bool:
    """Whether a file here would be a page, if the folder is the wiki."""
    is_inside = path.startswith(f"{FOLDER}/") and path.endswith(".md")
    return is_inside and path.lower() not in (INDEX, LOG, SCHEMA.lower())
