"""A move rewrites the paths in code, and warns of those that it cannot."""

import subprocess
import sys

import jupytext
import pytest

from jupyter_mindlake.changes import files
from tests.changes.bench import apply_anyway, warnings_of
from tests.changes.pair import make_pair
from tests.support.files import code, notebook, snapshot, sources, write

DATA = {"data/a.csv": "x\n1\n", "data/b.csv": "x\n2\n", "src/util.py": "X = 1\n", "local.py": ""}
DOWN = {"n.ipynb": "sub/n.ipynb"}
RENAME = {"data/a.csv": "data/c.csv"}
OUT = {"data/a.csv": "other/a.csv"}
DIRECTORY = {"data": "raw"}


def move_with(bench, root, source, moves):
    """The notebook's new source, and the card's warnings."""
    write(root, DATA | {"n.ipynb": notebook(code(source))})
    bench.new_turn(person=apply_anyway)
    card = bench.do(files.move, moves)
    assert (card.outcome, card.reason) == ("applied", "")
    return sources(root / moves.get("n.ipynb", "n.ipynb"))[0], warnings_of(card)


@pytest.mark.parametrize(
    ("moves", "source", "old", "new"),
    [
        (DOWN, "pd.read_csv('data/a.csv')  # data/a.csv", "'data", "'../data"),
        (DOWN, 'df.to_csv(r"./data/later.csv")', "./data", "../data"),
        (DOWN, "df.to_csv('new.csv')", "new", "../new"),
        (DOWN, "%sql sqlite:///data/shop.db", "data", "../data"),
        (DOWN, "%%sql sqlite:///data/shop.db\nselect * from orders", "data", "../data"),
        (DOWN, "%sql select * from 'data/a.csv'", "data", "../data"),
        (DOWN, "np.save('data/m', x)", "data", "../data"),
        (DOWN, "t = 'é笔🙂'; open(u'''data/a.csv''')", "data", "../data"),
        (DOWN, "x = 1\r\nopen('data/a.csv')\r\n", "data", "../data"),
        (DOWN, "!pip install x\n%time open('data/a.csv')", "data", "../data"),
        (DOWN, "  x = 1\n  open('data/a.csv')", "data", "../data"),
        (DOWN, r"open('data\\a.csv')", "data", r"..\\data"),
        (DOWN, r"open(r'data\a.csv')", "data", r"..\data"),
        (DOWN, "D = Path('data')\nopen(D / 'a.csv'); open(D / n); print(D)", "data", "../data"),
        (DOWN, "open(os.path.join(os.getcwd(), 'data', 'a.csv'))", "data", "../data"),
        (DOWN, "for n in 'a', 'b':\n if n:\n  open(f'data/{n}.csv')", "data", "../data"),
        (DOWN, "open('data/{}.csv'.format('a'))", "data", "../data"),
        (DOWN, "os.chdir('data')\nopen('a.csv')", "data", "../data"),
        (DOWN, "r = os.getcwd(); os.chdir('/tmp'); open(r + '/data/a.csv')", "/data", "/../data"),
        (DOWN, "%cd data\nopen('a.csv')", "data", "../data"),
        (DOWN, "%run -i src/util.py --fast", "src", "../src"),
        (DOWN, "os.chdir('src')\nimport util", "src", "../src"),
        (DOWN, "%run local", "local", "../local"),
        (DOWN, "%%writefile -a data/c.txt\ntext", "data", "../data"),
        (DOWN, "sys.path.append('src')\nimport util", "src", "../src"),
        (DOWN, "sys.path.insert(0, '.')\nimport local", "'.'", "'..'"),
        (DOWN, "def load(p='data/a.csv'):\n return open(p)", "data", "../data"),
        (DOWN, "class A:\n def load(self):\n  open('data/a.csv')", "data", "../data"),
        (DOWN, "def load(p):\n return open(p)\nload('data/a.csv')", "data", "../data"),
        (DOWN, "os.makedirs('out')\ndf.to_csv('out/a.csv')", "'out", "'../out"),
        (DOWN, "sqlalchemy.create_engine('sqlite:///data/x.db')", "data", "../data"),
        (DOWN, "p = 'data/a.csv'\nif not exists(p):\n fetch(u, p)\nopen(p)", "data", "../data"),
        (RENAME, "open('data/a.csv'); open('data/b.csv'); f('a')", "a.csv", "c.csv"),
        (RENAME, "D = 'data'\nopen(f'{D}/a.csv'); open(f'{D}/b.csv')", "a.csv", "c.csv"),
        (RENAME, "[open(f'data/{n}.csv') for n in ['a', 'b']]", "'a'", "'c'"),
        (
            RENAME,
            "duckdb.sql(f\"FROM 'data/a.csv' JOIN 'data/a.csv' USING (x)\")",
            "a.csv",
            "c.csv",
        ),
        (RENAME, "c.sql(f\"SELECT * FROM 'data/a.csv' LIMIT {n}\")", "a.csv", "c.csv"),
        (RENAME, "%%sql\nFROM read_csv(['data/b.csv', 'data/a.csv'])", "a.csv", "c.csv"),
        (OUT, "open(os.path.join('data', 'a.csv'))", "data", "other"),
        (OUT, "D = Path('data')\nopen(D / 'b.csv'); open(D / 'a.csv')", "a.csv", "../other/a.csv"),
        (OUT, "%cd data\nopen('a.csv')", "a.csv", "../other/a.csv"),
        (DIRECTORY, "os.listdir('./data/'); df['data']", "./data/", "./raw/"),
        (DIRECTORY, "df.to_csv('data/later.csv')", "data", "raw"),
        ({"data/a.csv": "x/y.csv"}, "open(Path('data', 'a.csv'))", "'data', 'a", "'x', 'y"),
        ({"data/a.csv": "it's.csv"}, "open('data/a.csv')", "data/a", r"it\'s"),
        ({"local.py": "my lib/m.py"}, "%run local.py", "local.py", '"my lib/m.py"'),
    ],
)
def test_a_literal_is_rewritten(bench, root, moves, source, old, new):
    assert move_with(bench, root, source, moves) == (source.replace(old, new), "")
    assert bench.undo().outcome == "applied"
    assert sources(root / "n.ipynb") == [source]


@pytest.mark.parametrize(
    ("moves", "source", "expected"),
    [
        (DOWN, "import local", "an import"),
        (DOWN, "from src import util", "an import"),
        ({"local.py": "lib/local.py"}, "def f():\n from local import x", "an import"),
        ({"src/util.py": "src/u.py"}, "sys.path.append('src')\nimport util", "an import"),
        (DOWN, "pd.read_csv(f'data/{name}.csv')", "a computed path"),
        (DOWN, "plt.savefig('data/%d.png' % n)", "a computed path"),
        (RENAME, "pd.read_csv('data/' + name)", "a computed path"),
        (RENAME, "pd.read_csv(os.path.join(find_root(), 'data', 'a.csv'))", "a computed path"),
        (DOWN, "if colab:\n os.chdir('/content')\nopen('data/a.csv')", "a computed path"),
        (OUT, "glob.glob('data/*.csv')", "a glob"),
        (OUT, "Path('.').rglob('data/*.csv'); Path('data').glob('*.csv')", "a glob"),
        (OUT, "os.listdir('data')", "a glob"),
        (OUT, "c.sql(\"FROM 'data/*.csv'\")", "a glob"),
        (OUT, "!head data/a.csv", "a shell command"),
        (OUT, "def f():\n !head data/a.csv\n open(p)\nf()", "a shell command"),
        (DIRECTORY, "%%bash\nls data", "a shell command"),
        (DOWN, "subprocess.run(['python', 'local.py'])", "a shell command"),
        (OUT, "config = {'input': 'data/a.csv'}", "a path"),
        (OUT, "p = 'data/a.csv' if small else other\nopen(p)", "a path"),
        (OUT, "if small:\n p = 'data/a.csv'\nelse:\n p = 'data/b.csv'\nopen(p)", "a path"),
        (OUT, "open('data/' 'a.csv')", "a path"),
        (OUT, "%%R\nd <- read.csv('data/a.csv')", "a path"),
        (DIRECTORY, "ImageFolder('data')", "a path"),
        (RENAME, "n = 'a'\nopen(f'data/{n}.csv'); df[n]", "a path"),
        (RENAME, "n = 'data/a.csv'\nurllib.request.urlretrieve(site + n, n)", "a path"),
        (RENAME, "n = 'a'\nopen(f'data/{n}.csv'); open(f'src/{n}.txt', 'w')", "a path"),
        ({"data/a.csv": "it's.csv"}, "c.sql(\"FROM 'data/a.csv'\")", "a path"),
        ({"data/a.csv": "{x}/a.csv"}, "n = 'a'\nopen(f'data/{n}.csv')", "a path"),
    ],
)
def test_what_is_not_rewritten_is_a_warning(bench, root, moves, source, expected):
    new_source, warnings = move_with(bench, root, source, moves)
    assert new_source == source
    assert warnings.startswith("n.ipynb, cell ")
    assert expected in warnings


@pytest.mark.parametrize(
    ("moves", "source"),
    [
        ({"n.ipynb": "m.ipynb"}, "import local\n!ls data\nopen(f'data/{n}'); open('data/a.csv')"),
        (DOWN | {"data": "sub/data"}, "open('data/a.csv'); glob.glob('data/*')\n!ls data"),
        (DOWN | {"local.py": "sub/local.py"}, "import local"),
        (DOWN, "import os, pandas, data\ndf['data']; s.split('/'); f('.'); open(path)"),
        (DOWN, "!pip install data\nprint('data/a.csv'); open('/etc/hosts'); f(f'{a}/{b}')"),
        (DOWN, "pd.read_csv('https://x.test/data/a.csv'); plt.savefig(f'{n}.png')"),
        (DOWN, "!wget https://x.test/new.csv\nopen('new.csv')"),
        (DOWN, "Path('made.py').write_text(text)\nimport made"),
        (DOWN, "!mkdir out\ndf.to_csv('out/a.csv')"),
        (DOWN, "os.mkdir('out')\nplt.savefig(f'out/{n}.png')"),
        (RENAME, "glob.glob('data/*.csv'); os.listdir('data'); open(f'data/{n}.json')"),
        (OUT, "open('data/b.csv'); open(f'src/{n}.csv'); df.to_csv(f'data/{n}.csv')\n!ls"),
    ],
)
def test_a_harmless_move_edits_nothing_and_does_not_warn(bench, root, moves, source):
    assert move_with(bench, root, source, moves) == (source, "")


def test_a_parent_directory_that_moves_along_is_not_rewritten(bench, root):
    source = "sys.path.append('..')\nimport src.util\nos.chdir('..')\nopen('data/a.csv')"
    write(root, DATA | {"nb/n.ipynb": notebook(code(source))})
    card = bench.do(files.move, {name: f"project/{name}" for name in ("nb", "src", "data")})
    assert card.outcome == "applied"
    assert sources(root / "project/nb/n.ipynb") == [source]


def test_a_move_that_mends_a_dead_path_does_not_rewrite_it(bench, root):
    source = "pd.read_csv('data/a.csv').to_csv('data/new.csv')"
    write(root, DATA | {"x/n.ipynb": notebook(code(source))})
    assert bench.move("x/n.ipynb", "n.ipynb").outcome == "applied"
    assert sources(root / "n.ipynb") == [source]


def test_a_script_keeps_every_other_byte(bench, root):
    text = "# coding: cp1252\r\nname = 'café'; open('{}')\nx = 1\r\n"
    write(root, DATA | {"s.py": text.format("data/a.csv").encode("cp1252")})
    write(root, {"q.sql": "-- 'a'\r\nSELECT * FROM 'data/a.csv';\r\n"})
    assert bench.do(files.move, OUT).outcome == "applied"
    assert snapshot(root)["s.py"] == text.format("other/a.csv").encode("cp1252")
    assert snapshot(root)["q.sql"] == b"-- 'a'\r\nSELECT * FROM 'other/a.csv';\r\n"


@pytest.mark.parametrize("text_format", ["py:percent", "md"])
@pytest.mark.parametrize("has_locked_cell", [False, True])
def test_both_halves_of_a_pair_are_rewritten(bench, root, text_format, has_locked_cell):
    locked = [code("secret = 1", tags=["locked"])] * has_locked_cell
    half = make_pair(root, text_format, code("open('data/a.csv')"), *locked)
    write(root, DATA)
    original = snapshot(root)
    assert bench.do(files.move, RENAME).outcome == "applied"
    for path in ("n.ipynb", half):
        assert snapshot(root)[path] == original[path].replace(b"a.csv", b"c.csv")


def test_a_moved_pair_is_rewritten_once(bench, root):
    make_pair(root, "py:percent", code("open('data/a.csv')"))
    write(root, DATA)
    assert bench.move("n.py", "sub/n.py").outcome == "applied"
    assert sources(root / "sub/n.ipynb")[-1] == "open('../data/a.csv')"
    assert jupytext.read(root / "sub/n.py").cells[-1].source == "open('../data/a.csv')"


def test_a_note_that_cannot_be_edited_is_a_warning(bench, root):
    write(root, DATA | {"s.py": "x = 1\nopen('data/a.csv')"})
    (root / "s.py").chmod(0o444)
    assert "s.py, line 2 has a path" in bench.do(files.move, OUT).reason


def test_a_script_that_runs_from_the_root_keeps_that_directory(bench, root):
    write(root, DATA | {"src/train.py": "open('data/a.csv')"})
    assert bench.move("src/train.py", "src/jobs/train.py").outcome == "applied"
    assert bench.text("src/jobs/train.py") == "open('data/a.csv')"
    assert bench.do(files.move, OUT).outcome == "applied"
    assert bench.text("src/jobs/train.py") == "open('other/a.csv')"


def test_a_script_that_a_notebook_runs_uses_the_directory_of_that_notebook(bench, root):
    write(root, DATA | {"load.py": "open('data/a.csv')", "n.ipynb": notebook(code("%run load.py"))})
    assert bench.move("load.py", "lib/load.py").outcome == "applied"
    assert bench.text("lib/load.py") == "open('data/a.csv')"
    assert "lib/load.py has a path" in bench.do(files.move, DOWN).reason


def test_a_package_that_moves_whole_breaks_only_the_imports_from_outside(bench, root):
    package = {"pkg/__init__.py": "", "pkg/a.py": "from . import b\nimport pkg.b", "pkg/b.py": ""}
    write(root, package | {"nb/n.ipynb": notebook(code("from pkg.a import x"))})
    warnings = warnings_of(bench.move("pkg", "lib/pkg"))
    assert warnings == "nb/n.ipynb, cell 0 has an import that moving pkg may break."
    assert "pkg/a.py has an import" in warnings_of(bench.move("pkg/b.py", "pkg/c.py"))


SCRIPT = """\
import os, sqlite3, sys
from pathlib import Path
HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE / "src"))
import util
DATA = "data"
def read(name):
    return open(os.path.join(DATA, name)).read()
print(util.X, read("a.csv"), read("b.csv"), (HERE / "data" / "b.csv").read_text())
print(sqlite3.connect("data/x.db").execute("pragma user_version").fetchall())
os.chdir("data")
print(open("a.csv").read())
"""


@pytest.mark.parametrize(
    "moves",
    [
        {"s.py": "x/y/s.py"},
        {"data": "x/raw", "src": "lib"},
        {"data/a.csv": "other/c.csv"},
        {"s.py": "x/s.py", "data/a.csv": "data/c.csv"},
    ],
)
def test_a_script_prints_the_same_after_a_move(bench, root, moves):
    def run_script(path):
        file = root / path
        return subprocess.check_output([sys.executable, "-B", file.name], cwd=file.parent)

    write(root, DATA | {"s.py": SCRIPT})
    expected = run_script("s.py")
    assert bench.do(files.move, moves).outcome == "applied"
    assert run_script(moves.get("s.py", "s.py")) == expected


def test_a_notebook_prints_the_same_after_a_move(bench, root):
    def run_notebook(path):
        file = root / path
        command = [sys.executable, "-B", "-m", "IPython", "--HistoryManager.enabled=False"]
        return subprocess.check_output([*command, file.name], cwd=file.parent)

    cells = "%run src/util.py\nprint(X)", "%cd -q data", "print(open('a.csv').read())"
    write(root, DATA | {"n.ipynb": notebook(*map(code, cells))})
    assert run_notebook("n.ipynb").split() == [b"1", b"x", b"1"]
    moves = DOWN | {"src/util.py": "my lib/util.py", "data/a.csv": "other/a.csv"}
    assert bench.do(files.move, moves).outcome == "applied"
    assert run_notebook("sub/n.ipynb").split() == [b"1", b"x", b"1"]
