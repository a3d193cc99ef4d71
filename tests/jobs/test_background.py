import os
import threading
import time

import pytest

from jupyter_mindlake import Vault
from tests.support.files import snapshot, write
from tests.support.jupyter import wait_until
from tests.support.loopback import Response

TALK = "WEBVTT\n\n00:01.000 --> 00:02.000\nWe will acquire them.\n"


def write_quiet(root, files):
    write(root, files)
    for path in files:
        os.utime(root / path, (time.time() - 600,) * 2)


def switch_on(vault, *jobs, **more):
    vault.call("configure", changes={"background_jobs": jobs, **more})


@pytest.fixture
def cloud(model, monkeypatch):
    """The scripted model under a name that does not count as this computer."""
    monkeypatch.setenv("http_proxy", model.url)
    monkeypatch.setenv("MINDLAKE_BASE_URL", "http://cloud.invalid/v1")
    return model


def test_nothing_runs_until_it_is_switched_on_and_the_note_is_quiet(root, vault, model):
    write_quiet(
        root, {"a.md": "Quiet.", "b.md": "---\nlocked: true\n---\nSecret.", "wiki/c.md": "Ours."}
    )
    write(root, {"d.md": "Being typed."})
    vault.call("run_jobs")
    assert model.prompts == []
    switch_on(vault, "summaries")
    vault.call("run_jobs")
    assert {row["path"] for row in vault.call("table") if row["summary"]} == {"a.md"}
    assert len(model.prompts) == 1


def test_in_confirm_proposals_gather_and_outlast_a_restart(root, vault, model):
    write_quiet(
        root, {"Untitled.md": "About churn.", "Untitled1.md": "About soil.", "named.md": "Fine."}
    )
    before = snapshot(root)
    switch_on(vault, "titles")
    model.will(*[lambda request: "Churn" if "churn" in str(request) else "Soil"] * 2)
    vault.call("run_jobs")
    vault.close()
    vault.call("run_jobs")
    assert snapshot(root) == before
    waiting = {each["proposal"]["label"]: each["id"] for each in vault.call("jobs")["waiting"]}
    vault.call("review_suggestions", accepted=[waiting["churn.md"]], dismissed=[waiting["soil.md"]])
    vault.call("run_jobs")
    assert sorted(snapshot(root)) == ["Untitled1.md", "churn.md", "named.md"]
    assert (vault.call("jobs")["waiting"], len(model.prompts)) == ([], 2)


def test_autonomous_jobs_file_only_new_notes_and_never_trigger_themselves(root, vault, model):
    write_quiet(
        root, {"churn/old.md": "Customers churn.", "kept.md": "Churn of customers, long ago."}
    )
    switch_on(vault, "titles", "filing", autonomy="autonomous")
    vault.call("run_jobs")
    write_quiet(root, {"Untitled.md": "More customers churn."})
    model.will("More churn", "churn")
    for _ in range(3):
        vault.call("run_jobs")
    assert sorted(snapshot(root)) == ["churn", "churn/more-churn.md", "churn/old.md", "kept.md"]
    vault.undo()
    vault.call("run_jobs")
    assert (root / "more-churn.md").exists()
    assert len(model.prompts) == 2


def test_read_only_spends_nothing_on_moves(root, vault, model):
    write_quiet(root, {"Untitled.md": "About churn."})
    switch_on(vault, "titles", autonomy="read-only")
    vault.call("run_jobs")
    assert model.prompts == []


def test_cloud_calls_stop_at_the_daily_limit_across_restarts(root, cloud):
    write_quiet(root, {f"{number}.md": f"Note {number}." for number in range(5)})
    for _ in range(2):
        with Vault(root) as vault:
            switch_on(vault, "summaries", daily_cloud_calls=2)
            vault.call("run_jobs")
            assert "used up" in vault.call("jobs")["problems"]["summaries"]
    assert len(cloud.prompts) == 2


def test_transcripts_go_to_a_cloud_only_by_the_users_own_choice(root, vault, cloud):
    write_quiet(
        root,
        {"a.vtt": TALK, "Untitled1.md": "Plain.", "Untitled.md": "## Transcript\n\nWe will merge."},
    )
    switch_on(vault, "titles", "summaries", "transcripts")
    vault.call("run_jobs")
    assert ("Plain" in cloud.heard, "We will" in cloud.heard) == (True, False)
    assert len(vault.call("jobs")["waiting"]) == 1
    assert "nowhere to run" in vault.call("jobs")["problems"]["transcripts"]
    vault.call("configure", changes={"routes": {"transcripts": "compatible:scripted"}})
    vault.call("run_jobs")
    assert all(row["summary"] for row in vault.call("table"))


def test_neither_an_outage_nor_a_note_that_fails_stops_the_others_for_good(root, vault, model):
    write_quiet(root, {"a.md": "Fine."})
    write_quiet(root, {"b.md": "Poison."})
    switch_on(vault, "summaries")
    model.will(*[Response({}, 401)] * 8)
    for _ in range(4):
        vault.call("run_jobs")
    assert vault.call("jobs")["problems"]
    model.will(Response({}, 400), "Fine.")
    vault.call("run_jobs")
    assert [row["path"] for row in vault.call("table") if row["summary"]] == ["a.md"]


def test_switching_ai_off_stops_a_servers_jobs_at_once(root, endpoint, serve):
    write_quiet(root, {f"{number}.md": f"Note {number}." for number in range(3)})
    endpoint.will([held := threading.Event(), "Late."])
    server = serve()
    chosen = {"ai": True, "model": "compatible:scripted", "base_url": f"{endpoint.url}/v1"}
    server.call("configure", changes=chosen | {"background_jobs": ["summaries"]})
    wait_until(lambda: endpoint.prompts)
    server.call("configure", changes={"ai": False})
    held.set()
    server.call("run_jobs")
    assert len(endpoint.prompts) == 1
    assert not any(row["summary"] for row in server.call("table"))
