import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.connections.local import model as local_model
from tests.local.checkpoints import CONFIGS, OTHER_CONFIG, get_drafter_config, save_checkpoint
from tests.support.command import mindlake, mindlake_json
from tests.support.files import snapshot, write
from tests.support.jupyter import wait_until
from tests.support.processes import kill, workers

pytestmark = pytest.mark.usefixtures("hub")


def save_gemma(directory):
    save_checkpoint(directory, CONFIGS["E2B"], letters_only=True)
    return directory


def card(vault, model):
    return next((card for card in vault.call("models")["models"] if card["id"] == model), {})


def test_a_download_is_cancelled_resumed_put_in_use_and_removed(vault, hub, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        downloading = thread.submit(list, vault.request("use_model", model="tiny/gemma"))
        wait_until(lambda: downloading.done() or card(vault, "tiny/gemma").get("progress"))
        vault.call("cancel_download", model="tiny/gemma")
        with pytest.raises(MindlakeError, match="cancelled"):
            downloading.result()
    stopped_at = card(vault, "tiny/gemma")["partial_bytes"]
    assert 0 < stopped_at < len(hub.files["model.safetensors"])
    assert "cancelled" in card(vault, "tiny/gemma")["problem"]
    assert vault.call("setup")["chat"] is None

    hub.flowing.set()
    list(vault.request("use_model", model="tiny/gemma"))
    assert [start for name, start in hub.fetched if name == "model.safetensors"] == [0, stopped_at]
    assert "modeling.py" not in dict(hub.fetched)
    assert vault.call("setup")["chat"] == {
        "model": "local:tiny/gemma",
        "label": "gemma",
        "on_this_computer": True,
    }

    location = tmp_path / card(vault, "tiny/gemma")["location"]
    assert (location / "model.safetensors").read_bytes() == hub.files["model.safetensors"]
    write(location, {"notes-of-another-program.txt": "mine"})
    vault.call("remove_model", model="tiny/gemma")
    assert [file.name for file in location.iterdir()] == ["notes-of-another-program.txt"]
    assert list((location.parents[1] / "blobs").iterdir()) == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"ai": False}, None),
        ({"ai": True, "model": "anthropic:claude-haiku-4-5"}, "anthropic:claude-haiku-4-5"),
        ({"autonomy": "read-only"}, "local:tiny/gemma"),
    ],
)
def test_a_finished_download_respects_what_was_chosen_meanwhile(vault, hub, changes, expected):
    with ThreadPoolExecutor(1) as thread:
        downloading = thread.submit(list, vault.request("use_model", model="tiny/gemma"))
        wait_until(lambda: downloading.done() or card(vault, "tiny/gemma").get("progress"))
        vault.call("configure", changes=changes)
        hub.flowing.set()
        downloading.result()
    assert card(vault, "tiny/gemma")["location"]
    assert (vault.call("setup")["chat"] or {}).get("model") == expected


@pytest.mark.parametrize(
    ("status", "advice"),
    [
        (0, "connection to .* failed"),
        (401, "hf auth login"),
        (403, r"refused access .* \(HTTP 403\)"),
        (404, "no public model"),
    ],
)
def test_a_failed_download_names_its_cause(vault, hub, status, advice):
    hub.status, model = status, "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    with pytest.raises(MindlakeError, match=advice) as raised:
        list(vault.request("use_model", model=model))
    assert card(vault, model)["problem"] == str(raised.value)
    assert ("network" in str(raised.value)) == (status == 0)


def test_a_model_that_cannot_be_had_says_what_to_do(root, hub):
    assert "Accept its terms" in mindlake(root, "models", "use", "some/gated").stderr
    largest = mindlake_json(root, "models")["models"][0]
    if not largest["fits"]:
        assert "GB of memory" in mindlake(root, "models", "use", largest["id"]).stderr
    assert hub.fetched == []


def test_speed_is_measured_at_either_width_and_each_copy_is_kept(root, tmp_path, home):
    directory = save_gemma(tmp_path / "gemma")
    for options, bits in [((), 8), (("--bits", "4"), 4)]:
        speed = mindlake_json(root, "models", "speed", str(directory), *options)
        assert speed["bits"] == bits
        assert min(speed["read"], speed["write"]) > 0
    assert len(list(home.glob("data/models/*/*bit"))) == 2


def test_a_damaged_or_outdated_copy_is_replaced(vault, tmp_path, home):
    directory = save_gemma(tmp_path / "gemma")
    vault.call("measure_model", model=str(directory))
    (copy,) = home.glob("data/models/*/*bit")
    intact, released_copy = copy.read_bytes(), copy.with_name(f"{copy.name[:16]}.pt")
    copy.write_bytes(intact[:1000])
    released_copy.touch()
    vault.call("measure_model", model=str(directory))
    assert copy.read_bytes() == intact
    assert not released_copy.exists()


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.safetensors", lambda data: data[:-10]),
        ("*.index.json", lambda data: data[:5]),
        ("*.index.json", lambda _: b'{"weight_map": []}'),
        ("config.json", lambda _: b"[]"),
    ],
)
def test_a_damaged_file_is_named_and_costs_only_its_model(vault, tmp_path, pattern, damage):
    model = str(save_gemma(tmp_path / "gemma"))
    file = min((tmp_path / "gemma").glob(pattern))
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(MindlakeError, match=f"{file.name} is damaged"):
        list(vault.request("use_model", model=model))
    assert vault.call("setup")["chat"] is None
    assert f"{file.name} is damaged" in card(vault, model)["problem"]


def test_a_folder_has_a_card_as_soon_as_it_is_in_use(root, tmp_path):
    model = str(save_gemma(tmp_path / "gemma"))
    assert mindlake_json(root, "models", "use", model)["models"][-1]["location"] == model


def test_a_drafter_beside_the_model_is_loaded(vault, tmp_path, home):
    save_checkpoint(tmp_path / "gemma", CONFIGS["E4B"], letters_only=True)
    save_checkpoint(tmp_path / "gemma-assistant", get_drafter_config(has_centroids=True))
    assert vault.ask("hello", model=f"local:{tmp_path / 'gemma'}").usage.output_tokens > 2
    assert len(list(home.glob("data/models/*/*bit"))) == 2


def test_another_architecture_answers_at_eight_bits(vault, tmp_path):
    directory = tmp_path / "qwen"
    save_checkpoint(directory, OTHER_CONFIG, template="chatml", letters_only=True)
    assert vault.ask("hello", model=f"local:{directory}").text
    with pytest.raises(MindlakeError, match="only at 8 bits"):
        vault.call("measure_model", model=str(directory), bits=4)


def test_a_folder_answers_survives_a_crash_and_unloads_when_idle(
    vault, root, tmp_path, hub, monkeypatch
):
    folder = save_gemma(tmp_path / "gemma")
    before = snapshot(folder)
    write(root, {"a.md": "The ferry leaves at nine."})
    options = {"model": f"local:{folder}", "scope": "a.md", "autonomy": "read-only"}

    def crash_in_mid_answer(event):
        if event.type == "text":
            kill(workers())

    with pytest.raises(MindlakeError, match="stopped unexpectedly"):
        vault.ask("When?", on_event=crash_in_mid_answer, **options)
    assert vault.ask("When?", **options).usage.output_tokens > 0
    monkeypatch.setattr(local_model, "IDLE_SECONDS", 0.1)
    assert vault.ask("When again?", **options).usage.cached_tokens > 100
    wait_until(lambda: not workers())

    vault.call("remove_model", model=str(folder))
    assert snapshot(folder) == before
    assert hub.fetched == []


def test_a_small_model_is_not_asked_about_a_name_that_the_vault_lacks(vault, root, tmp_path):
    folder = save_gemma(tmp_path / "gemma")
    write(root, {"a.md": "The fraud model got an AUC of 0.98."})
    answer = vault.ask("What AUC did my CatBoost model get?", model=f"local:{folder}")
    assert (answer.text, answer.citations) == (
        "I could not find CatBoost anywhere in the vault.",
        {},
    )


def test_code_from_a_repository_is_never_run(vault, tmp_path):
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    mark = tmp_path / "ran"
    files = {
        "config.json": json.dumps(config),
        "tokenizer_config.json": "{}",
        "model.safetensors": "\2\0\0\0\0\0\0\0{}",
    }
    write(tmp_path / "custom", files | {"own.py": f"open({str(mark)!r}, 'w')"})
    with pytest.raises(MindlakeError, match="never runs"):
        vault.ask("Hello", model=f"local:{tmp_path / 'custom'}")
    assert not mark.exists()
