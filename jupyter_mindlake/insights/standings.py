"""Ranking notebooks by a metric."""

import re
from collections.abc import Iterable

from jupyter_mindlake.insights.facts import Metric
from jupyter_mindlake.insights.metric_names import lower_is_better

_TRUST = {"test": 0, "validation": 1, "": 2, "train": 3}
_ONE_FOLD = re.compile(r"\bfold\W*\d", re.IGNORECASE)


def standings(metrics: Iterable[Metric]) -> dict[str, list[Metric]]:
    """For each metric, the commonest first, one reading from each notebook, the best first.

    A notebook is judged on the data furthest from its training: test, or else validation. Those
    that do not say, and those with only a training figure, come after all that do.
    """
    leaders: dict[str, dict[str, Metric]] = {}
    for metric in sorted(metrics, key=_preference):
        leaders.setdefault(metric.name, {}).setdefault(metric.place.path, metric)
    # A loss says little about which notebook did better, and a lone reading nothing.
    sizes = {name: len(found) for name, found in leaders.items()}
    commonest = sorted(
        sizes, key=lambda name: (sizes[name] == 1, name == "loss", -sizes[name], name)
    )
    return {name: sorted(leaders[name].values(), key=_rank) for name in commonest}


def _preference(metric: Metric) -> tuple[bool, int, float]:
    """Among one notebook's readings. Its luckiest fold must not stand for it."""
    return bool(_ONE_FOLD.search(metric.printed)), _TRUST[metric.split], _cost(metric)


def _rank(metric: Metric) -> tuple[int, float]:
    """Among notebooks, where test and validation data count the same."""
    return max(_TRUST[metric.split], _TRUST["validation"]), _cost(metric)


def _cost(metric: Metric) -> float:
    return metric.value if lower_is_better(metric.name) else -metric.value
