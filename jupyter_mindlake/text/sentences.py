"""Markdown as the sentences that a reader sees."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt

from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.text.tokens import Token, tokenize
from jupyter_mindlake.text.words import UNSPACED

_MARKDOWN = MarkdownIt("commonmark").disable("inline")
_PLAIN_TEXT = MarkdownIt("commonmark").disable(["inline", "code", "html_block", "reference"])
_HTML_CODE = re.compile(r"<(pre|code|script|style)\b[^<>]*>(.*?)(?:</\1>|\Z)", re.DOTALL)
# MyST and MkDocs write these boxes of prose as CommonMark writes code.
_FENCED_ADMONITION = re.compile(
    r"\{?(?:ad-\w+|admonition|attention|caution|danger|hint|important|note|tip|warning)\b"
)
_INDENTED_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?|===) ")
_INVISIBLE = re.compile(
    r"(?P<code>``[^`]+``|`[^`]+`)|~~[^~]{1,500}~~|<!--[^<>]{0,500}-->"
    r"|(?<=\])\((?:[^()]|\([^()]*\))*+\)|(?<=\])\[[^\[\]]*\]|\[\^[^\[\]]+\]|\[\d+\]"
    r"|(?<=\))\{[^{}]*\}|!?\[\[[^\[\]|]*(?:\||\]\])|</?[a-zA-Z][\w-]*(?:\s[^<>]*)?/?>"
    r"|\b(?:https?://|www\.)[!-~]*[\w/]|(?<=;base64,)[\w+/=]+"
    r"|\$\$|\$(?=[^$\s])(?P<math>[^$\n]*[^$\s])\$(?!\d)"
    r"|(?<!\d)\*+|\*+(?!\d)|~~|(?<!\w)_+|_(?!\w)|\\(?=[%$_*<>.-])",
    re.ASCII,
)
_ITEM_MARK = re.compile(r"\A(?:\[[ xX/-]\]\s|Step \d+[:.]\s)")
_SECTION_NUMBER = re.compile(rf"\A\d\d?(?:\.\d\d?)*(?:[.)、]\s|\s(?=[A-Z][a-z]{{2}}|[{UNSPACED}]))")
_TABLE_ROW = re.compile(r"^(.*\|.*)$", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,3}(?:[.)] |[、）]|\.(?=[^\x00-\x7f]))", re.MULTILINE)
_OUTLINE_NUMBER = re.compile(
    r"(?:^|(?<=\|))[^\S\n]*+[一二三四五六七八九十]{1,3}、|(?<=\|)[^\S\n]*+\[?\d\d?\. (?=[^\s|])",
    re.MULTILINE,
)
_TIMES_SIGN = re.compile(r"(?<=\d) ?[x×] ?(?=\d)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[Nn]o\.) |(?<=[。！？])")
_UNSPACED_GAP = re.compile(rf"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")


@dataclass(frozen=True)
class Sentence:
    """A sentence, or a heading, list item or table row that holds no sentence boundary."""

    text: str
    context: str = ""
    """The heading and the list items that it is nested under."""
    is_code: bool = False

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, is_code=self.is_code)


def split_sentences(text: str, context: str = "", *, is_markdown: bool = True) -> list[Sentence]:
    """Return the sentences of `text` without link targets, list numbers, emphasis or credentials.

    Each line of a code block is one sentence.
    """
    sentences = []
    parents: dict[int, str] = {}
    previous_type = previous_text = ""
    for block in (_MARKDOWN if is_markdown else _PLAIN_TEXT).parse(text):
        content = mask(block.content) if block.content else ""
        follows_admonition = (
            _INDENTED_ADMONITION.match(previous_text) and block.type == "code_block"
        )
        if is_markdown and (follows_admonition or _FENCED_ADMONITION.match(block.info)):
            sentences += split_sentences(content, context, is_markdown=False)
        elif block.type in ("fence", "code_block"):
            sentences += [Sentence(line, context, is_code=True) for line in content.split("\n")]
        elif content:
            parents = {level: item for level, item in parents.items() if level < block.level}
            nested_context = "\n".join([context, *parents.values()])
            parts = _split_block(content, is_heading=previous_type == "heading_open")
            sentences += [Sentence(part, nested_context) for part in parts]
            parents[block.level] = content[:200]
        previous_type, previous_text = block.type, content or previous_text
    return sentences


def _split_block(content: str, *, is_heading: bool) -> Iterator[str]:
    content = _HTML_CODE.sub(lambda match: f"`{match[2]}`", content)
    content = _INVISIBLE.sub(lambda match: match["code"] or match["math"] or "", content)
    content = _ITEM_MARK.sub("", _SECTION_NUMBER.sub("", content) if is_heading else content)
    content = _TIMES_SIGN.sub("×", _OUTLINE_NUMBER.sub(" ", html.unescape(content)))
    # People write lists that CommonMark does not accept. One such line is a wrapped figure.
    is_list = len(_LIST_NUMBER.findall(content)) > 1 or _LIST_NUMBER.match(content)
    items = _LIST_NUMBER.split(content) if is_list else [content]
    for part in (part for item in items for part in _TABLE_ROW.split(item)):
        unwrapped = " ".join(_UNSPACED_GAP.sub("", part).split())
        # A table row stays whole, so that each figure keeps its row label.
        yield from filter(None, [unwrapped] if "|" in part else _split_paragraph(unwrapped))


def _split_paragraph(text: str) -> Iterator[str]:
    """Split at each sentence boundary outside inline code."""
    start = position = backtick_count = 0
    for boundary in _SENTENCE_END.finditer(text):
        backtick_count += text.count("`", position, boundary.start())
        position = boundary.end()
        if backtick_count % 2 == 0:
            yield text[start : boundary.start()]
            start = position
    yield text[start:]
