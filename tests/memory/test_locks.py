"""Whatever is locked later must not come back through captures, pages, the index or the log."""

import itertools
import json
import random
import re

import pytest

from tests.support.files import code, markdown, notebook, write
from tests.support.loopback import call

SECRET = "The bonus pool is marzipan."
LOCKED = f"---\nlocked: true\n---\n{SECRET}\n"


def cells(*sources, locked=(), minor=5):
    return notebook(
        *(
            code(source, f"{source} ran", tags=["locked"] * (source in locked))
            | ({"id": source[:3]} if minor == 5 else {})
            for source in sources
        ),
        minor=minor,
    )


def everything_told(work, snapshots=()):
    asked = [
        ("search_memory", {"query": "bonus pool"}),
        ("search_memory", {"query": "today"}),
        ("search_memory", {}),
        ("search_notes", {"query": "bonus pool"}),
        ("list_notes", {"folder": "wiki"}),
        ("list_changes", {}),
        *(("read_memory", {"name": str(name)}) for name in ("index", "log", "Bonus", *snapshots)),
        *(("read_note", {"path": f"wiki/{name}.md"}) for name in ("index", "log", "Bonus")),
    ]
    return json.dumps([work.captures(), [work.tool(name, **values) for name, values in asked]])


def in_front_matter(root):
    write(root, {"pay.md": LOCKED})


def by_pattern(root):
    write(root, {".mindlakeignore": "PAY.*"})


def by_moving_it(root):
    write(root, {".mindlakeignore": "private/", "private/keep": ""})
    (root / "pay.md").rename(root / "private/pay.md")


def by_its_pair(root):
    pairing = {"mindlake": {"locked": True}, "jupytext": {"formats": "ipynb,md"}}
    write(root, {"pay.ipynb": notebook(metadata=pairing)})


def test_a_lock_of_any_kind_hides_captures_and_withholds_pages(work, model):
    work.save("pay.md", SECRET)
    work.save("tram.md", "The tram leaves at nine.")
    model.will(f"topic | Bonus | {SECRET}", "topic | Tram | The tram leaves at nine.")
    work.sync()
    work.tool("append_log", text="Checked the marzipan figure in [pay](pay.md).")
    snapshots = [capture["place"]["capture"] for capture in work.captures()]

    for lock in (in_front_matter, by_pattern, by_its_pair, by_moving_it):
        assert "marzipan" in work.tool("read_memory", name="Bonus")
        assert "marzipan" in work.tool("read_memory", name=str(min(snapshots)))
        lock(work.root)
        told = everything_told(work, snapshots)
        assert "marzipan" not in told
        assert "Bonus.md)" not in told
        assert "tram leaves" in told
        for name in (".mindlakeignore", "pay.ipynb"):
            (work.root / name).unlink(missing_ok=True)
        work.save("pay.md", SECRET)


def test_a_page_comes_back_as_the_user_has_reviewed_it(work, model):
    work.save("pay.md", SECRET)
    model.will(f"topic | Bonus | {SECRET}")
    work.sync()
    work.save("pay.md", LOCKED)
    work.save("hr.md", "The bonus is paid in May.")
    model.will("topic | Bonus | The bonus is paid in May.")
    assert "awaits the user's review" in work.sync()["problems"][0]
    assert "Existing pages" not in str(model.prompts[-1])
    assert "awaits" in work.tool("write_page", title="Bonus", text="Replaced.")
    withheld = work.vault.call("memory_status")["withheld"]
    assert withheld == [{"path": "wiki/Bonus.md", "sources": ["pay.md"]}]

    work.save("wiki/Bonus.md", work.text("wiki/Bonus.md").replace("marzipan", "private"))
    work.vault.call("release_page", page="Bonus")
    assert work.sync()["entries"] == 1
    told = everything_told(work)
    assert "marzipan" not in told
    assert "pool is private" in told


@pytest.mark.parametrize("minor", [4, 5], ids=["without ids", "with ids"])
def test_locking_a_cell_hides_its_past_and_no_other(work, home, minor):
    def save(*sources, **more):
        work.save("a.ipynb", cells(*sources, **more, minor=minor))
        return json.dumps(work.captures())

    save("fit()", "pay = 'marzipan'")
    save("fit()", "pay = 'nougat'")
    work.configure(captures=False)  # a lock holds all the same
    told = save("fit()", "pay = 'nougat'", locked=["pay = 'nougat'"])
    assert "fit()" in told
    assert "marzipan" not in told
    assert "nougat" not in told
    assert "marzipan" in save("fit()", "pay = 'nougat'")

    work.configure(captures=True)
    save("fit()", "pay = 'toffee'", locked=["pay = 'toffee'"])
    assert "marzipan" not in save("fit()")
    assert b"toffee" not in b"".join(f.read_bytes() for f in home.rglob("captures.sqlite*"))


def test_a_line_that_is_split_off_into_a_locked_cell_is_hidden(work):
    work.save("a.ipynb", cells("fit()\npay = 'marzipan'"))
    work.save("a.ipynb", cells("fit()", "pay = 'marzipan'", locked=["pay = 'marzipan'"]))
    assert [capture["source"] for capture in work.captures()] == ["fit()"]
    assert "marzipan" not in json.dumps(work.captures())


def test_a_cell_without_an_id_is_not_mistaken_for_the_one_that_took_its_place(work):
    work.save("a.ipynb", cells("pay = 'marzipan'", minor=4))
    work.save("a.ipynb", cells("fit()", "pay = 2", minor=4))
    work.save("a.ipynb", cells("fit()", "pay = 2", locked=["pay = 2"], minor=4))
    assert "marzipan" not in json.dumps(work.captures())


def test_a_locked_heading_and_a_file_outside_the_vault_are_not_given_away(work, tmp_path):
    write(tmp_path, {"outside.md": SECRET})
    (work.root / "link.md").symlink_to(tmp_path / "outside.md")
    heading = markdown("# Project marzipan")
    work.save("a.ipynb", notebook(heading, code("fit()", "0.7")))
    work.save(
        "a.ipynb", notebook(heading | {"metadata": {"tags": ["locked"]}}, code("fit()", "0.8"))
    )
    assert [capture["output"] for capture in work.captures()] == ["0.8"]
    assert "marzipan" not in json.dumps(work.captures())
    assert work.vault.call("memory_status")["holdings"]["count"] == 3


def test_a_note_that_replaces_a_locked_one_does_not_reveal_its_past(work):
    for text in (SECRET, LOCKED, "Something else"):
        work.save("pay.md", text)
    assert [capture["source"] for capture in work.captures()] == ["Something else"]


@pytest.mark.parametrize("captures", [True, False])
def test_a_name_that_is_reused_before_anyone_looks_gives_nothing_away(idle, captures):
    idle.configure(captures=captures)
    idle.save("pay.md", SECRET)
    idle.tool("write_page", title="Bonus", text=f"{SECRET} See [pay](pay.md).")
    by_moving_it(idle.root)
    idle.save("pay.md", "The bonus pool is nougat.")
    assert "marzipan" not in everything_told(idle)
    idle.vault.call("release_page", page="Bonus")
    assert "marzipan" in idle.tool("read_memory", name="Bonus")


def save_by_replacing(work, path, text):
    write(work.root, {"saved.tmp": text})
    (work.root / "saved.tmp").replace(work.root / path)
    work.vault.call("capture_now")


@pytest.mark.parametrize("captures", [True, False])
def test_a_source_that_is_edited_or_saved_by_replacing_it_withholds_nothing(idle, captures):
    idle.configure(captures=captures)
    idle.save("pay.md", SECRET)
    idle.tool("write_page", title="Bonus", text=f"{SECRET} See [pay](pay.md).")
    idle.save("pay.md", "Something else")
    assert "marzipan" in idle.tool("read_memory", name="Bonus")
    save_by_replacing(idle, "pay.md", "As it is on another branch")
    save_by_replacing(idle, "pay.md", f"Decided today. {SECRET}")
    assert "marzipan" in idle.tool("read_memory", name="Bonus")


def test_an_edit_through_mindlake_withholds_nothing(work):
    work.save("pay.md", f"{SECRET} It is shared out among all of us, as soon as the year is over.")
    work.tool("write_page", title="Bonus", text=f"{SECRET} See [pay](pay.md).")
    assert "Done" in work.tool("edit_note", path="pay.md", old_text="marzipan", new_text="nougat")
    work.vault.call("capture_now")
    assert "marzipan" in work.tool("read_memory", name="Bonus")


def test_a_page_that_is_written_afresh_is_not_withheld_for_the_one_deleted(work):
    work.save("pay.md", SECRET)
    work.tool("write_page", title="Bonus", text=f"{SECRET} See [pay](pay.md).")
    for text in (LOCKED, "The bonus is paid in May."):
        work.save("pay.md", text)
    assert "awaits" in work.tool("read_memory", name="Bonus")
    (work.root / "wiki/Bonus.md").unlink()
    work.tool("write_page", title="Bonus", text="It is paid in May. See [pay](pay.md).")
    assert "paid in May" in work.tool("read_memory", name="Bonus")


def test_a_page_stays_tied_to_a_source_that_is_renamed(work, model):
    work.save("Untitled.md", SECRET)
    model.will(f"topic | Bonus | {SECRET}")
    work.sync()
    for old, new in (("Untitled.md", "draft.md"), ("draft.md", "pay.md")):
        (work.root / old).rename(work.root / new)
        work.save("Untitled.md", "Something else")
    assert "marzipan" in work.tool("read_memory", name="Bonus")
    by_pattern(work.root)
    assert "marzipan" not in everything_told(work)


@pytest.mark.parametrize("minor", [4, 5], ids=["without ids", "with ids"])
def test_no_version_of_a_locked_cell_shows_whatever_was_done_before(work, minor):
    rng, numbers = random.Random(minor), itertools.count()
    present, locked, shown = [], set(), set()

    def do_something():
        action = rng.choice(["add", "add", "edit", "edit", "run", "run", "move", "lock", "delete"])
        cell = rng.choice(present) if present else None
        if action == "add" or not cell:
            new = {"name": next(numbers), "edit": 0, "run": 0, "lock": False}
            present.insert(rng.randint(0, len(present)), new)
        elif action == "move":
            rng.shuffle(present)
        elif action == "delete" or len(present) > 6:
            present.remove(cell)
        else:
            cell[action] = not cell["lock"] if action == "lock" else next(numbers)

    def as_cell(name, edit, run, lock):
        cell = code(f"<{name}> = {edit}", run and f"<{name}> {run}", tags=["locked"] * lock)
        return cell | ({"id": str(name)} if minor == 5 else {})

    for _ in range(100):
        for _ in range(rng.randint(1, 4)):
            do_something()
        work.save("a.ipynb", notebook(*(as_cell(**cell) for cell in present), minor=minor))
        locked -= {cell["name"] for cell in present}  # one deleted while locked stays so
        locked |= {cell["name"] for cell in present if cell["lock"]}
        told = set(map(int, re.findall(r"<(\d+)>", json.dumps(work.captures(limit=1000)))))
        assert not told & locked
        shown |= told
    assert len(shown) > 10


def test_only_a_cell_locked_after_a_page_was_drawn_withholds_it(work, model):
    sources = ("key = 1", "the bonus pool is marzipan")
    work.save("a.ipynb", cells(*sources, locked=sources[:1]))
    model.will(f"topic | Bonus | {SECRET}")
    work.sync()
    assert "key = 1" not in model.heard
    assert "marzipan" in work.tool("read_memory", name="Bonus")
    work.save("a.ipynb", cells(*sources, locked=sources[1:]))  # as many locks as before
    assert "marzipan" not in everything_told(work)


def test_the_sync_sends_and_writes_nothing_that_is_locked_meanwhile(work, model):
    work.save("pay.md", SECRET)
    work.save("tax.md", "The tax is nougat.")

    def lock_both(_prompt):
        write(work.root, {".mindlakeignore": "pay.md\ntax.md"})
        return f"topic | Bonus | {SECRET}"

    model.will(lock_both)
    work.sync()
    assert "nougat" not in model.heard
    assert not (work.root / "wiki").exists()


def test_a_page_lists_the_notes_that_it_drew_on_without_saying_so(idle, model):
    write(idle.root, {"pay.md": SECRET, "pool.md": "The swimming pool opens in June."})
    model.will("It is marzipan.")
    idle.vault.ask("What is the bonus pool?", chat="new")
    model.will(call("write_page", title="Bonus", text="It is marzipan."))
    idle.vault.ask("Put that on a page called Bonus, please, for later", chat="latest")
    model.will(
        call("read_memory", name="Bonus"), call("write_page", title="Sweet", text="Marzipan")
    )
    idle.vault.ask("Copy that page", chat="latest")
    assert 'sources:\n  - "[pay](../pay.md)"\nmind' in idle.text("wiki/Bonus.md")

    in_front_matter(idle.root)
    model.will(call("read_memory", name="Sweet"))
    idle.vault.ask("What does that page say?", chat="latest")
    assert "marzipan" not in str(model.prompts[-1]).lower()


@pytest.mark.parametrize("destination", ["pay.md", "private/pay.md"])
def test_a_new_note_with_the_name_of_a_locked_one_gives_nothing_away(work, model, destination):
    write(work.root, {".mindlakeignore": "private/", "private/keep": ""})
    work.save("Untitled.md", SECRET)
    model.will(f"topic | Bonus | {SECRET}")
    work.sync()
    (work.root / "Untitled.md").rename(work.root / destination)
    work.vault.call("capture_now")
    work.save(destination, LOCKED)
    work.save("Untitled.md", "The tram leaves at nine.")
    model.will("topic | Tram | The tram leaves at nine.")
    assert work.sync()["pages"] == ["wiki/Tram.md"]

    assert "marzipan" not in str(model.prompts[-1]) + everything_told(work)
    assert "leaves at nine" in work.tool("read_memory", name="Tram")
    work.vault.call("release_page", page="Bonus")
    assert "marzipan" in work.tool("read_memory", name="Bonus")
