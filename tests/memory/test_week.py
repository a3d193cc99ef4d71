"""A week of work, from the first save to the questions about it."""

import re

from tests.support.files import code, markdown, notebook, write
from tests.support.loopback import call

AGREED = "We agreed with the vendor on 1,200 euros a month. Dana Ruiz signs the contract."


def tuning(score):
    return notebook(markdown("# Churn tuning"), code("print('score', fit(X, y))", f"score {score}"))


def citing(words):
    """A reply that cites the passage which holds these words, as a model would."""

    def reply(prompt):
        passages = re.split(r"(?m)^(?=\[\d+\] )", prompt["messages"][-1]["content"])
        return f"{words} {next(p for p in passages if words in p).split()[0]}"

    return reply


def test_a_week_of_work(idle, model):
    work, vault = idle, idle.vault
    write(work.root, {"churn.ipynb": tuning(0.84), "plan.md": "# Plan\n\nTune the model.\n"})
    work.configure(captures=True, wiki_sync=True)
    assert work.captures() == []

    work.save("churn.ipynb", tuning(0.87))
    work.at("2026-03-03 10:00")
    work.save("calls.md", f"# Vendor call\n\nLovely weather. {AGREED}\n")
    work.save("plan.md", "# Plan\n\nTune the model.\n\n## Greenhouse\n\nReplace the north fan.\n")
    model.will(
        "project | Churn tuning | The churn score went from 0.84 to 0.87.",
        "topic | Vendor | We agreed with the vendor on 1,200 euros a month.\n"
        "person | Dana Ruiz | Dana Ruiz signs the contract.\n"
        "topic | Vendor | The vendor agreed to 900 euros a month.\n"
        "topic | Penguins | Emperor penguins huddle through the polar night.",
        "NOTHING",
    )
    assert work.sync()["pages"] == ["wiki/Churn tuning.md", "wiki/Vendor.md", "wiki/Dana Ruiz.md"]
    assert work.text("wiki/Vendor.md") == (
        '---\ntype: topic\nsummary: "We agreed with the vendor on 1,200 euros a month."\n'
        'date: 2026-03-03\nsources:\n  - "[calls](../calls.md)"\nmindlake: wiki-page 1\n---\n\n'
        "# Vendor\n\n"
        "- We agreed with the vendor on 1,200 euros a month. (2026-03-03, [calls](../calls.md))\n"
    )
    work.at("2026-03-05 16:00")
    work.save("calls.md", "# Next call\n\nAsk about delivery.\n")
    work.save("churn.ipynb", tuning(0.91))
    work.at("2026-03-06 09:00")

    model.will(citing("Replace the north fan"))
    answer = vault.ask("What did I do on Tuesday?")
    past = [place for place in answer.sources if place.capture]
    assert {place.path for place in past} == {"calls.md", "plan.md"}
    assert all("saved Tuesday 2026-03-03" in str(place) for place in past)

    model.will(citing("Output before:\nscore 0.87"))
    (cited,) = vault.ask("What was the score before I re-ran that cell?").citations.values()
    (shown,) = (each["capture"] for each in vault.call("snapshot", capture=cited.capture))
    assert (cited.path, cited.cell) == ("churn.ipynb", 1)
    assert (shown["earlier_output"], shown["output"]) == ("score 0.87", "score 0.91")

    model.will(citing("Dana Ruiz signs"))
    answer = vault.ask("What did we agree with the vendor?")
    assert {"calls.md", "wiki/Vendor.md"} <= {place.path for place in answer.sources}

    work.at("2026-06-04 09:00")  # Thursday's captures are 91 days old
    model.will(call("search_memory", query="vendor euros"), call("read_memory"))
    vault.ask("And the price?")
    assert work.captures() == []
    assert "1,200 euros" in model.tool_results[0]
    assert "## People\n\n- [Dana Ruiz](Dana%20Ruiz.md): Dana Ruiz signs" in model.tool_results[1]
