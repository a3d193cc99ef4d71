import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jupyter_mindlake.core.errors import LockedNoteError, RequestError
from tests.search.probes import index_folder, paths
from tests.support.files import write

CHURN, MEETING = "ml/churn.ipynb", "notes/meeting.md"
DIARY, BUDGET = "notes/diary.md", "notes/budget.md"


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("what validation AUC did the churn model get?", CHURN),
        ("KeyError: 'tenure_months'", CHURN),
        ("0.9137", CHURN),
        ("0.91*", CHURN),
        ("train_frame", CHURN),
        ("gradient boosting", CHURN),
        ("gradientboosting", CHURN),
        ("valid*", CHURN),
        ("validati*", CHURN),
        ("DEC-0054", MEETING),
        ("budget customers", MEETING),
        ("café bob", DIARY),
        ("梯度下降", "cafe\u0301/zh.md"),
        ("機械学習", "cafe\u0301/ja.md"),
        ("데이터베이스", "cafe\u0301/ko.md"),
    ],
)
def test_query_forms(library, query, best):
    assert library.search(query)[0].path == best


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("budget", {MEETING, DIARY, BUDGET}),
        ('"budget review"', {MEETING}),
        ("“review the budget”", {DIARY}),
        ('"review budget"', set()),
        ('"梯度下降"', {"cafe\u0301/zh.md"}),
        ("zanzibar", set()),
        ("budget tag:WORK", {MEETING}),
        ("tag:project", {CHURN}),
        ('budget person:"ann lee"', {MEETING}),
        ("person:@bob", {DIARY}),
        ("customers folder:ml", {CHURN}),
        ("customers folder:/ml/", {CHURN}),
        ("customers folder:m", set()),
        ("梯度 folder:café", {"cafe\u0301/zh.md"}),
        ("budget after:2023 before:2024-02", {DIARY}),
        ("budget before:2023-01-10", {DIARY, BUDGET}),
        ("kind:error", {CHURN}),
        ("validation kind:code", set()),
    ],
)
def test_phrases_and_filters(library, query, expected):
    assert set(paths(library.search(query))) == expected


@pytest.mark.parametrize(
    "filters",
    [{"tag": "#work"}, {"person": "Ann"}, {"folder": "notes"}, {"before": "2024"}],
    ids=str,
)
def test_filters_as_arguments(library, filters):
    assert paths(library.search("customers", **filters)) == [MEETING]


@pytest.mark.parametrize("arguments", [{"after": "March"}, {"limit": 0}], ids=str)
def test_a_bad_argument_is_explained(library, arguments):
    with pytest.raises(RequestError):
        library.search("budget", **arguments)


PIECES = [
    *"\"'*%_\\()-: \0/梯é",
    "AND",
    "budget",
    "tag:",
    "folder:",
    "after:",
    "kind:",
    "kind:code ",
    "0.",
]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.booleans())
def test_no_input_is_a_syntax_error(library, query, unfinished):
    library.search("budget")
    (witness := index_folder(library) / "witness").touch()
    library.call("search", query=query, unfinished=unfinished)
    assert witness.exists(), "the failure was taken for damage, and the index rebuilt"


def test_an_unfinished_word_matches_while_typing(library):
    assert [hit["path"] for hit in library.call("search", query="valida", unfinished=True)] == [
        CHURN
    ]


@pytest.mark.parametrize(
    ("query", "cell", "state"),
    [("0.9137", 1, None), ("tenure_months", 2, "errored"), ("publish", 3, "never ran")],
)
def test_a_hit_opens_on_its_best_cell(library, query, cell, state):
    (hit,) = library.search(query)
    assert (hit.cell, hit.matches[0].place.state) == (cell, state)
    assert query in hit.matches[0].highlights


def test_a_hit_opens_on_its_line_or_page(library):
    (note,), (document,) = library.search("DEC-0054"), library.search("turbines")
    assert (note.cell, note.line) == (None, 12)
    assert document.matches[0].place.page == 2


@pytest.mark.parametrize("query", ["prepare features", "walrus"])
def test_near_copies_and_pairs_form_a_family(library, query):
    first, second = library.search(query)
    assert (first.copy_of, second.copy_of) == (None, first.path)


def test_related_notes_without_meaning(library):
    related = paths(library.related("ml/sales.ipynb"))
    assert related[0] == "ml/sales-Copy1.ipynb"
    assert "ml/sales.ipynb" not in related
    with pytest.raises(LockedNoteError):
        library.related("notes/secret.md")


def test_notes_are_not_related_by_the_keys_of_their_front_matter(root, vault):
    keys = "---\npeople: [ada]\nstatus: open\n---\n"
    write(root, {"a.md": f"{keys}Walrus tusks.", "b.md": f"{keys}Trams.", "c.md": "A walrus."})
    assert paths(vault.related("a.md")) == ["c.md"]


def test_the_command_line_prints_json(library):
    def run(*arguments):
        command = [Path(sys.executable).with_name("mindlake"), *arguments, "--json"]
        return json.loads(subprocess.check_output([*command, "--vault", library.root]))

    skipped = [{"path": "broken.ipynb", "reason": "the file is empty"}]
    assert run("index") == {"notes": 15, "understood": 0, "skipped": skipped}
    (hit,) = run("search", "AUC", "--kind", "output", "--folder", "ml")
    assert hit.pop("score") > 0
    assert hit == {"path": CHURN, "cell": 1, "line": None, "snippet": "validation AUC 0.9137"}
    (hit,) = run("related", "ml/sales.ipynb", "-n", "1")
    assert hit["path"] == "ml/sales-Copy1.ipynb"
