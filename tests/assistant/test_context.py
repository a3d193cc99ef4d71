import json

import pytest

from tests.support.files import code, markdown, notebook, sources, write
from tests.support.loopback import call

CANVAS = {
    "nodes": [
        {
            "id": "a",
            "type": "text",
            "text": "Plan the trip",
            "x": 0,
            "y": 0,
            "width": 9,
            "height": 9,
        },
        {
            "id": "b",
            "type": "file",
            "file": "trip/ferry.md",
            "x": 20,
            "y": 0,
            "width": 9,
            "height": 9,
        },
    ],
    "edges": [{"id": "e", "fromNode": "a", "toNode": "b"}],
}
FILES = {
    "trip/ferry.md": (
        "---\ntags: [travel]\ndate: 2026-05-04\npeople: [Ada]\n---\n"
        "The ferry leaves.\n\n- [ ] Book it due: 2026-05-01\n- [x] Look it up\n"
    ),
    "trip/bus.md": "The bus leaves too.\n\n```\n- [ ] not a task\n```\n",
    "costs.ipynb": notebook(
        markdown("- [ ] Add up\n- [ ] Add up"),
        code("fare = 'marzipan'", tags=["locked"]),
        code("total = 12"),
    ),
    "secret.md": "---\nlocked: true\n---\n- [ ] nougat\n",
    "plan.canvas": json.dumps(CANVAS),
    "people.vcf": "BEGIN:VCARD\nVERSION:3.0\nFN:Ada Byron\nEMAIL:ada@exa\n mple.org\nEND:VCARD\n",
}


@pytest.fixture(autouse=True)
def files(root):
    write(root, FILES)


def ask(vault, **question):
    *_, done = vault.request("ask", question={"text": "What leaves?", **question})
    assert done["type"] == "done", done


def test_this_note_starts_with_its_facts(vault, model):
    vault.search("starts the index")
    vault.ask("What is this?", scope="trip/ferry.md")
    for fact in (
        "Folder: trip",
        "Date: 2026-05-04",
        "Tags: travel",
        "People: ada",
        "Closest notes: ",
    ):
        assert fact in model.heard


def test_attachments_reach_the_model_but_not_through_a_lock(vault, model):
    attachments = [
        {"kind": "note", "path": "trip/bus.md"},
        {"kind": "folder", "path": "trip"},
        {"kind": "cell", "path": "costs.ipynb", "cell": 2},
        {"kind": "selection", "path": "costs.ipynb", "text": "total"},
        {"kind": "variable", "path": "costs.ipynb", "text": "frame: DataFrame (3, 2)"},
        {"kind": "cell", "path": "costs.ipynb", "cell": 1},
        {"kind": "selection", "path": "costs.ipynb", "text": "marzipan"},
        {"kind": "note", "path": "secret.md"},
    ]
    ask(vault, scope={"path": "trip/ferry.md"}, attachments=attachments)
    for text in (
        "The bus leaves",
        "Looked in the folder trip",
        "total = 12",
        "selected:\\ntotal",
        "DataFrame (3, 2)",
    ):
        assert text in model.heard
    assert "marzipan" not in model.heard
    assert "nougat" not in model.heard


@pytest.mark.parametrize(
    "scope", [{"path": "plan.canvas"}, {"kind": "list", "listed": ["trip/ferry.md"]}]
)
def test_a_canvas_or_a_list_limits_the_tools_to_its_files(vault, model, scope):
    model.will([call("read_note", path="trip/bus.md"), call("list_notes"), call("list_tasks")])
    ask(vault, scope=scope)
    refused, listing, tasks = model.tool_results
    assert "limited to" in refused
    assert "trip/ferry.md" in listing
    assert "Book it" in tasks
    assert "The ferry leaves" in model.heard
    assert "bus leaves" not in model.heard
    assert "costs.ipynb" not in model.heard


def test_tasks_are_listed_dated_and_ticked(vault, root):
    tasks = vault.call("tasks")
    assert [(task["text"], task["due"]) for task in tasks] == [
        ("Book it due: 2026-05-01", "2026-05-01"),
        ("Add up", None),
        ("Add up", None),
    ]
    assert [note["path"] for note in vault.call("dated_notes", month="2026-05")] == [
        "trip/ferry.md"
    ]

    for task in (tasks[0], tasks[2]):
        assert vault.call("tick", task=task)["outcome"] == "applied"
    assert (root / "trip/ferry.md").read_text() == FILES["trip/ferry.md"].replace("[ ]", "[x]")
    assert sources(root / "costs.ipynb")[0] == "- [ ] Add up\n- [x] Add up"
    assert vault.call("tick", task=tasks[1] | {"text": "Something else"})["outcome"] == "refused"


def test_contacts_are_off_and_tasks_on_until_switched(vault, model):
    def offered():
        return {tool["function"]["name"] for tool in model.prompts[-1]["tools"]} & {
            "find_contact",
            "list_tasks",
        }

    vault.ask("Who is Ada?")
    assert offered() == {"list_tasks"}
    assert "example.org" not in model.heard
    vault.call("configure", changes={"contacts": True, "share_tasks": False})
    model.will(call("find_contact", name="ada"))
    vault.ask("Who is Ada?")
    assert offered() == {"find_contact"}
    assert "Ada Byron; ada@example.org" in model.tool_results[0]


def test_a_preview_marks_the_cited_cell_and_hides_locked_ones(vault):
    blocks = vault.call("preview", path="costs.ipynb", cell=2)["blocks"]
    assert [(block["text"][:5], block["is_cited"]) for block in blocks] == [
        ("- [ ]", False),
        ("total", True),
    ]
    assert len(vault.call("preview", path="plan.canvas")["canvas"]["nodes"]) == 2
    assert vault.call("names", containing="SEC") == []
