import re
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jupyter_mindlake import MindlakeError, Vault
from jupyter_mindlake.assistant.chat import Chat, Turn
from jupyter_mindlake.assistant.chat_format import read_whole, write_chat
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.core.events import Answer, DoneEvent, TextEvent
from jupyter_mindlake.notes.text import tidy
from tests.support.command import mindlake_json
from tests.support.files import write
from tests.support.jupyter import wait_until
from tests.support.loopback import call

AWKWARD = [
    "\n",
    "\r\n",
    "\n---\n",
    "```",
    "\n<!-- mindlake {} -->\n## You\n\n",
    "-->",
    "\0",
    " ",
    "![a](//x.test/a)",
    "<img src=//x.test>",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), min_size=1, max_size=6).map(
    "".join
)


@pytest.fixture(autouse=True)
def files(root):
    write(root, {"ferry.md": "# Ferry\n\nThe ferry leaves at nine.\n"})


@settings(derandomize=True, database=None, deadline=None)
@given(question=texts, answer=texts)
def test_any_text_survives_the_round_trip_and_fetches_nothing(question, answer):
    turn = Turn(question, [TextEvent(answer), DoneEvent(Answer(answer, [], {}, []))])
    file = write_chat(Chat("c", Scope(), [turn, turn]), 0)
    assert [(t.question, t.answer.text) for t in read_whole(tidy(file)).turns] == [
        (question, answer)
    ] * 2
    assert not re.search("<img", MarkdownIt().render(file))


def test_a_chat_is_saved_readably_and_carried_on_by_another_process(root, model):
    model.will("At nine [1].", "Every day.")
    mindlake_json(root, "ask", "When does the ferry leave?", "--scope", "ferry.md")
    mindlake_json(root, "ask", "Which days?", "--continue")
    mindlake_json(root, "ask", "Off the record", "--temporary", "--scope", "ferry.md")

    (file,) = (root / "Chats").glob("*.md")
    assert "## You\n\nWhich days?" in file.read_text()
    assert "At nine" in str(model.prompts[1])
    assert "*" in (root / "Chats" / ".gitignore").read_text().split()
    with Vault(root) as vault:
        (summary,) = vault.call("chats")
        assert (summary["title"], summary["reply"]) == ("When does the ferry leave?", "Every day.")
        assert (summary["kind"], summary["notes"], summary["questions"]) == (
            "note",
            ["ferry.md"],
            2,
        )
        first = vault.call("transcript", chat=summary["id"])["exchanges"][0]
        assert first["events"][-1]["answer"]["citations"]["1"]["path"] == "ferry.md"
        assert [
            len(vault.call("chats", containing=words)) for words in ("AT NINE", "citations")
        ] == [1, 0]


def test_a_chat_is_never_a_note_but_its_neighbours_are(vault, root, model):
    write(root, {"Chats/mine.md": "My own thoughts on the ferry."})
    vault.ask("What about the ferry?", chat="new")
    (file,) = set((root / "Chats").iterdir()) - {root / "Chats" / "mine.md"}
    assert {hit.path for hit in vault.search("ferry")} == {"ferry.md", "Chats/mine.md"}
    model.will([call("read_note", path=f"Chats/{file.name}"), call("list_notes", folder="Chats")])
    vault.ask("Look around")
    assert "What about" not in str(model.tool_results[1]) + model.tool_results[0].rpartition(":")[2]


def test_it_is_saved_as_it_goes(vault, root, model):
    gate = threading.Event()
    model.will(["So far", gate])
    vault.call(
        "send",
        question={
            "text": "Tell me",
            "chat": "c",
            "temporary": False,
            "scope": {"path": "ferry.md"},
        },
    )
    wait_until(lambda: any("So far" in file.read_text() for file in root.glob("Chats/*.md")))
    with Vault(root) as after_a_crash:
        (exchange,) = after_a_crash.call("transcript", chat="c")["exchanges"]
        assert [event.get("text") or event["message"] for event in exchange["events"][-2:]] == [
            "So far",
            "This answer was interrupted.",
        ]
        assert after_a_crash.call("chats")[0]["ended_without_reply"]
    gate.set()


def test_deleting_can_be_undone(vault, root, model):
    for question in ("one", "two"):
        vault.ask(question, scope="ferry.md", chat="new")
    before = vault.call("chats")
    batch = vault.call("delete_chats", ids=[summary["id"] for summary in before])
    assert vault.call("chats") == []
    vault.call("recover_chats", batch=batch)
    assert [summary["title"] for summary in vault.call("chats")] == ["two", "one"]


def test_a_chat_that_ran_here_goes_to_the_cloud_only_with_consent(vault, model):
    vault.ask("Private", scope="ferry.md", chat="new")
    vault.close()
    with pytest.raises(MindlakeError, match="ran on this computer"):
        vault.ask("More", chat="latest", model="groq:any")
    with pytest.raises(MindlakeError, match="no API key for Groq"):
        vault.ask("More", chat="latest", model="groq:any", may_leave=True)


def test_an_answer_still_comes_where_chats_cannot_be_saved(vault, root, model):
    write(root, {"Chats": "a file in the way"})
    assert vault.ask("When?", scope="ferry.md", chat="new").text == "Done."
    assert (root / "Chats").read_text() == "a file in the way"
