import datetime
import os

import pytest

from jupyter_mindlake import MindlakeError
from tests.support.command import mindlake_json
from tests.support.files import code, notebook, snapshot, write

STEPS = [f"feature_{number} = load_column({number})" for number in range(20)]


def test_duplicates_are_found_with_ai_off_and_say_how_they_differ(root):
    source = "\n".join(STEPS)
    files = {
        "fit.ipynb": notebook(code(source, "0.91")),
        "fit-Copy1.ipynb": notebook(code(source, "0.91")),
        "old/first-attempt.ipynb": notebook(code(f"{source}\ndrop_the_outliers()", "0.85")),
        "fit-locked.ipynb": notebook(code(source, "0.91"), metadata={"mindlake": {"locked": True}}),
        "other.ipynb": notebook(
            code("\n".join(STEPS[:3]) + "\nsomething_quite_else()\nand_one_more_thing()")
        ),
        "a.csv": "1,2",
        "bb.csv": "1,2",
        "c.csv": "1,3",
        "empty.md": "",
        "void.md": "",
    }
    write(root, files)
    (result,) = mindlake_json(root, "run", "find-duplicates", ".")
    found = {
        g["original"]: {c["path"]: c["difference"] for c in g["copies"]}
        for g in result["duplicates"]
    }
    assert found == {
        "fit.ipynb": {
            "fit-Copy1.ipynb": "An exact copy.",
            "old/first-attempt.ipynb": "Adds 1 line, “drop_the_outliers()”. Its outputs differ.",
        },
        "a.csv": {"bb.csv": "An exact copy."},
    }
    assert mindlake_json(root, "run", "find-duplicates", "old")[0]["duplicates"] == []


def test_finding_keeps_to_its_folder(root, vault):
    write(root, {"in/a.md": "Churn model.", "out/b.md": "Churn model too."})
    (result,) = vault.run("find-by-meaning", "in", argument="churn")
    assert [hit.path for hit in result.hits] == ["in/a.md"]
    with pytest.raises(MindlakeError, match="--query"):
        vault.run("find-by-meaning", "in")


def test_organize_moves_loose_notes_and_is_one_undo(root, vault, model):
    files = {
        f"box/{name}.md": f"About {name}."
        for name in ("apples", "beans", "comets", "dates", "README")
    }
    write(
        root, files | {"box/Space/mars.md": "Mars.", "box/x.md": "---\nlocked: true\n---\nSecret"}
    )
    before = snapshot(root)
    model.will("1. Food\n2. Misc: the rest", "1: Food\n2: food\n3: Space\n4: Misc")
    (result,) = vault.run("organize", "box")
    assert snapshot(root) == before
    vault.apply(result.proposals)
    assert sorted(set(snapshot(root)) - set(before)) == [
        "box/Food",
        "box/Food/apples.md",
        "box/Food/beans.md",
        "box/Space/comets.md",
    ]
    assert "x.md" not in model.heard
    vault.undo()
    assert snapshot(root) == before


def test_a_bulk_rename_previews_collisions_and_missing_fields(root, vault, model):
    days = {"a": "2026-03-14", "b": "2026-03-20", "c": "2026-04-01", "d": "2026-05-01"}
    write(root, {f"{name}.md": f"---\ndate: {day}\n---\n{name}" for name, day in days.items()})
    write(root, {"e.md": "Some time in 2024.", "f.md": "Unclassified.", "A B-2026-05.MD": "Taken."})
    model.will(*["Kind: Note\nTopic: a/b\nDate: 2024-07-19"] * 5)
    paths = [f"{name}.md" for name in "abcdef"]
    vault.run("classify", *paths[:5])
    results = vault.call("renames", paths=paths, pattern="{topic}-{date:%Y-%m}{ext}")
    assert [r["problem"] or r["proposals"][0]["label"] for r in results] == [
        *["2 files would be called a b-2026-03.md."] * 2,
        "a b-2026-04.md",
        "a b-2026-05.md already exists.",
        "Its date is only 2024.",
        "It has no topic.",
    ]
    vault.call("apply_proposals", proposals=results[2]["proposals"])
    assert (root / "a b-2026-04.md").read_text().endswith("c")


def test_a_rename_names_a_file_that_has_gone_and_one_that_is_in_a_folders_way(root, vault):
    write(root, {"a.md": "Text.", "old": "A file."})
    results = vault.call("renames", paths=["a.md", "gone.md"], pattern="old/{name}{ext}")
    assert [each["problem"] for each in results] == [
        "old is a file, not a folder.",
        "It is no longer in the vault table.",
    ]


def test_a_rename_can_use_the_time_of_day(root, vault):
    write(root, {"a.md": "Text."})
    noon = datetime.datetime(2026, 3, 14, 12, 30).timestamp()
    os.utime(root / "a.md", (noon, noon))
    (result,) = vault.call("renames", paths=["a.md"], pattern="{modified} {modified:%H%M}{ext}")
    assert result["proposals"][0]["label"] == "2026-03-14 1230.md"


@pytest.mark.parametrize("pattern", ["{name.__class__}{ext}", "{name", "{name:>999999999}", "{}"])
def test_a_wrong_pattern_is_named(root, vault, pattern):
    with pytest.raises(MindlakeError, match=r"no token|cannot be read|takes a format"):
        vault.call("renames", paths=[], pattern=pattern)
