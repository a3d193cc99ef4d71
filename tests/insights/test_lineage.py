import os
import time

import pytest

from tests.support.files import code, notebook, write

DAY = 86_400


def traced(root, vault, *cells):
    write(root, {"p/n.ipynb": notebook(*map(code, cells))})
    return [f"{access.verb} {access.data}" for access in vault.lineage()]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("pd.read_csv('../d/a.csv').to_parquet(path='b.pq')", ["reads d/a.csv", "writes p/b.pq"]),
        ("import polars as P\nP.scan_ipc('a').sink_csv('b')", ["reads p/a", "writes p/b"]),
        ("np.save('a', x); np.load('a.npy')", ["writes p/a.npy", "reads p/a.npy"]),
        ("from torch import save as keep\nkeep(net, 'm.pt')", ["writes p/m.pt"]),
        ("with open('a') as f, open('b', mode='ab') as g: pass", ["reads p/a", "writes p/b"]),
        ("D = Path('..') / 'd'\nn = 3\n(D / f'r{n}.txt').write_text(t)", ["writes d/r3.txt"]),
        ("pd.read_json(os.path.join('d', 'a' + '.json'))", ["reads p/d/a.json"]),
        (r"pd.read_excel('d\\a.xlsx')", ["reads p/d/a.xlsx"]),
        ("def load(n, d='x'):\n return pd.read_csv(f'{d}/{n}')\nload('a')", ["reads p/x/a"]),
        ("%%time\n!ls\nfiles = !ls\n%time df = pd.read_csv('a')\ndf?", ["reads p/a"]),
        ("pip install x\n!wget \\\n  y\ntype T = str\nopen('a')", ["reads p/a"]),
        ("for f in ['a', 'b']:\n p = f + '.csv'\n open(p)", ["reads p/a.csv", "reads p/b.csv"]),
        ("Y = (1, 2)\npd.concat(pd.read_csv(f'{y}') for y in Y)", ["reads p/1", "reads p/2"]),
        ("for d in ['x']:\n for f in ['a']:\n  open(f'{d}/{f}', 'w')", ["writes p/x/a"]),
        ("for f in ['a']:\n open(f)\n if old:\n  continue\n open(f, 'w')", ["reads p/a"]),
        ("v = 2\nopen('{}/a{}'.format(os.path.dirname(os.getcwd()), v))", ["reads a2"]),
        ("q = f\"SELECT * FROM a JOIN b_{n} WHERE d > '{day}' LIMIT {n}\"\nc.sql(q)", ["reads a"]),
        ("  df = pd.read_csv('a')\n  df.to_latex(buf='b')", ["reads p/a", "writes p/b"]),
        ("%cd ../q\nopen('a')", ["reads q/a"]),
        ("r = Path.cwd(); os.chdir('q'); open(r / 'a'); open('b')", ["reads p/a", "reads p/q/b"]),
        ("open(Path('x/y/z').parents[1] / 'a')", ["reads p/x/a"]),
        ("c.sql(\"FROM read_csv(['a.csv', 'b.csv'])\")", ["reads p/a.csv", "reads p/b.csv"]),
        ("%%writefile -a run.py\nopen('a')", ["writes p/run.py"]),
        ("pd.read_csv('https://me:hunter2@x.test/a.csv?key=k')", ["reads https://x.test/a.csv"]),
        ("df.to_sql('Sales', con); pd.read_sql_table('a', con)", ["writes sales", "reads a"]),
        (
            "pd.read_sql('WITH t AS (SELECT extract(year FROM d) FROM a) '\n"
            "  'SELECT * FROM t JOIN s.b ON x = %s -- FROM c', con)",
            ["reads s.b", "reads a"],
        ),
        ("d.to_sql('a', sqlalchemy.create_engine('mysql://me:hu#nter2@x.test/db'))", ["writes a"]),
        (
            "c = sqlite3.connect('../db').cursor()\nc.execute('INSERT INTO a SELECT * FROM b')",
            ["writes a (in db)", "reads b (in db)"],
        ),
        ("%%sql\nCREATE TABLE a AS SELECT * FROM b", ["writes a", "reads b"]),
        (
            "duckdb.sql(\"COPY (SELECT * FROM 'a.csv') TO 'b.parquet'\")",
            ["reads p/a.csv", "writes p/b.parquet"],
        ),
    ],
)
def test_code_is_traced(root, vault, source, expected):
    assert traced(root, vault, source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "# pd.read_csv('a')\nprint(\"open('a')\")",
        "p = 'a'\np = choose()\nopen(p)",
        "p = 'a'\nif x:\n p = 'b'\nopen(p)",
        "p = 'a'\nfor p in names:\n open(p)\nopen(p)",
        "p = 'a'\n[open(p) for p in names]",
        "for p in ['a', 'b']:\n if exists(p):\n  open(p)",
        "for p in ['a', 'b']:\n open(p)\n break",
        "[open(p) for p in ['a', 'b'] if exists(p)]",
        "P = ['a', 'b']\nif quick:\n P.pop()\nfor p in P:\n open(p)",
        f"P = {[*range(100)]}\n"
        + "".join(" " * n + f"for p{n} in P:\n" for n in range(9))
        + " " * 9
        + "open(x)",
        "p = 'a'\np += suffix\nopen(p)",
        "p = 'a'\ndef f(p):\n open(p)\nf(other)",
        "p = 'a'\ndef f():\n global p\n p = 'b'\nf()\nopen(p)",
        "def never_called():\n open('a')",
        "os.chdir(somewhere)\nopen('a')",
        "if on_colab:\n %cd /content\nopen('a')",
        "c.sql(f'SELECT * FROM {table}'); c.sql(f'SELECT * FROM {db}.a'); open(f'select {n}')",
        "open('{0}{}'.format('a')); open('{}'.format(n)); open('{}}'.format('a'))",
        "%cd -\nopen('a')",
        "pd.read_json('[1, 2]')",
        "open('a', mode)",
        "import webbrowser, json\nwebbrowser.open('a'); json.load('a'); user.save('draft')",
        "df.to_csv(); df.query('a > 1'); cur.execute('DROP TABLE a'); shell.execute('ls from x')",
        "def f():\n f(); f(); f()\nf(); open(" + "+".join(["x"] * 3000) + ")",
        "%%bash\nopen('a')",
    ],
)
def test_nothing_is_guessed(root, vault, source):
    assert traced(root, vault, source) == []


def test_variables_carry_over_cells_but_not_over_a_locked_one(root, vault):
    assert traced(root, vault, "p = 'a'", "open(p)") == ["reads p/a"]
    cells = code("p = 'a'"), code("p = 'b'", tags=["locked"]), code("open(p)")
    write(root, {"p/n.ipynb": notebook(*cells)})
    assert vault.lineage() == []


def test_a_path_from_the_file_of_a_script_ignores_the_working_directory(root, vault):
    write(root, {"p/s.py": "os.chdir(elsewhere)\nopen(Path(__file__).resolve().parent / 'a')"})
    assert [access.data for access in vault.lineage()] == ["p/a"]


def test_who_writes_and_who_reads(root, vault):
    memory = "db = sqlite3.connect(':memory:')\n"
    files = {
        "make.ipynb": notebook(code("1"), code(memory + "d.to_sql('t', db); d.to_csv('d/a.csv')")),
        "x/use.py": memory + "pd.read_csv('../d/a.csv'); pd.read_sql('SELECT 1 FROM t', db)",
        "other.ipynb": notebook(code("open('gone.txt'); open('here.txt'); open('/etc/x')")),
        "here.txt": "x",
    }
    write(root, files)
    uses = [(a.verb, str(a.place), a.data_state) for a in vault.lineage("a.csv")]
    assert uses == [
        ("writes", "make.ipynb, cell 1 (never ran)", "not written yet"),
        ("reads", "x/use.py, line 2", "not written yet"),
    ]
    assert vault.lineage(root / "d" / "a.csv") == vault.lineage("a.csv")
    assert len({access.data for access in vault.lineage("t")}) == 2
    assert [a.data_state for a in vault.lineage("other.ipynb")] == ["missing", "present", "unknown"]


@pytest.mark.parametrize(
    ("before", "state"),
    [
        ("!wget -q https://x.test/v1/a.csv?dl=1", "unknown"),
        ("![ -e a.csv ] || curl -o a.csv https://x.test/7", "unknown"),
        ("%%bash\nunzip all.zip", "unknown"),
        ("ZipFile('all.zip').extractall()", "unknown"),
        ("for name in names:\n urllib.request.urlretrieve(site + name, name)", "unknown"),
        ("download(site, to='a.csv')", "unknown"),
        ("!wget https://x.test/b.csv\n!head a.csv\n!pip install x", "missing"),
        ("sys.path.append('..'); print('a.csv', os.path.exists('a.csv'))", "missing"),
    ],
)
def test_a_file_that_other_code_may_make_is_not_called_missing(root, vault, before, state):
    write(root, {"p/q/n.ipynb": notebook(code(before), code("open('a.csv')"))})
    assert [access.data_state for access in vault.lineage("a.csv")] == [state]


def test_a_download_serves_the_notebooks_beside_it(root, vault):
    reading = notebook(code("open('a.csv')"))
    fetching = notebook(code("!wget https://x.test/a.csv"))
    write(root, {"p/get.ipynb": fetching, "p/n.ipynb": reading, "q/n.ipynb": reading})
    assert [each.detail for each in vault.health().where(problem="missing data")] == ["q/a.csv"]


def test_results_older_than_their_inputs(root, vault):
    step = "pd.read_csv('{}').to_csv('{}')".format
    files = {"raw": "", "clean": "", "final": "", "early": ""}
    files["1.ipynb"] = notebook(code("df.to_csv('early')"), code(step("raw", "clean"), "ok"))
    files["2.ipynb"] = notebook(code(step("clean", "final")))
    write(root, files)
    assert vault.stale() == []
    os.utime(root / "raw", (time.time() + DAY,) * 2)
    assert {str(each) for each in vault.stale()} == {
        "1.ipynb is older than raw",
        "clean is older than raw",
        "final rests on the stale clean",
    }
