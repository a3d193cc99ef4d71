"""Typing, running, saving, failed saves, edits, approvals, undo and reloads, in a random order."""

import os

import pytest

from tests.browser.interleaving import FAILING_SAVES_CONFIG, Session

STEP_COUNT = int(os.environ.get("INTERLEAVING_STEPS", "60"))
SEED = int(os.environ.get("INTERLEAVING_SEED", "1"))


@pytest.mark.timeout(180 + 2 * STEP_COUNT)
@pytest.mark.parametrize("collaboration", [False, True], ids=["plain", "collaboration"])
def test_the_journal_agrees_with_the_disk_and_the_editor(
    root, tmp_path, serve, open_lab, record_property, collaboration
):
    failure_flag, config = tmp_path / "saves-fail", tmp_path / "failing_saves.py"
    config.write_text(FAILING_SAVES_CONFIG.format(flag=str(failure_flag)))
    session = Session(root, failure_flag, SEED, collaboration=collaboration)
    server = serve(f"--config={config}", collaboration=collaboration)
    lab = open_lab(server)
    lab.page.on("dialog", lambda dialog: dialog.accept())  # leaving a page with unsaved work
    session.run_steps(server, lab, STEP_COUNT)
    record_property("counts", dict(session.counts))
    assert session.counts["applied"] > 0
    assert (session.counts["applied_unsaved"] == 0) == collaboration
