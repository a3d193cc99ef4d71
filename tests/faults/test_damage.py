import random
import shutil

import pytest

from jupyter_mindlake import MindlakeError, Vault
from tests.support.files import write
from tests.support.loopback import call

NOTE = "# Plan\n\nThe first version of a note with enough words to edit safely.\n"


def noise(data, rng):
    return rng.randbytes(len(data))


def emptied(data, rng):
    return b""


def cut_short(data, rng):
    return data[: len(data) // 2]


def bad_middle(data, rng):
    middle = len(data) // 8192 * 4096
    return data[:middle] + rng.randbytes(200) + data[middle + 200 :]


def stored_state(vault):
    return (
        [entry.summary for entry in vault.log()],
        vault.call("setup")["settings"],
        [(row["path"], row["summary"]) for row in vault.call("table")],
        [action["id"] for action in vault.call("actions")["actions"]],
        [chat["title"] for chat in vault.call("chats")],
        [hit.path for hit in vault.search("second")],
        vault.call("mcp_token"),
        vault.call("sent"),
        vault.call("jobs"),
    )


def use_everything(root, vault, model):
    write(root, {"a.md": NOTE})
    vault.call("configure", changes={"instructions": "Be brief.", "captures": True})
    model.will(
        call("edit_note", path="a.md", old_text="first", new_text="second"), "Done.", "A plan."
    )
    vault.ask("Edit it", autonomy="autonomous", chat="new")
    vault.run("summarize", "a.md")
    vault.call("save_macro", name="Second", entries=[vault.log()[0].id])


@pytest.mark.parametrize("damage", [noise, emptied, cut_short, bad_middle])
def test_damage_to_every_stored_file_is_repaired_and_loses_nothing(root, home, model, damage):
    with Vault(root) as vault:
        use_everything(root, vault, model)
        before = stored_state(vault)
    rng = random.Random(0)
    # What the user edits by hand is never replaced, and a lost version cannot be made up.
    spared = {"actions.toml", "history"}
    files = [f for f in sorted(home.rglob("*")) if f.is_file() and spared.isdisjoint(f.parts)]
    assert {"journal.sqlite", "settings.json", "facts.sqlite"} <= {file.name for file in files}
    for file in files:
        if file.suffix != ".spare":
            file.write_bytes(damage(file.read_bytes(), rng))
    with Vault(root) as vault:
        assert stored_state(vault) == before
        assert not vault.run("summarize", "a.md")[0].problem
        vault.undo()
    assert (root / "a.md").read_text() == NOTE


def test_damage_beyond_repair_is_named_and_harms_no_note(root, home, vault, model):
    use_everything(root, vault, model)
    vault.close()
    edited = (root / "a.md").read_text()
    for file in home.glob("data/vaults/*/history/*"):
        file.write_text("garbage")
    with pytest.raises(MindlakeError, match="missing or damaged"):
        vault.undo()
    assert (root / "a.md").read_text() == edited

    for file in home.glob("config/settings.json*"):
        file.write_text("{")
    with pytest.raises(MindlakeError, match=r"settings\.json is damaged\. Repair or delete it"):
        vault.search("plan")
    shutil.rmtree(home / "config")
    assert vault.search("plan")[0].path == "a.md"
