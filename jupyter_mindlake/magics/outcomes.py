"""What an action has proposed, and how the index stands."""

from jupyter_mindlake.changes.proposal import Proposal
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.listings import card_html, hits_html, quiet, table_html
from jupyter_mindlake.display.markup import Links, Shown, counted, text
from jupyter_mindlake.index.results import IndexStatus
from jupyter_mindlake.jobs.results import ActionResult

_ROWS = 10


def result_html(result: ActionResult, links: Links) -> str:
    copies = [
        {"original": Place(group.original), "copy": Place(copy.path), "difference": copy.difference}
        for group in result.duplicates
        for copy in group.copies
    ]
    parts = [
        f"<h4>{links.link(Place(result.path)) if result.path else 'The vault'}</h4>",
        f'<p class="mlo-lines">{text(result.text or result.problem)}</p>',
        *map(_proposal_html, result.proposals),
        hits_html(result.hits, links) if result.hits else "",
        table_html(copies, links, _ROWS) if copies else "",
    ]
    return "".join(parts)


def _proposal_html(proposal: Proposal) -> str:
    diff = f"<pre>{text(proposal.diff)}</pre>" if proposal.diff else ""
    return f"<p>{text(proposal.label)} {text(proposal.detail)}</p>{diff}"


def run_shown(results: list[ActionResult], cards: list[Card], links: Links) -> Shown:
    """What an action found and proposed, and what became of that."""
    proposals = [proposal for result in results for proposal in result.proposals]
    hint = "Nothing was changed. Add --yes to apply this." if proposals and not cards else ""
    parts = [*(result_html(result, links) for result in results), *map(card_html, cards)]
    lines = [result.text or result.problem for result in results]
    lines += [proposal.diff or proposal.label for proposal in proposals]
    lines += [f"{card.summary}: {card.outcome}" for card in cards]
    return Shown("".join(parts) + quiet(hint), "\n".join(filter(None, [*lines, hint])))


def index_summary(status: IndexStatus) -> str:
    counts = f"{counted(status.notes, 'note')}, {status.understood:,} understood by meaning."
    is_busy = status.activity not in ("idle", "starting")
    doing = f"Now {status.activity}: {status.done:,} of {status.total:,}." if is_busy else ""
    return " ".join(filter(None, [counts, doing, status.problem]))


def status_shown(facts: dict[str, str], index: IndexStatus, links: Links) -> Shown:
    lines = "".join(f"<div><b>{name}:</b> {text(value)}</div>" for name, value in facts.items())
    skipped = [{"skipped": Place(each.path), "reason": each.reason} for each in index.skipped]
    plain = [f"{name}: {value}" for name, value in facts.items()]
    plain += [f"Skipped {each.path}: {each.reason}" for each in index.skipped[:_ROWS]]
    return Shown(lines + (table_html(skipped, links, _ROWS) if skipped else ""), "\n".join(plain))
