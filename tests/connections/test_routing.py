import json

import pytest

from jupyter_mindlake import MindlakeError, Vault
from tests.support.files import write
from tests.support.loopback import call


def actions_run_on(vault, **changes):
    vault.call("configure", changes={"ai": True, **changes})
    feature = vault.call("setup")["features"][0]
    return feature["route"] and feature["route"]["model"]


def test_jobs_stay_with_the_chosen_connection(vault, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "key")
    vault.call(
        "configure", changes={"models": {"groq": "small"}, "routes": {"actions": "groq:small"}}
    )
    assert actions_run_on(vault, model="groq:large") == "groq:small"
    assert actions_run_on(vault, model="openai:gpt") == "openai:gpt"
    assert actions_run_on(vault, model="local:some/model") == "local:some/model"
    assert actions_run_on(vault, model="agent:claude") == "agent:claude"
    assert actions_run_on(vault, model="agent:opencode") == "groq:small"


def test_a_choice_that_has_gone_is_asked_for_again(vault):
    models = {"models": {"groq": "small"}}
    assert (
        actions_run_on(vault, model="agent:opencode", routes={"actions": "groq:small"}, **models)
        is None
    )
    assert actions_run_on(vault, model="openai:gpt", routes={"actions": "local:gone/model"}) is None
    with pytest.raises(MindlakeError, match="nowhere to run"):
        vault.run("proofread", "note.md")


def configure_operator(tmp_path, **policy):
    write(tmp_path, {"jupyter-config/jupyter_server_config.json": json.dumps({"Mindlake": policy})})


def test_an_operator_can_allow_only_this_computer(root, tmp_path):
    configure_operator(tmp_path, local_only=True)
    with Vault(root) as vault:
        for attempt in (
            lambda: vault.ask("Hello", model="anthropic:claude"),
            lambda: vault.ask("Hello", model="agent:opencode"),
            lambda: vault.call("configure", changes={"model": "openai:gpt"}),
            lambda: vault.call("check_provider", provider="openai"),
        ):
            with pytest.raises(MindlakeError, match="only models that run on this computer"):
                attempt()


def test_a_locked_setting_binds_the_user_and_every_caller(vault, root, tmp_path, model):
    configure_operator(
        tmp_path,
        defaults={"autonomy": "read-only", "instructions": "Be terse."},
        locked=["autonomy"],
    )
    with pytest.raises(MindlakeError, match="locked the setting autonomy"):
        vault.call("configure", changes={"autonomy": "autonomous"})
    model.will(call("edit_note", path="note.md", old_text="nine", new_text="nine sharp"))
    vault.ask("Edit it", scope="note.md", autonomy="autonomous")
    assert "sharp" not in (root / "note.md").read_text()
    assert "Be terse." in model.heard
