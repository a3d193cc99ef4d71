import pytest

from jupyter_mindlake.assistant.sources import Sources
from jupyter_mindlake.core.place import Place


@pytest.mark.parametrize(
    ("answer", "unfounded"),
    [
        ("It got 0.9137 on 1,400 rows [1].", []),
        ("1. About 0.91, or 91.4%, in 2026.", []),
        ("It got 0.92 on 1400 rows.", ["0.92"]),
    ],
)
def test_a_figure_must_come_from_a_passage_or_the_question(answer, unfounded):
    sources = Sources()
    sources.add(Place("a.md"), "AUC 0.9137, n = 1400")
    assert sources.unfounded_figures(answer, "What did it get in 2026?") == unfounded
