import os

import pytest
from playwright.sync_api import expect

from tests.local.checkpoints import CONFIGS, save_checkpoint
from tests.support.files import ROOT
from tests.support.jupyter import wait_until


@pytest.mark.parametrize("template", ["gemma", "gemma-first"])
def test_gemma_calls_a_tool_and_cites_its_result(
    examples, serve, open_lab, tmp_path, monkeypatch, template
):
    directory = os.environ.get("GEMMA_CHECKPOINT")  # such as one of full size
    if not directory:
        save_checkpoint(directory := tmp_path / "gemma", CONFIGS["E2B"], template=template)
    monkeypatch.setenv("MINDLAKE_MODEL", f"local:{directory}")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/local/forced_call"))
    lab = open_lab(serve())
    lab.ask("hello there")
    expect(lab.sidebar.get_by_text("Copy answer")).to_be_visible(timeout=150_000)
    expect(lab.sidebar.locator(".ml-exchange")).to_contain_text("churn validation AUC")
    lab.sidebar.locator(".ml-citation", has_text="churn-model.ipynb").first.click()
    lab.expect_active_cell("churn-model.ipynb", "AUC")


def test_a_download_that_stops_can_be_resumed_and_remove_asks_first(hub, serve, open_lab):
    lab = open_lab(serve())

    def show_card():
        lab.show("Settings")
        lab.sidebar.get_by_role("button", name="Local").click()
        return lab.sidebar.get_by_role("group", name="SmolLM2 1.7B")

    hub.status, card = 403, show_card()
    card.locator("summary").click()
    expect(card).to_contain_text("words a second")
    card.get_by_role("button", name="Download 3.4 GB").click()
    expect(card.get_by_text("refused access")).to_be_visible()
    lab.show("Search")
    expect(show_card().get_by_text("refused access")).to_be_visible()

    hub.status = 200
    card.get_by_role("button", name="Resume").click()
    wait_until(lambda: hub.fetched)
    card.get_by_role("button", name="Cancel").click()
    expect(card.get_by_text("was cancelled")).to_be_visible()
    hub.flowing.set()
    card.get_by_role("button", name="Resume").click()
    expect(card).to_contain_text("In use")

    dialog = lab.page.get_by_role("dialog")
    for answer, expected in [("Cancel", "In use"), ("Remove", "Download 3.4 GB")]:
        card.get_by_role("button", name="Remove").click()
        dialog.get_by_role("button", name=answer).click()
        expect(card).to_contain_text(expected)
