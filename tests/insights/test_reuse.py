import pytest

from jupyter_mindlake import MindlakeError
from tests.support.files import code, markdown, notebook, write


def reused(root, vault, *sources):
    write(root, {"n.ipynb": notebook(*map(code, sources))})
    return vault.reuse("n.ipynb", len(sources) - 1)


def test_a_cell_comes_with_what_it_needs_and_no_more(root, vault):
    recipe = reused(
        root,
        vault,
        "%matplotlib inline\nimport functools\nimport json\nimport math",
        "@functools.cache\ndef area(r):  # of a circle\n    return math.pi * r**2 * SCALE",
        "SCALE = 1\nsizes = [0]\nunused = 1 / 0",
        "SCALE = 2\nsizes = [1]\nsizes.append(2)\nsizes.count(1)\nprint(sizes)",
        "total = 0\nfor size in sizes:\n    total += area(size)",
        "result = round(total)",
    )
    assert recipe.source.startswith("# From n.ipynb, cell 5\nimport functools\nimport math\n@func")
    assert "# of a circle" in recipe.source
    assert not any(word in recipe.source for word in ("json", "unused", "[0]", "count", "print"))
    namespace = {}
    exec(recipe.source, namespace)
    assert (namespace["result"], recipe.undefined) == (31, [])


@pytest.mark.parametrize(
    ("cells", "needed", "undefined"),
    [
        (["df = load()", "df['a'] = 1", "df.to_csv('x')", "df = df.dropna()"], 2, ["load"]),
        (["df = load()", "del df['id']", "df.head()"], 2, ["load"]),
        (["m = 1", "m.fit(x)", "m.predict()"], 2, ["x"]),
        (["x = 1", "for x in y:\n    print(x)"], 0, ["y"]),
        (["from math import *", "a = 1", "sqrt(2)"], 1, []),
        (["n = 1", "%%time\nn + 1"], 1, []),
    ],
)
def test_what_counts_as_needed(root, vault, cells, needed, undefined):
    recipe = reused(root, vault, *cells)
    assert [cell for cell in cells[:-1] if cell in recipe.source] == cells[:needed]
    assert recipe.undefined == undefined


def test_only_a_code_cell_can_be_reused(root, vault):
    write(root, {"n.ipynb": notebook(markdown("Hello"))})
    for cell in (0, 1, -1):
        with pytest.raises(MindlakeError, match="no code cell"):
            vault.reuse("n.ipynb", cell)
