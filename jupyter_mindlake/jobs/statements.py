"""Reading what a model has distilled, and checking that the text really says it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jupyter_mindlake.assistant.sources import Sources, content_terms, content_terms_in_order
from jupyter_mindlake.connections.model import Prompt
from jupyter_mindlake.core.masking import MASK
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.index.analysis import UNSPACED_RUN
from jupyter_mindlake.memory import pages
from jupyter_mindlake.memory.backlog import Fact
from jupyter_mindlake.memory.names import names_in
from jupyter_mindlake.memory.pages import PageType

_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_AS_CODE = re.compile(r"^([^`|]*)`([^`|]*\|[^`]*)`\s*$")
_ENDED = re.compile(r"[.!?。！？]\W*$")
_LEAST_WORDS = 3
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|^#.*$|^\s*(?:[-*+]|\d+[.)]) |^\w+ this .*\.$", re.MULTILINE)
_DECISION = re.compile(r"(?=.*\b(?:[Aa]greed|[Dd]ecided|[Dd]ecision:) )[^=]{20,400}")
_TASK = re.compile(r"\[[ xX]\]|\bdue: ")
_TELLING = re.compile(
    r"\d|\b(?:agree|decid|decision|cho[os]|because|will|must|should|owns?|due|found|show)",
    re.IGNORECASE,
)
_LEAST_SHARE_IN_THE_TEXT = 0.5
_MISCELLANY = "Miscellany"


@dataclass(frozen=True)
class Statement:
    title: str
    type: PageType
    text: str


def statements_in(reply: str, prompt: Prompt, subject: str, *, small: bool) -> Iterator[Statement]:
    """Those of a reply that the prompt's text bears out."""
    text, evidence = prompt.messages[-1].text, Sources()
    evidence.add(Place(subject), text)
    terms = content_terms(text)
    statements = list(_parsed(reply, small))
    for statement in _with_decisions(statements, text) if small else statements:
        claimed = content_terms(statement.text)
        is_borne_out = claimed and len(claimed & terms) / len(claimed) >= _LEAST_SHARE_IN_THE_TEXT
        if is_borne_out and not evidence.unfounded_figures(statement.text, ""):
            named = statement.title if content_terms(statement.title) & terms else ""
            title = pages.first_usable([named, subject], _MISCELLANY)
            yield Statement(title, statement.type, statement.text)


def new_entries(path: str, text: str, facts: list[Fact]) -> Iterator[str]:
    """A line for each fact that the page does not state yet."""
    said = {_gist(pages.fact_in(line)) for line in text.split("\n")}
    for fact in facts:
        if (gist := _gist(fact.text)) not in said and fact.source != path:
            said.add(gist)
            yield pages.entry(fact.text, fact.day, path, fact.source)


def _gist(statement: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """The same for two that differ only in word order, but not in the order of their figures."""
    terms = content_terms_in_order(statement)
    return frozenset(terms), tuple(term for term in terms if term[0].isdigit())


def _parsed(reply: str, small: bool) -> Iterator[Statement]:
    for line in _lines_with_facts(reply.replace("｜", "|"), small):
        fields = _LIST_MARK.sub("", line).strip("| ").split("|", 2)
        *labels, text = (pages.plain(field).strip("*") for field in fields)
        if MASK not in line and _is_a_sentence(text):
            kind, title = (labels[0], labels[-1]) if labels else ("", "")
            statement = Statement(title, pages.type_named(kind), text)
            if not small:
                yield statement
            elif len(labels) == 2 and not _TASK.search(text):
                yield from _sorted_out(statement)


def _lines_with_facts(reply: str, small: bool) -> list[str]:
    """Those in the form asked for, or failing that the items of a list. The rest is chatter."""
    lines = [_AS_CODE.sub(r"\1\2", line) for line in reply.strip().split("\n")]
    if small and len(lines) > 1 and _ENDED.search(lines[-2]) and not _ENDED.search(lines[-1]):
        lines.pop()  # its limit on length has cut that off
    return [line for line in lines if "|" in line] or list(filter(_LIST_MARK.match, lines))


def _is_a_sentence(text: str) -> bool:
    unspaced = "".join(UNSPACED_RUN.findall(text))
    return len(text.split()) + len(unspaced) // 2 >= _LEAST_WORDS and not text.endswith(":")


def _sorted_out(statement: Statement) -> Iterator[Statement]:
    """A small model copies whole paragraphs, small talk and all, and calls anything a person."""
    for sentence in pages.SENTENCE_END.split(statement.text):
        names = _names(sentence)
        if not (names or _TELLING.search(sentence)):
            continue
        if statement.type != "person" or statement.title in names_in(sentence):
            yield Statement(statement.title, statement.type, sentence)
        else:
            title = next(iter(names), "")
            yield Statement(title, "person" if names and " " in title else "topic", sentence)


def _with_decisions(statements: list[Statement], text: str) -> list[Statement]:
    """A small model drops or twists what was decided, so those sentences are taken as they are."""
    paragraphs = map(pages.plain, _PARAGRAPH_BREAK.split(text.partition("\n\n")[2]))
    sentences = (each for paragraph in paragraphs for each in pages.SENTENCE_END.split(paragraph))
    decided = [s for s in sentences if _DECISION.fullmatch(s) and MASK not in s]
    rest = [
        statement
        for statement in statements
        if not any(_retells(statement.text, sentence) for sentence in decided)
    ]
    return [*(Statement(next(iter(_names(s)), ""), "topic", s) for s in decided), *rest]


def _retells(statement: str, sentence: str) -> bool:
    terms = content_terms(statement)
    return len(terms & content_terms(sentence)) > _LEAST_SHARE_IN_THE_TEXT * len(terms)


def _names(sentence: str) -> list[str]:
    """Without the first word alone, which has a capital whatever it is."""
    return [name for name in names_in(sentence) if name != sentence.partition(" ")[0]]
