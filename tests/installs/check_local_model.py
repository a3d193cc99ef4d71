from playwright.sync_api import expect

from tests.browser.conftest import chromium, open_lab  # noqa: F401


def test_the_main_job_on_a_real_model(examples, serve, open_lab, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MINDLAKE_MODEL", "local:HuggingFaceTB/SmolLM3-3B")
    lab = open_lab(serve())
    lab.ask("What validation AUC did the churn model get?")
    expect(lab.sidebar.get_by_text("Copy answer")).to_be_visible(timeout=170_000)
    expect(lab.sidebar.locator(".ml-markdown")).to_contain_text("0.85")
    lab.sidebar.locator(".ml-citation", has_text="churn-model.ipynb").first.click()
    lab.expect_active_cell("churn-model.ipynb", "AUC")
