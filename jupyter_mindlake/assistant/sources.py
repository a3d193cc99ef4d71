"""The passages that a turn has retrieved, which are all that it may cite."""

import re
from collections.abc import Callable, Iterator

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.index.analysis import STOP_WORDS, terms_of, words_of
from jupyter_mindlake.notes.markdown import INLINE_CODE, sections

_MARK = re.compile(r"\[(\d{1,6}(?:, ?\d{1,6})*)\](?!\()")
_MARK_IN_PROSE = re.compile(rf"{INLINE_CODE.pattern}| ?(?<!\w){_MARK.pattern}")
_FIGURE = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)] ", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_NUMBER_WEIGHT = 4
_LEAST_SUPPORT = 0.5


class Sources:
    def __init__(self, first_number: int = 1) -> None:
        """Numbers go on from turn to turn, so that one in an old answer cannot be mistaken."""
        self._first_number = first_number
        self._texts: dict[Place, str] = {}
        self._numbers: dict[Place, int] = {}

    @property
    def next_number(self) -> int:
        return self._first_number + len(self._numbers)

    def places(self) -> list[Place]:
        return list(self._numbers)

    def add(self, place: Place, text: str) -> str:
        """Returns the passage as the model is shown it."""
        number = self._numbers.setdefault(place, self.next_number)
        self._texts[place] = f"{self._texts.get(place, '')}\n{text}"
        return f"[{number}] {place}\n{text}"

    def mention(self, word: str) -> bool:
        return any(
            word.casefold() in f"{place} {text}".casefold() for place, text in self._texts.items()
        )

    def shown_of(self, path: str) -> str:
        return "".join(text for place, text in self._texts.items() if place.path == path)

    def with_marks_as(self, text: str, write: Callable[[list[Place]], str]) -> str:
        """The text with each citation, and the space before it, replaced by what `write` gives."""
        cited = self.cited_in(text)

        def replace(found: re.Match[str]) -> str:
            places = [cited.get(int(number)) for number in (found[2] or "0").split(",")]
            return write(list(filter(None, places))) if all(places) else found[0]

        return _MARK_IN_PROSE.sub(replace, text)

    def without_marks(self, text: str) -> str:
        return self.with_marks_as(text, lambda _: "")

    def cited_in(self, answer: str) -> dict[int, Place]:
        places = {number: place for place, number in self._numbers.items()}
        return {number: places[number] for number in _marks(answer) if number in places}

    def supporting(self, answer: str, question: str) -> dict[int, Place]:
        """The passages that an answer evidently drew on. Small models seldom say so themselves."""
        asked = content_terms(question)
        passages = {place: content_terms(text) for place, text in self._texts.items()}
        found: dict[int, Place] = {}
        for sentence in _SENTENCE_END.split(answer):
            claim = content_terms(sentence) - asked
            support = {place: _weight(claim & terms) for place, terms in passages.items()}
            best = max(support, key=support.__getitem__, default=None)
            figures = {term for term in claim if term[0].isdigit()}
            backed = best and support[best] >= _LEAST_SUPPORT * _weight(claim) > 0
            if best and backed and figures <= passages[best]:
                found[self._numbers[best]] = best
        return found

    def unfounded_figures(self, answer: str, question: str) -> list[str]:
        """The numbers in an answer that are in neither its passages nor the question."""
        dated = [str(place) for place in self._texts if place.time]
        known = {
            figure.replace(",", "")
            for figure in _FIGURE.findall(" ".join([question, *dated, *self._texts.values()]))
        }
        stated = dict.fromkeys(_FIGURE.findall(_MARK.sub("", _LIST_NUMBER.sub("", answer))))
        return [figure for figure in stated if not any(_agrees(figure, other) for other in known)]


def _agrees(stated: str, known: str) -> bool:
    """Whether one figure is the other, rounded or as a percentage."""
    stated = stated.replace(",", "")
    places = len(stated.partition(".")[2])
    return any(abs(float(known) * scale - float(stated)) <= 0.51 / 10**places for scale in (1, 100))


def _marks(answer: str) -> Iterator[int]:
    for section in sections(answer):
        if not section.is_code:
            for numbers in _MARK.findall(INLINE_CODE.sub("", answer[section.start : section.end])):
                yield from map(int, numbers.split(","))


def content_terms(text: str) -> set[str]:
    return set(content_terms_in_order(text))


def content_terms_in_order(text: str) -> list[str]:
    words = (word for word in words_of(text) if word.casefold() not in STOP_WORDS)
    return terms_of(" ".join(words)).split()


def _weight(terms: set[str]) -> int:
    return sum(_NUMBER_WEIGHT if term[0].isdigit() else 1 for term in terms)
