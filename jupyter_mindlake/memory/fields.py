"""Setting fields of front matter. Its other lines stay as the user, or their editor, has them."""

import datetime
import json
import re
from collections.abc import Mapping, Sequence
from typing import get_args

from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.front_matter import field_span, fields_in, split_front_matter

_UNQUOTED = ("person", "project", "topic", *map(wiki.mark_of, get_args(wiki.Role)))
_CONTENT = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
_BLOCK_LIST = re.compile(r"[^:]*:\s*+(?:#.*\s*+)*+(?=-\s)")


def with_fields(
    path: str, text: str, fields: Mapping[str, str | datetime.date | Sequence[str]]
) -> str:
    """A list is added to what the field holds. Any other value replaces it."""
    block, body = split_front_matter(text)
    front, before = text.removesuffix(body), fields_in(block)
    if _CONTENT.search(block) and (text.endswith(block) or not before):
        raise ChangeError(f"The front matter of {path} is not valid YAML. Correct it first.")
    for key, value in fields.items():
        start, end = field_span(block, key)
        if isinstance(value, str | datetime.date):
            written = f"{key}: {_as_yaml(value)}\n"
        else:
            written = _with_items(key, block[start:end], before.get(key), value)
        block = block[:start] + written + block[end:]
    after = fields_in(block)
    if not after or any(after.get(key) != before[key] for key in before.keys() - fields.keys()):
        raise ChangeError(f"Give each field in the front matter of {path} a line of its own.")
    if not front:
        return f"---\n{block}---\n\n{body}"
    opening = front[: front.index("\n", front.index("---")) + 1]
    return f"{opening}{block}---\n{body}"


def _with_items(key: str, field: str, held: object, added: Sequence[str]) -> str:
    if listed := _BLOCK_LIST.match(field):
        indent = listed[0].rpartition("\n")[2]
        return field + "".join(f"{indent}- {_as_yaml(item)}\n" for item in added)
    match held:
        case [[str(target)]]:  # a wikilink without quotes
            held = [f"[[{target}]]"]
    items = [*(held if isinstance(held, list) else filter(None, [held])), *added]
    lines = "".join(f"  - {_as_yaml(item)}\n" for item in items)
    return f"{key}:\n{lines}" if items else f"{key}: []\n"


def _as_yaml(value: object) -> str:
    if isinstance(value, datetime.date) or value in _UNQUOTED:
        return str(value)
    return json.dumps(value, ensure_ascii=False)
