"""What the model can do, and what it is told, through `Vault` and the command line."""

import json
import subprocess
import sys

from tests.changes.bench import FILLER, apply_anyway, approve, decline, only
from tests.support.files import code, markdown, notebook, snapshot, sources, write
from tests.support.loopback import call

EDIT = call("edit_note", path="a.md", old_text="Monday", new_text="Friday")
NOTES = {"a.md": f"Monday\n{FILLER}", "b.md": "Beta\n"}


def tools_offered(model):
    return {tool["function"]["name"] for tool in model.prompts[-1]["tools"]}


def mindlake(root, *arguments):
    program = "from jupyter_mindlake.cli.main import main; main()"
    command = [sys.executable, "-c", program, *arguments, "--vault", str(root)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_model_learns_what_really_happened(vault, root, model):
    def told(action, **options):
        model.will(action)
        vault.ask("Do it", **options)
        return model.tool_results[-1]

    write(root, NOTES)
    original = snapshot(root)
    trash = call("arrange_files", action="trash", paths=["a.md", "b.md"])
    assert "no tool edit_note" in told(EDIT, autonomy="read-only")
    assert "nobody could be asked" in told(EDIT)
    assert "The user declined it" in told(EDIT, approve=decline)
    assert "The user cancelled it" in told(trash, approve=only())
    assert "limited to the note b.md" in told(EDIT, scope="b.md", autonomy="autonomous")
    assert "into that note with edit_note" in model.prompts[-1]["messages"][0]["content"]
    assert snapshot(root) == original
    assert told(EDIT, approve=approve) == "Done: Edit a.md."
    assert "done for b.md, but not for a.md" in told(trash, approve=only("b.md"))
    assert "chat: Edit a.md: applied" in told(call("list_changes"))
    assert told(call("undo_change"), approve=approve).startswith("Done: Undo “Trash b.md")
    assert told(call("undo_change"), autonomy="autonomous") == "Done: Undo “Edit a.md”."
    assert snapshot(root) == original


def test_every_tool_then_log_and_undo_on_the_command_line(vault, root, model):
    write(root, NOTES)
    original = snapshot(root)
    model.will(
        call("create_note", path="n.ipynb", text="# Title\n```python\nx = 1\n```"),
        call("change_cells", path="n.ipynb", action="insert_code", cell=2, text="y = 2"),
        call("change_cells", path="n.ipynb", action="move", cell=2, text="y", to=0),
        call("change_cells", path="n.ipynb", action="delete", cell=2, text="x"),
        call("arrange_files", action="make_folder", paths=["old"]),
        call("arrange_files", action="copy", paths=["a.md"], destination="old"),
        call("arrange_files", action="move", paths=["b.md"], destination="c.md"),
    )
    answer = vault.ask("Tidy up", approve=apply_anyway)
    assert [card.outcome for card in answer.changes] == ["applied"] * 7
    assert sources(root / "n.ipynb") == ["y = 2", "# Title"]
    vault.close()

    assert json.loads(mindlake(root, "log", "--json").stdout)[0]["summary"] == "Move b.md to c.md"
    write(root, {"b.md": "In the way"})
    refused = mindlake(root, "undo")
    assert refused.returncode != 0
    assert "b.md already exists" in refused.stderr
    (root / "b.md").unlink()
    assert mindlake(root, "undo", "--turn").returncode == 0
    assert snapshot(root) == original
    assert "chat: Create n.ipynb: undone" in mindlake(root, "log").stdout


def test_an_edited_cells_output_is_stale_until_it_runs(vault, root, model):
    def states():
        return [
            place.state for place in vault.ask("What is the zebra count?").sources if place.cell
        ]

    write(root, {"n.ipynb": notebook(markdown(FILLER), code("zebra(1)", "count 7"))})
    model.will(call("edit_note", path="n.ipynb", old_text="(1)", new_text="(2)"))
    vault.ask("Change it", autonomy="autonomous")
    assert states() == ["stale"]
    write(root, {"n.ipynb": notebook(markdown(FILLER), code("zebra(2)", "count 7", count=2))})
    assert states() == [None]


def test_a_command_needs_the_setting_and_approval_each_time(vault, root, model):
    def told(command, person):
        model.will(call("run_command", command=command))
        vault.ask("Run it", autonomy="autonomous", approve=person)
        return model.tool_results[-1]

    command = "echo made > made.txt && echo hello"
    assert "no tool run_command" in told(command, approve)
    assert "run_cell" not in tools_offered(model)
    vault.call("configure", changes={"allow_running": True})
    assert "nobody could be asked" in told(command, None)
    assert "declined" in told(command, decline)
    assert "invisible characters" in told(f"{command}\u202e", approve)
    assert snapshot(root) == {}
    shown = []
    result = told(command, lambda card: shown.append(card.lines[0].diff) or approve(card))
    assert shown == [command]
    assert result.split() == ["hello", "(exit", "status", "0)"]
    assert (root / "made.txt").exists()
    assert (vault.log()[0].summary, vault.log()[0].outcome) == (f"Run `{command}`", "applied")
