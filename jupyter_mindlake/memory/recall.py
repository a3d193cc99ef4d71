"""Finding captures by words and by date. `Captures` checks them against the locks as they are."""

import json
import math
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.memory.parts import Verb
from jupyter_mindlake.memory.store import id_at
from jupyter_mindlake.notes.locks import SHUT, Locks
from jupyter_mindlake.notes.text import shortened

_NEWEST_PER_TERM = 60
_LEAST_SHARE_OF_THE_BEST = 0.5
_IN_SIGHT = (
    f"NOT gone AND locks != '{json.dumps(SHUT)}' "
    "AND NOT EXISTS (SELECT 1 FROM hidden WHERE capture = captures.id)"
)
_JOINED = "captures CROSS JOIN notes ON notes.id = note"


@dataclass(frozen=True)
class Capture:
    place: Place
    verb: Verb
    heading: str
    source: str
    output: str
    """Empty unless it was new."""
    earlier_output: str
    from_git: bool
    part: str
    locks: Locks
    """Those on its note when that was last looked at."""

    @property
    def deed(self) -> str:
        what = "cell" if self.place.cell is not None else "section"
        verb = "Re-ran" if self.verb == "ran" and self.earlier_output else self.verb.capitalize()
        under = f" under “{self.heading}”" if self.heading not in self.source else ""
        return f"{verb} this {what}{under}{', in a git commit' if self.from_git else ''}."

    def told(self, budget: int, remark: str = "") -> str:
        """In about `budget` characters, which its source and its outputs share."""
        texts = {
            "": self.source,
            "Output before:\n": self.earlier_output,
            "Output after:\n" if self.earlier_output else "Output:\n": self.output,
        }
        for done, label in enumerate(sorted(texts, key=lambda each: len(texts[each]))):
            texts[label] = shortened(texts[label], budget // (len(texts) - done))
            budget -= len(texts[label])
        return "\n".join([self.deed + remark, *(label + t for label, t in texts.items() if t)])


@dataclass(frozen=True)
class Wanted:
    start: float
    end: float
    notes: Collection[int] | None = None
    reruns_only: bool = False

    def condition(self, column: str) -> str:
        """SQL, into which only numbers go."""
        among = "" if self.notes is None else f" AND note IN ({','.join(map(str, self.notes))})"
        reruns = " AND earlier_output != '' AND output != ''" if self.reruns_only else ""
        return f"{column} >= {id_at(self.start)} AND {column} < {id_at(self.end)}{among}{reruns}"


def matching(db: sqlite3.Connection, terms: list[str], wanted: Wanted, limit: int) -> list[Capture]:
    """Those with the most and the rarest of the terms, and of equals the newest."""
    quoted = {term: _quoted(term) for term in terms}
    newest = (
        f"SELECT words.rowid FROM words CROSS JOIN {_JOINED} WHERE words MATCH ? AND "
        f"captures.id = words.rowid AND {wanted.condition('words.rowid')} AND {_IN_SIGHT} "
        f"ORDER BY words.rowid DESC LIMIT {max(limit, _NEWEST_PER_TERM)}"
    )
    counted = "SELECT count(*) FROM words WHERE words MATCH ?"
    counts = {term: db.execute(counted, (quoted[term],)).fetchone()[0] for term in terms}
    weights = {t: math.log(1 + max(counts.values()) / n) for t, n in counts.items() if n}
    rarest = sorted(weights, key=counts.__getitem__)
    together = [" ".join(quoted[t] for t in rarest[:n]) for n in range(2, len(rarest) + 1)]
    searches = [*(quoted[term] for term in rarest), *together]
    found = {number for search in searches for (number,) in db.execute(newest, (search,))}
    held = "SELECT rowid, ' ' || terms || ' ' FROM words WHERE rowid IN ({})"
    scores = {
        number: sum(weight for term, weight in weights.items() if f" {term} " in text)
        for number, text in db.execute(held.format(",".join(map(str, found))))
    }
    least = max(scores.values(), default=0) * _LEAST_SHARE_OF_THE_BEST
    best = sorted((n for n in scores if scores[n] >= least), key=lambda n: (-scores[n], -n))
    return _in_order(db, best[:limit])


def latest(db: sqlite3.Connection, wanted: Wanted, limit: int) -> list[Capture]:
    return select(db, f"{wanted.condition('captures.id')} ORDER BY captures.id DESC LIMIT {limit}")


def overview(db: sqlite3.Connection, wanted: Wanted, limit: int) -> list[Capture]:
    """The last state of each cell or section, with every note having its turn."""
    rows = db.execute(
        "SELECT last FROM (SELECT note, max(captures.id) AS last, count(*) AS saves, "
        f"max(output != '') AS ran FROM {_JOINED} WHERE {wanted.condition('captures.id')} "
        f"AND {_IN_SIGHT} GROUP BY note, part) ORDER BY row_number() OVER "
        "(PARTITION BY note ORDER BY ran DESC, saves DESC, last DESC), last DESC LIMIT ?",
        (limit,),
    )
    return _in_order(db, [number for (number,) in rows])


def save_of(db: sqlite3.Connection, number: int) -> list[Capture]:
    """All that was captured along with this one."""
    same = f"(note, time) = (SELECT note, time FROM captures WHERE id = {number:d})"
    return select(db, f"{same} ORDER BY captures.id")


def select(db: sqlite3.Connection, condition: str) -> list[Capture]:
    rows = db.execute(
        "SELECT captures.id, time, path, cell, line, locks, from_git, part, verb, heading, source, "
        f"output, earlier_output FROM {_JOINED} WHERE {_IN_SIGHT} AND {condition}"
    )
    captures = []
    for number, time, path, cell, line, locks, from_git, part, verb, heading, *texts in rows:
        source, output, earlier = texts
        place = Place(path, cell, line, cell_opening=source[:60], capture=number, time=time)
        marks = tuple(json.loads(locks))
        captures.append(
            Capture(place, verb, heading, source, output, earlier, bool(from_git), part, marks)
        )
    return captures


def notes_holding(db: sqlite3.Connection, terms: Collection[str]) -> set[str]:
    """The paths of the notes that have a capture with any of the terms."""
    rows = db.execute(
        f"SELECT DISTINCT path FROM {_JOINED} "
        "WHERE captures.id IN (SELECT rowid FROM words WHERE words MATCH ?)",
        (" OR ".join(map(_quoted, terms)),),
    )
    return {path for (path,) in rows}


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


def _in_order(db: sqlite3.Connection, numbers: list[int]) -> list[Capture]:
    found = select(db, f"captures.id IN ({','.join(map(str, numbers))})")
    by_number = {capture.place.capture: capture for capture in found}
    return [by_number[number] for number in numbers if number in by_number]
