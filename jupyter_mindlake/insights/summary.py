"""What one note says about itself."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum, auto

from jupyter_mindlake.index.analysis import STOP_WORDS
from jupyter_mindlake.index.passages import title_of
from jupyter_mindlake.insights.accesses import Trace, trace_of
from jupyter_mindlake.insights.checks import concerns_in
from jupyter_mindlake.insights.credentials import without_passwords
from jupyter_mindlake.insights.facts import Concern, Metric, NoteFacts
from jupyter_mindlake.insights.linking import Mention, mentions_in
from jupyter_mindlake.insights.metrics import metrics_of
from jupyter_mindlake.insights.places import quoted
from jupyter_mindlake.notes.code.syntax import code_of, packages_imported
from jupyter_mindlake.notes.formats import require_format
from jupyter_mindlake.notes.front_matter import split_front_matter
from jupyter_mindlake.notes.note import Note

_TERM = re.compile(r"(?<![\w/.\\-])[^\W\d_]{3,20}(?![\w/-]|\.\w|:/)")
_MARKUP = re.compile(r"<[^<>\n]{1,500}>|&\w+;|\]\([^)\n]{0,500}\)|\$[^$\n]+\$")
_TERMS_KEPT = 60
_CHARACTERS_FOR_TERMS = 30_000


class Depth(IntEnum):
    """How closely a note is examined. Each includes those before it, and takes longer."""

    CONTENTS = auto()
    LINEAGE = auto()
    HEALTH = auto()


@dataclass(frozen=True, slots=True)
class Summary:
    depth: Depth
    facts: NoteFacts
    has_outputs: bool
    metrics: list[Metric]
    mentions: list[Mention]
    terms: dict[str, int]
    """How often its commonest words occur."""
    trace: Trace
    """Empty short of `Depth.LINEAGE`."""
    concerns: list[Concern]
    """Empty short of `Depth.HEALTH`."""


def summarise(note: Note, depth: Depth, root: str) -> Summary:
    """`root` is the vault's own path, with a slash at its end."""
    codes = list(code_of(note))
    prose = "\n".join(block.text for block in note.blocks if block.kind == "prose")
    if note.text:
        prose = split_front_matter(prose)[1]
    facts = NoteFacts(
        path=note.path,
        title=quoted(title_of(note)),
        kind=require_format(note.path).name,
        changed="",
        date=note.date.isoformat() if note.date else None,
        words=len(prose.split()),
        cells=len(note.cells) - note.locked_cells,
        plots=sum(picture.cell is not None for picture in note.pictures),
        tags=sorted(note.tags),
        people=sorted(note.people),
        imports=packages_imported(codes),
    )
    return Summary(
        depth,
        facts,
        has_outputs=any(cell.outputs for cell in note.cells) or bool(facts.plots),
        metrics=list(metrics_of(note)),
        mentions=list(mentions_in(note)),
        terms=_commonest_words(f"{facts.title}\n{prose}"),
        trace=trace_of(note, codes, root) if depth >= Depth.LINEAGE else Trace([], set()),
        concerns=list(concerns_in(note)) if depth >= Depth.HEALTH else [],
    )


def _commonest_words(text: str) -> dict[str, int]:
    opening = without_passwords(text[:_CHARACTERS_FOR_TERMS]).lower()
    counts = Counter(_TERM.findall(_MARKUP.sub(" ", opening)))
    for word in counts.keys() & STOP_WORDS:
        del counts[word]
    return dict(counts.most_common(_TERMS_KEPT))
