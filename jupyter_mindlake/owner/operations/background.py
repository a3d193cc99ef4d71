"""The background jobs, and reviewing what they propose."""

import asyncio
from dataclasses import dataclass

from jupyter_mindlake.changes.accepting import accept
from jupyter_mindlake.changes.plan import the_user
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.jobs.ledger import Suggestion
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@dataclass(frozen=True)
class JobsState:
    waiting: list[Suggestion]
    problems: dict[str, str]


@operation("read")
async def jobs(owner: Owner) -> JobsState:
    return JobsState(await asyncio.to_thread(owner.background.waiting), owner.background.problems)


@operation("execute")
async def run_jobs(owner: Owner) -> None:
    """One pass now, without waiting for the next."""
    await owner.background.do_a_pass()


@operation("write")
async def review_suggestions(owner: Owner, accepted: list[int], dismissed: list[int]) -> list[Card]:
    background, author, cards, settled = owner.background, the_user(), [], []
    for each in await asyncio.to_thread(background.waiting):
        if each.id in dismissed:
            settled.append(each.id)
        elif each.id in accepted:  # one by one, so that a name taken meanwhile stops no other
            cards += await accept(owner.writer, "", [each.proposal], author)
            if cards[-1].is_applied:
                settled.append(each.id)
    await asyncio.to_thread(background.ledger.dismiss, settled)
    owner.announce("jobs")
    return cards
