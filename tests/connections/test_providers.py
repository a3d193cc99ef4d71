import base64
import os

import keyring
import pytest
from keyring.backend import KeyringBackend

from jupyter_mindlake import MindlakeError
from tests.connections.conftest import KEY
from tests.support.files import code, notebook, write
from tests.support.loopback import Response, ScriptedModel, call, chunk


def failure(status, message, **more):
    return Response({"error": {"message": message, **more}}, status, headers={"Retry-After": "0"})


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), "refused the API key"),
        (failure(429, "You exceeded your quota", code="insufficient_quota"), "no credit"),
        (failure(402, "Insufficient Balance"), "no credit"),
        (failure(429, "Slow down"), "Wait a minute"),
        (failure(400, "library/tiny does not support tools"), "cannot use tools"),
        (Response(chunk({"content": "Half"}), content_type="text/event-stream"), "cut off"),
        (Response("<html>Sign in</html>", content_type="text/html"), "again|retry"),
    ],
)
def test_a_failure_says_what_to_do_and_never_quotes_the_key(
    vault, model, monkeypatch, response, advice
):
    monkeypatch.setenv("MINDLAKE_API_KEY", KEY)
    model.will(*[response] * 3)
    with pytest.raises(MindlakeError, match=advice) as raised:
        vault.ask("Hello", scope="note.md")
    assert KEY not in str(raised.value)


def test_a_passing_failure_is_retried(vault, model):
    model.will(failure(503, "Busy"), "At nine.")
    assert vault.ask("When?", scope="note.md").text == "At nine."


@pytest.mark.parametrize("sees", [True, False])
def test_plots_go_only_to_a_model_that_sees(vault, root, model, sees):
    plot = base64.b64encode(b"\x89PNG\r\n\x1a\n a plot").decode()
    cell = code("plot()") | {
        "outputs": [{"output_type": "display_data", "data": {"image/png": plot}, "metadata": {}}]
    }
    write(root, {"plot.ipynb": notebook(cell)})
    vault.call("configure", changes={"endpoint_sees": sees})
    model.will(call("read_note", path="plot.ipynb", start=0, end=0))
    vault.ask("What does it show?", scope="plot.ipynb")
    assert (plot in model.heard) == sees


def key_source(vault, name):
    return next(card["key_source"] for card in vault.call("providers") if card["id"] == name)


def test_a_key_is_checked_then_kept_in_a_private_file(vault, provider, home):
    def respond(request):
        accepted = request.headers["authorization"] == f"Bearer {KEY}"
        return Response({"data": [{"id": "small"}]}) if accepted else failure(401, "No")

    server = provider("mistral", respond, key=None)
    with pytest.raises(MindlakeError, match="refused the API key"):
        vault.call("check_provider", provider="mistral", key="wrong")
    assert key_source(vault, "mistral") is None

    assert vault.call("check_provider", provider="mistral", key=f" {KEY}\n") == ["small"]
    assert key_source(vault, "mistral") == "file"
    assert {request.method for request in server.requests} == {"GET"}
    assert os.name == "nt" or (home / "config" / "keys.json").stat().st_mode & 0o777 == 0o600
    assert KEY not in str([vault.call("providers"), vault.call("setup")])

    vault.call("remove_key", provider="mistral")
    with pytest.raises(MindlakeError, match="no API key for Mistral"):
        vault.ask("Hello", model="mistral:small")


def test_the_keyring_is_used_where_there_is_one(vault, provider, home, monkeypatch):
    secrets = {}

    class Memory(KeyringBackend):
        priority = 1

        def get_password(self, service, name):
            return secrets.get(name)

        def set_password(self, service, name, secret):
            secrets[name] = secret

    monkeypatch.setattr(keyring.core, "_keyring_backend", Memory())
    server = provider("mistral", lambda _: Response({"data": []}), key=None)
    vault.call("check_provider", provider="mistral", key=KEY)
    vault.call("check_provider", provider="mistral")
    assert key_source(vault, "mistral") == "keyring"
    assert server.requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in (home / "config" / "keys.json").read_text()


def test_a_key_does_not_follow_a_change_of_endpoint(vault, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("MINDLAKE_API_KEY", KEY)
    vault.call("check_provider", provider="compatible", base_url=endpoint.url, key=KEY)
    other = ScriptedModel()
    try:
        for server in (endpoint, other):
            vault.call(
                "configure", changes={"ai": True, "model": "compatible:m", "base_url": server.url}
            )
            vault.ask("Hello", scope="note.md")
    finally:
        other.close()
    assert KEY in str(endpoint.requests[-1].headers)
    assert KEY not in str(other.requests)
