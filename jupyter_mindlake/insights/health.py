"""Everything that needs attention in a vault."""

from collections.abc import Iterator

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.insights.facts import Access, Concern, Link
from jupyter_mindlake.insights.lineage import lineage, stale_results
from jupyter_mindlake.insights.linking import LinkFollower
from jupyter_mindlake.insights.survey import Survey
from jupyter_mindlake.notes.unlisted import locked_paths


class LinkCache:
    def __init__(self) -> None:
        self._links: list[Link] = []
        self._basis: object = None

    def links(self, survey: Survey) -> list[Link]:
        """They are followed again only when a file or a lock has changed."""
        shut = survey.locked.union(locked_paths(survey.reader, survey.unlisted))
        basis = survey.entries, set(survey.notes), shut
        if basis != self._basis:
            follower = LinkFollower(survey.reader, survey.entries, shut)
            mentions = (mention for note in survey.notes.values() for mention in note.mentions)
            self._links, self._basis = list(filter(None, map(follower.follow, mentions))), basis
        return self._links


def concerns(survey: Survey, linked: list[Link]) -> list[Concern]:
    accesses = lineage(survey)
    found = [concern for note in survey.notes.values() for concern in note.concerns]
    found += [Concern(Place(path), "unreadable", why) for path, why in survey.unreadable.items()]
    found += [
        Concern(a.place, "missing data", a.data) for a in accesses if a.data_state == "missing"
    ]
    found += [Concern(link.place, "dead link", link.written) for link in linked if not link.target]
    found += [Concern(stale.place, "stale result", str(stale)) for stale in stale_results(survey)]
    return [*found, *_orphans(survey, linked, accesses)]


def _orphans(survey: Survey, linked: list[Link], accesses: list[Access]) -> Iterator[Concern]:
    """The notes that neither a link nor shared data ties to another."""
    tied = {
        path
        for link in linked
        if link.target in survey.notes and link.target != link.place.path
        for path in (link.place.path, link.target)
    }
    users: dict[str, set[str]] = {}
    for access in accesses:
        users.setdefault(access.data, set()).add(access.place.path)
    tied.update(path for paths in users.values() if len(paths) > 1 for path in paths)
    for path, note in survey.notes.items():
        if path not in tied and note.facts.kind in ("note", "notebook"):
            yield Concern(Place(path), "orphan", note.facts.title)
