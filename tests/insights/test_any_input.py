"""One odd cell must not cost the whole vault its facts."""

import contextlib
import json
import math
import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from jupyter_mindlake import MindlakeError, Place, widgets
from jupyter_mindlake.client.table import Table
from jupyter_mindlake.display.markup import Links
from jupyter_mindlake.insights.accesses import trace_of
from jupyter_mindlake.insights.facts import Metric
from jupyter_mindlake.insights.metrics import metrics_of
from jupyter_mindlake.insights.reuse import recipe_for
from jupyter_mindlake.magics.syntax import COMMANDS, options_of, parse
from jupyter_mindlake.notes import formats
from jupyter_mindlake.notes.code.syntax import code_of
from tests.support.files import ROOT, code

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def joined(pieces, between=""):
    return st.lists(st.sampled_from(pieces), max_size=12).map(between.join)


def note_of(*cells):
    return formats.parse("p/n.ipynb", json.dumps({"cells": cells, "nbformat": 4}).encode())


def assert_is_traced(*sources):
    note = note_of(*map(code, sources))
    for access in trace_of(note, list(code_of(note)), "/vault/").accesses:
        assert access.data.isprintable()
        assert "hunter2" not in access.data
    return note


NAMES = ["a.csv", "", "..", "\0", "\ud800", "x://[", "db://me:hunter2#/@h/d", "select 1 from t"]
expressions = st.recursive(
    st.sampled_from([*map(ascii, NAMES), "p", "f", "3", "0x" + "f" * 4000, "Path.cwd()"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("({} / {})", "({} + {})", 'f"""{{{}}}"""', "Path({}).parent", "f({}, *{})"),
                *("open({}, {})", "pd.read_csv({})", "d.to_sql({}, create_engine({}))", "f({})"),
                *("np.save({})", "({}).open()", "os.chdir({})", "[{} for p in {}]", "(p := {})"),
                *("sqlite3.connect({}).execute({})", "m.save(path={})", "(lambda: {})"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=4,
)
statements = st.builds(
    str.format,
    st.sampled_from(
        [
            *("{}", "p = {}", "p += {}", "def f(p, /, *a, q={}):\n global f\n f(open(p))"),
            *("if {}:\n p = 1\nelse:\n del p", "try:\n {}\nexcept E as p:\n pass", "%cd {}"),
            *("with {} as (p, f):\n pass", "match {}:\n case [p]: pass", "!wget {}", "{}?"),
            *("from . import *", "%%writefile {}", "%%bash\n{}", "class p({}): pass"),
        ]
    ),
    expressions,
)


@quick
@given(st.lists(statements, min_size=1, max_size=6))
@example(["open(f'{0x" + "f" * 4000 + "}')"])
@example(["pd.read_csv('db://me:hunter2#/@h/d')"])
def test_any_code_is_traced_and_can_be_reused(sources):
    note = assert_is_traced(*sources)
    assert recipe_for(note, len(sources) - 1).place.cell == len(sources) - 1


SQL = [
    *("SELECT * FROM", "INSERT INTO", "CREATE TABLE", "CREATE VIEW", "UPDATE", "DELETE FROM"),
    *("MERGE INTO", "COPY", "WITH t AS", "(", ")", "(SELECT 1)", "AS", "TO", "FROM", "JOIN"),
    *("SET a = 1", "USING", "a", "a.b.c.d", "'a.csv'", '"\x1b"', '""', "read_csv()", "%s", ";"),
    *("@v", "`a-b.c`", "[a]", "{{ x }}", "'", "/*", "0x", "1e", "INTO", "PIVOT", "UNNEST(", ","),
]


@quick
@given(st.sampled_from(SQL[:9]), joined(SQL, " "))
@example("SELECT * FROM", '"\x1b"')
def test_any_query(start, rest):
    assert_is_traced(f"%%sql\n{start} {rest}")


PRINTED = [
    *("acc", "val_loss: ", "AUC = ", "r2 ", "İ", "mape ", "@5", "epoch 3 ", "0.5", "-.5", "91.5"),
    *("%", "1e-999", "9.9e999", "nan", "٣.٥", " ", "  ", "\n", "\n ", ", ", "(test)", "tensor("),
]


@quick
@given(joined(PRINTED), joined(PRINTED))
def test_any_output(source, output):
    for metric in metrics_of(note_of(code(source, output))):
        assert math.isfinite(metric.value)
        assert metric.name not in ("accuracy", "AUC") or 0 <= metric.value <= 1


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=3))
def test_any_values_are_charted(values):
    rows = [Metric(Place(f"{n}.ipynb"), "loss", "", v, "", "") for n, v in enumerate(values)]
    chart = widgets.MetricsChart(Table(rows, Metric, Links(ROOT, False)))
    across = [float(x) for x in re.findall(r'cx="([^"]*)"', chart.markup)]
    assert len(across) == len(values)
    assert all(0 <= x <= 960 for x in across)


FLAGS = sorted({flag for name in COMMANDS for flags, _ in options_of(name) for flag in flags})


@quick
@given(st.sampled_from(list(COMMANDS)), joined([*FLAGS, "--", "=", "'", '"', " ", " ", "3", "a"]))
@example("tasks", "--scope=--")
@example("search", "-n=-- a")
def test_any_line_of_the_magic(command, rest):
    with contextlib.suppress(MindlakeError):
        _, words, options = parse(f"{command} {rest}")
        assert all(word in rest for word in words)
        assert isinstance(options.get("scope", ""), str)
        assert isinstance(options.get("limit", 0), int)


def test_a_command_can_be_asked_for_help():
    assert parse("search --help")[:2] == ("help", ["search"])
