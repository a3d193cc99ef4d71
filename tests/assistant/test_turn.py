import threading

import pytest

from jupyter_mindlake import MindlakeError
from tests.support.files import code, markdown, notebook, write
from tests.support.loopback import call

FILES = {
    "churn/model.ipynb": notebook(
        markdown("# Churn model"),
        code("import sklearn"),
        code("report(auc)", "Validation AUC: 0.9137"),
    ),
    "garden/basil.md": "# Basil\n\nRepot the basil in May.\n",
    "churn/secret.md": "---\nlocked: true\n---\nThe churn budget is marzipan.\n",
    ".env": "PASSWORD=nougat\n",
}


@pytest.fixture(autouse=True)
def files(root):
    write(root, FILES)


def ask_in(vault, chat, text, **more):
    return list(vault.request("ask", question={"text": text, "chat": chat, **more}))


def test_it_searches_first_streams_and_cites_only_what_it_retrieved(vault, model):
    model.will(["It got ", "0.9137 [1], ", "see also [7] and `x[2]`."])
    events = []
    answer = vault.ask("What validation AUC did churn get?", on_event=events.append)

    assert [e.type for e in events] == ["step", "step", "text", "text", "text", "citation", "done"]
    assert [e.label.split()[0] for e in events[:2]] == ["Searching", "Searched"]
    assert "[1] churn/model.ipynb, cell 2" in model.prompts[0]["messages"][-1]["content"]
    assert answer.text == "It got 0.9137 [1], see also [7] and `x[2]`."
    assert {n: (p.path, p.cell) for n, p in answer.citations.items()} == {
        1: ("churn/model.ipynb", 2)
    }
    assert (answer.usage.input_tokens, answer.usage.output_tokens) == (100, 7)


@pytest.mark.parametrize(
    ("reply", "cited"),
    [
        ("The AUC was 0.9137.", [2]),
        ("The AUC was 0.5000.", []),
        ("I could not find that model.", []),
    ],
)
def test_an_answer_without_marks_cites_the_passage_that_bears_it_out(vault, model, reply, cited):
    model.will(reply)
    answer = vault.ask("What validation AUC did churn get?")
    assert [place.cell for place in answer.citations.values()] == cited


def test_refusals_and_mistakes_are_results_that_the_model_reads(vault, model):
    attempts = [
        call("read_note", path=p)
        for p in ("churn/secret.md", ".env", "../outside.md", "garden/basil.md")
    ]
    model.will([*attempts, call("read_note"), call("format_disk"), call("list_notes")])
    vault.ask("What is the churn budget?", scope="churn")

    locked, hidden, outside, out_of_scope, incomplete, unknown, listing = model.tool_results
    assert "locked" in locked
    assert "hidden" in hidden
    assert "outside the vault" in outside
    assert "limited to the folder churn" in out_of_scope
    assert "path: Field required" in incomplete
    assert "no tool format_disk" in unknown
    assert "churn/model.ipynb" in listing
    assert not any(word in model.heard for word in ("marzipan", "nougat", "Repot"))


def test_a_note_in_scope_is_read_and_read_only_callers_get_no_writing_tools(vault, model):
    vault.ask("Summarise this", scope="garden/basil.md", autonomy="read-only")
    assert "Repot the basil" in model.heard
    offered = {tool["function"]["name"] for tool in model.prompts[0]["tools"]}
    assert {"search_notes", "read_note", "list_notes"} <= offered
    assert not offered & {"create_note", "edit_note", "arrange_files", "undo_change", "run_command"}


def test_a_turn_ends_after_forty_steps(vault, model):
    model.will(*[call("list_notes")] * 41)
    with pytest.raises(MindlakeError, match="40 steps"):
        vault.ask("Loop")
    assert len(model.prompts) == 40


def test_a_chat_remembers_until_what_it_quoted_is_locked(vault, model, root):
    model.will("In May, with the pepperwort.")
    ask_in(vault, "c", "When is the basil to be repotted this year?")
    ask_in(vault, "c", "What validation AUC did the churn model get?")
    assert "pepperwort" in str(model.prompts[-1])

    write(root, {"garden/basil.md": "---\nlocked: true\n---\n" + FILES["garden/basil.md"]})
    ask_in(vault, "c", "What validation AUC did the churn model get?")
    assert "pepperwort" not in str(model.prompts[-1])
    assert "Repot" not in str(model.prompts[-1])


def test_a_long_chat_is_fitted_to_the_context_window(vault, model):
    vault.call("configure", changes={"context_tokens": 4000})
    model.will(*[f"answer{n} " + "words " * 400 for n in range(6)])
    for n in range(6):
        ask_in(vault, "c", f"question{n}")
    sent = str(model.prompts[-1]["messages"])
    assert "question5" in sent
    assert "answer4" in sent
    assert "answer0" not in sent


def test_stop_keeps_what_arrived_and_the_chat_goes_on(vault, model):
    gate = threading.Event()
    model.will(["Half of it", gate, " and the rest"])
    vault.call("send", question={"text": "Tell me", "chat": "c"})
    for event in vault.request("follow", chat="c"):
        if event["type"] == "text":
            with pytest.raises(MindlakeError, match="still answering"):
                vault.call("send", question={"text": "Another", "chat": "c"})
            vault.call("stop", chat="c")
    gate.set()
    assert (event["answer"]["text"], event["answer"]["stopped"]) == ("Half of it", True)
    assert ask_in(vault, "c", "Go on")[-1]["type"] == "done"
    assert "Half of it" in str(model.prompts[-1])


def test_nothing_is_sent_while_ai_is_off(vault, endpoint):
    vault.call("configure", changes={"model": "compatible:scripted", "base_url": endpoint.url})
    with pytest.raises(MindlakeError, match="AI is off"):
        vault.ask("Anything")
    assert endpoint.requests == []
