import json
import re

import pytest

from tests.support.command import mindlake, mindlake_json
from tests.support.files import code, markdown, notebook, pdf, snapshot, sources, write


def run_and_apply(vault, action, path, **options):
    (result,) = vault.run(action, path, **options)
    assert not result.problem
    assert [card.outcome for card in vault.apply(result.proposals, action=action)] == ["applied"]
    return result


def translating(words):
    def reply(request):
        text = request["messages"][-1]["content"].partition("\n\n")[2]
        return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), text)

    return [reply] * 20


def test_proofread_proposes_and_applies_only_with_yes(root, model):
    text = (
        "# Notes\r\n\r\nWe mesured teh height of `plants`.\r\n\r\n"
        "The secnd plot shows 12 beds.\r\n\r\n```\r\nteh code is not prose here\r\n```\r\n"
    )
    write(root, {"a.md": text})
    model.will("We measured the height of `plants`.", *["The second plot shows 21 beds."] * 2)
    (result,) = mindlake_json(root, "run", "proofread", "a.md")
    assert ["+We measured the height" in row["diff"] for row in result["proposals"]] == [True]
    assert snapshot(root) == {"a.md": text.encode()}

    (result,) = mindlake_json(root, "run", "proofread", "a.md", "--yes")
    assert result["changes"][0]["outcome"] == "applied"
    assert snapshot(root) == {"a.md": text.replace("mesured teh", "measured the").encode()}
    assert "teh code" not in model.heard


def test_only_ticked_rows_apply_and_a_row_is_checked_against_the_note_as_it_is(root, vault, model):
    slip, right = "The resluts were stable.", "The results were stable."
    write(root, {"a.md": f"{slip}\n\n{slip}\n\nThe secnd run was slow.\n"})
    model.will(right, "The second run was slow.")
    _, second, third = vault.run("proofread", "a.md")[0].proposals
    vault.apply([second])
    assert (root / "a.md").read_text().startswith(f"{slip}\n\n{right}\n")
    write(root, {"a.md": "Written afresh."})
    (card,) = vault.apply([third])
    assert (card.outcome, (root / "a.md").read_text()) == ("refused", "Written afresh.")


def test_a_translation_is_a_new_file_with_the_same_code_outputs_maths_and_links(root, vault, model):
    prose = (
        "# Hund\n\nDer Hund $Hund^2$ `Hund` [Hund](Hund.md) ![Hund](https://example.org/Hund.png)"
    )
    cells = [
        markdown(prose),
        code("Hund = 1", "Hund"),
        markdown("Hund", metadata={"tags": ["locked"]}),
    ]
    write(root, {"a.ipynb": notebook(*cells)})
    original = (root / "a.ipynb").read_bytes()
    model.will(*translating({"Hund": "dog", "Der": "The"}))
    run_and_apply(vault, "translate", "a.ipynb")
    assert sources(root / "a-english.ipynb") == [
        "# dog\n\nThe dog $Hund^2$ `Hund` [dog](Hund.md) ![dog](https://example.org/Hund.png)",
        "Hund = 1",
        "Hund",
    ]
    assert (
        json.loads((root / "a-english.ipynb").read_text())["cells"][1]
        == json.loads(original)["cells"][1]
    )
    assert (root / "a.ipynb").read_bytes() == original


def test_a_pdf_is_translated_into_a_note_in_the_language_asked_for(root, model):
    write(root, {"a.pdf": pdf("The dog"), "a-german.md": "Mine."})
    model.will("Der Hund")
    mindlake_json(root, "run", "translate", "a.pdf", "--to", "German", "--yes")
    assert (root / "a-german-2.md").read_text() == "Der Hund\n"
    assert "into German" in model.heard


def test_an_action_from_the_sidebar_has_a_chat_to_follow_up_in(root, vault, model):
    write(root, {"report.md": "Der Hund bellt."})
    model.will("The dog barks.", "A terrier.")
    *_, result = vault.request("run_action", action="translate", paths=["report.md"], in_chat=True)
    assert [(c["id"], c["title"]) for c in vault.call("chats")] == [
        (result["chat"], "Translate – report.md")
    ]
    vault.ask("Which dog?", chat="latest")
    assert {"role": "assistant", "content": "The dog barks."} in model.prompts[-1]["messages"]


def test_clean_up_can_be_undone(root, vault, model):
    write(root, {"a.md": "---\ntags: [x]\n---\nshopping\n* milk\n*   eggs\n\n$$\na  b\n$$\n"})
    before = snapshot(root)
    model.will("```markdown\n# Shopping\n\n- Milk\n- Eggs\n```")
    run_and_apply(vault, "clean-up", "a.md")
    assert (
        root / "a.md"
    ).read_text() == "---\ntags: [x]\n---\n# Shopping\n\n- Milk\n- Eggs\n\n$$\na  b\n$$\n"
    vault.undo()
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("We paid 40 for [it](a.md) after a long and careful search.", "Drops the task"),
        ("We paid 40 for [it](b.md) after a long and careful search.\n\n- [ ] Claim it", "](a.md)"),
        (
            "We paid $40 for [it](a.md) after a long and careful search.\n\n- [ ] Claim it",
            "Adds “$”",
        ),
        ("We paid 40 for [it](a.md) after a long careful search.\n\n- [ ] Claim it", "Drops “and”"),
        (
            "We paid -40 for [it](a.md) after a long and careful search.\n\n- [ ] Claim it",
            "Adds “-”",
        ),
        ("We paid 40 for [it](a.md).\n\n- [ ] Claim it", "of the words"),
    ],
)
def test_a_clean_up_that_would_lose_content_changes_nothing_and_says_why(
    root, vault, model, reply, why
):
    write(
        root,
        {"a.md": "we paid 40 for [it](a.md) after a long and careful search\n* [ ] Claim it\n"},
    )
    model.will(reply)
    (result,) = vault.run("clean-up", "a.md")
    assert why in result.problem
    assert result.proposals == []


def test_yes_does_not_let_a_model_plant_an_embed(root, model):
    write(root, {"a.md": "Item alpha, https example org x png img."})
    model.will("| Item |\n|---|\n| ![img](https://example.org/x.png) |")
    finished = mindlake(root, "run", "make-table", "a.md", "--yes")
    assert (finished.returncode, list(snapshot(root))) == (1, ["a.md"])
    assert "would fetch" in finished.stderr


def test_a_table_holds_only_rows_that_the_file_bears_out(root, vault, model):
    write(root, {"a.md": "Forest scored 0.91, and boosting 0.93."})
    model.will("Sure:\n\n| Model | Score |\n|--|--|\n| Forest | 0.91 |\n| Boosting | 0.97 |")
    result = run_and_apply(vault, "make-table", "a.md")
    assert (
        root / "a-table.md"
    ).read_text() == "| Model | Score |\n| --- | --- |\n| Forest | 0.91 |\n"
    assert "1 of the model's rows" in result.proposals[0].detail


def test_detected_tasks_join_those_that_the_note_has(root, vault, model):
    text = "Tom will send the contract. Book a room.\n\n## Tasks\n\n- [x] Book a room\n\n## End\n"
    write(root, {"a.md": text, "b.ipynb": notebook(markdown("Tom will send the contract."))})
    model.will(*["Tasks:\n1. Tom: send the contract\n2. Book a room\n3. Buy a yacht"] * 2)
    run_and_apply(vault, "detect-tasks", "a.md")
    run_and_apply(vault, "detect-tasks", "b.ipynb")
    assert (root / "a.md").read_text() == text.replace(
        "room\n", "room\n- [ ] Tom: send the contract\n"
    )
    assert sources(root / "b.ipynb")[1] == "## Tasks\n\n- [ ] Tom: send the contract"


@pytest.mark.parametrize(
    ("front", "tagged", "footer"),
    [
        ("", "", "\n#churn\n"),
        ("---\ntags: [own]\n---\n", "---\ntags: [own, churn]\n---\n", ""),
        ("---\ntags:\n- own\nx: 1\n---\n", "---\ntags:\n- own\n- churn\nx: 1\n---\n", ""),
        ("---\ntags:\n---\n", "---\ntags:\n  - churn\n---\n", ""),
    ],
)
def test_retag_uses_the_vaults_own_tags_and_links_that_resolve(
    root, vault, model, front, tagged, footer
):
    body, other = (
        "Customers churn when prices rise.\n",
        "# Churn [v2]\n\nWhy customers churn. #churn\n",
    )
    write(root, {"a.md": front + body, "old work/churn (1).md": other})
    model.will("Tags: #churn, invented\nLinks: 1, 7")
    run_and_apply(vault, "retag-and-link", "a.md")
    link = "- [Churn v2](old%20work/churn%20%281%29.md)"
    assert (root / "a.md").read_text() == f"{tagged}{body}\n## Related\n\n{link}\n{footer}"
    assert (root / "old work/churn (1).md").read_text() == other
    assert vault.run("retag-and-link", "a.md")[0].proposals == []


def test_nothing_is_applied_while_autonomy_is_read_only(root, vault, model):
    write(root, {"a.md": "The resluts were stable."})
    vault.call("configure", changes={"autonomy": "read-only"})
    model.will("The results were stable.")
    (card,) = vault.apply(vault.run("proofread", "a.md")[0].proposals)
    assert (card.outcome, (root / "a.md").read_text()) == ("refused", "The resluts were stable.")


@pytest.mark.parametrize(
    "wrapper", ["```\n{}\n```", '"{}"', "Corrected: {}", "Here is the text:\n\n{}\n\nLet me know!"]
)
def test_proofread_takes_no_wrapper_and_sends_no_code_or_maths(root, vault, model, wrapper):
    rest = (
        "\n\n# Code\n    teh = indented(code)\n\n> ```\n> teh = quoted(code)\n> ```\n\n"
        "$$\nteh + displayed maths\n$$\n"
    )
    write(root, {"a.md": f"The resluts were stable.{rest}"})
    model.will(wrapper.format("The results were stable."))
    run_and_apply(vault, "proofread", "a.md")
    assert (root / "a.md").read_text() == f"The results were stable.{rest}"
    assert len(model.prompts) == 1


def test_a_credential_stays_out_of_a_translations_chat_and_spoils_only_its_paragraph(
    root, vault, model
):
    key = "sk-ant-" + "A1b2" * 8
    write(root, {"a.md": f"Hund é\n\nHund {key}\n\nHund\n".encode("windows-1252")})
    model.will(*translating({"Hund": "犬です"}))
    *_, result = vault.request("run_action", action="translate", paths=["a.md"], in_chat=True)
    assert key not in model.heard + next(root.glob("Chats/*.md")).read_text()
    vault.call("apply_proposals", proposals=result["proposals"])
    assert (root / "a-english.md").read_text() == f"犬です é\n\nHund {key}\n\n犬です\n"


def test_the_halves_of_a_pair_are_worked_on_once(root, vault, model):
    paired = {"jupytext": {"formats": "ipynb,md"}}
    write(root, {"a.ipynb": notebook(markdown("Text."), metadata=paired), "a.md": "Text.\n"})
    assert vault.run("summarize", "a.ipynb", "a.md")[1].text == "It goes with its pair, a.ipynb."


def test_a_paragraph_that_holds_nul_is_proofread_like_any_other(root, vault, model):
    write(root, {"a.md": "The secnd\0 run was slow.\n\nAll\0 went well after that.\n"})
    model.will("The second run was slow.", "All went well after that.")
    run_and_apply(vault, "proofread", "a.md")
    assert (
        root / "a.md"
    ).read_text() == "The second run was slow.\n\nAll\0 went well after that.\n"


def test_a_file_named_twice_is_done_once_and_an_impossible_name_stops_nothing(root, vault, model):
    write(root, {"a.md": "Tom will send the contract."})
    model.will("- Tom will send the contract")
    impossible, result = vault.run("detect-tasks", "x" * 300, "a.md", "./a.md")
    assert ("no such file" in impossible.problem, len(result.proposals)) == (True, 1)
