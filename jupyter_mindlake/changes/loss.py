"""What an edit would take away from a note."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from jupyter_mindlake.changes.changed_sentences import list_changed_sentences
from jupyter_mindlake.changes.content import Content, align
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.formats import TRANSCRIPT, format_of
from jupyter_mindlake.notes.front_matter import apply_front_matter, split_front_matter
from jupyter_mindlake.notes.markdown import TASK, sections
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.text.meaning import MeaningChanges, compare_sentences
from jupyter_mindlake.text.negations import expand_contractions
from jupyter_mindlake.text.revision import Quote
from jupyter_mindlake.text.words import WORD, is_typo_fix

_TOLERATED_SHARE = 0.1
_MAX_CUT_PROSE_WORDS = 100
_MAX_CUT_WORDS = 300
_MAX_COMPARISONS = 100_000
_NAMED_AT_MOST = 5
_CHANGED_FIGURE = "Changes the figure"
_REMOVED_FIGURE = "Removes the figure"
_REVERSAL = "Reverses the statement"
_NUMBER = re.compile(r"\b\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?\b")
_CHECKBOX = re.compile(r"\[[xX]\]")


def losses(before: Content, after: Content) -> list[str]:
    """A sentence for each kind of loss. Empty if the edit is safe."""
    old, new = changed_prose(before, after), changed_prose(after, before)
    meaning = compare_sentences(*list_changed_sentences(before, after))
    found = [
        _list("Removes the heading", _missing(_headings(old), _headings(new))),
        _list("Drops the task", _missing(_tasks(old), _tasks(new))),
        _shrinkage("Cuts the transcript by {:.0%}.", transcripts_in(before), transcripts_in(after)),
        _shrinkage("Removes {:.0%} of the words.", before.sources, after.sources)
        or _describe_cut(before, after, meaning),
        *(_cell_losses(before, after) if before.is_notebook else ()),
        _list_quotes(_REMOVED_FIGURE, [quote for quote in meaning.figures if not quote.new]),
    ]
    if not _is_wiki_page(before):
        found += [
            _list_quotes(_CHANGED_FIGURE, [quote for quote in meaning.figures if quote.new]),
            _list_quotes(_REVERSAL, meaning.reversals),
        ]
    return [sentence for sentence in found if sentence]


def is_meaning_warning(warning: str) -> bool:
    """Whether `warning` is about a figure or a negation, and not about removed content."""
    return warning.startswith((_CHANGED_FIGURE, _REMOVED_FIGURE, _REVERSAL))


def unlocks(before: Content, after: Content) -> bool:
    """Whether a locked cell would be changed, removed or unlocked."""
    return bool(_locked_sources(before) - _locked_sources(after))


def changed_prose(content: Content, other: Content) -> list[str]:
    """The Markdown in `content` that `other` does not hold as it is."""
    return list((Counter(content.prose) - Counter(other.prose)).elements())


def _is_wiki_page(content: Content) -> bool:
    """Whether this is a page of the assistant's memory, where correcting a fact is routine."""
    if not wiki.is_page(content.path):
        return False
    return wiki.role_in(split_front_matter(content.sources[0])[0]) == "page"


def _headings(texts: list[str]) -> list[str]:
    bodies = (text[apply_front_matter(Note(""), text) :] for text in texts)
    return [s.heading for body in bodies for s in sections(body) if s.heading]


def _tasks(texts: list[str]) -> list[str]:
    return [task["text"].strip() for text in texts for task in TASK.finditer(text)]


def transcripts_in(content: Content) -> list[str]:
    """A transcript file, or the sections of a note under a heading that calls them one."""
    if format_of(content.path) is TRANSCRIPT:
        return content.sources
    prose = "\n\n".join(content.prose)
    found, level = [], 0
    for section in sections(prose) if "transcript" in prose.lower() else ():
        if section.heading and not 0 < level < section.level:
            level = section.level if "transcript" in section.heading.lower() else 0
        if level:
            found.append(prose[section.start : section.end])
    return found


def _shrinkage(sentence: str, before: list[str], after: list[str]) -> str:
    """`sentence` with the share of words lost, if that is too large."""
    gone, came = _count_changed_words(before, after)
    lost, total = gone - came, 0
    for text in before:  # counting every word of a long notebook is slow, and seldom needed
        if lost.total() <= _TOLERATED_SHARE * total:
            return ""
        total += _words([text]).total()
    if lost.total() <= _TOLERATED_SHARE * total:
        return ""
    share = len(_missing(lost.elements(), (came - gone).elements(), is_typo_fix)) / total
    return sentence.format(share) if share > _TOLERATED_SHARE else ""


def _describe_cut(before: Content, after: Content, meaning: MeaningChanges) -> str:
    """A warning for a cut that is long, however small a share of the note it is."""
    if meaning.cut_word_count > _MAX_CUT_PROSE_WORDS:
        return f"Removes {meaning.cut_word_count} words, including “{meaning.longest_cut}”."
    # Rewriting code is ordinary work, so only the net loss counts where code is included.
    gone, came = _count_changed_words(before.sources, after.sources)
    net_count = gone.total() - came.total()
    return f"Removes {net_count} words." if net_count > _MAX_CUT_WORDS else ""


def _count_changed_words(before: list[str], after: list[str]) -> tuple[Counter[str], Counter[str]]:
    # Narrow it down to the texts, and then the lines, that differ, as counting words is slow.
    old_texts, new_texts = _apart(Counter(before), Counter(after))
    old_lines, new_lines = _apart(_lines(old_texts), _lines(new_texts))
    return _words(old_lines), _words(new_lines)


def _apart(old: Counter[str], new: Counter[str]) -> tuple[list[str], list[str]]:
    """What only the old has, and what only the new."""
    return list((old - new).elements()), list((new - old).elements())


def _lines(texts: Iterable[str]) -> Counter[str]:
    return Counter("\n".join(texts).split("\n"))


def _words(lines: Iterable[str]) -> Counter[str]:
    """All numbers count as one word, because replacing a number removes no content."""
    text = _NUMBER.sub("0", _CHECKBOX.sub("", "\n".join(lines)).casefold())
    return Counter(WORD.findall(expand_contractions(text)))


def _is_kept(old: str, new: str) -> bool:
    return old.casefold() in new.casefold() or is_typo_fix(old, new)


def _missing(
    before: Iterable[str], after: Iterable[str], survives: Callable[[str, str], bool] = _is_kept
) -> list[str]:
    gone, came = _apart(Counter(before), Counter(after))
    if len(gone) * len(came) > _MAX_COMPARISONS:
        return gone
    missing = []
    for item in gone:
        successor = next((other for other in came if survives(item, other)), None)
        if successor is None:
            missing.append(item)
        else:
            came.remove(successor)
    return missing


def _list(lead: str, items: list[str]) -> str:
    return _join_items(lead, [f"“{item[:80]}”" for item in items])


def _list_quotes(lead: str, quotes: list[Quote]) -> str:
    items = (f"“{old}” to “{new}”" if new else f"“{old}”" for old, new in quotes)
    return _join_items(lead, list(dict.fromkeys(items)))


def _join_items(lead: str, items: list[str]) -> str:
    named = ", ".join(items[:_NAMED_AT_MOST])
    more = f" and {len(items) - _NAMED_AT_MOST} more" if len(items) > _NAMED_AT_MOST else ""
    plural = "s" if len(items) > 1 else ""
    return f"{lead}{plural} {named}{more}." if items else ""


def _cell_losses(before: Content, after: Content) -> list[str]:
    successor = {origin: index for index, origin in enumerate(align(before, after))}
    lost: dict[str, list[int]] = {"cell": [], "the output of cell": [], "an attachment of cell": []}
    for index, (cell, source) in enumerate(zip(before.cells, before.sources, strict=True)):
        at = successor.get(index)
        new_cell, new_source = ({}, "") if at is None else (after.cells[at], after.sources[at])
        if source.strip() and not new_source.strip():
            lost["cell"].append(index)
        if cell.get("outputs") and not new_cell.get("outputs"):
            lost["the output of cell"].append(index)
        # Jupyter discards an attachment that its cell no longer mentions.
        if any(
            name not in (new_cell.get("attachments") or ())
            or (name in source and name not in new_source)
            for name in cell.get("attachments") or ()
        ):
            lost["an attachment of cell"].append(index)
    return [f"Removes {what} {', '.join(map(str, at))}." for what, at in lost.items() if at]


def _locked_sources(content: Content) -> Counter[str]:
    return Counter(content.sources[index] for index in content.locked)
