import re

import pytest

from jupyter_mindlake.core.masking import MASK, cut, mask
from tests.changes.bench import apply_anyway
from tests.search.probes import index_folder, paths
from tests.support.files import code, notebook, write
from tests.support.loopback import call

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq7" + "x4Kp9Lm2" * 4


@pytest.mark.parametrize(
    "line",
    [
        f"client = Client('sk-ant-api03-{RANDOM}')",
        f"export HF=hf_{RANDOM}",
        f"ghp_{RANDOM}",
        f'os.environ["SERVICE_API_KEY"] = "{RANDOM}"',
        f"aws_secret_access_key={RANDOM}",
        f"password: {RANDOM}",
        f"password: hunter2${RANDOM}",
        f'password = "correct horse {RANDOM}"',
        f"{RANDOM * 2}\n" * 3,
        f"Authorization: Bearer {RANDOM}",
        f"postgresql://ada:{RANDOM}@db/orders",
        f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_credentials_are_masked(line):
    assert MASK in mask(line)
    assert RANDOM[3:20] not in mask(line)


def test_no_cut_leaves_a_credential_readable():
    body = f"{RANDOM}\n" * 3
    text = (
        f"password = '{RANDOM}'\nsee ghp_{RANDOM} or db://ada:{RANDOM}@host\n"
        f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\ntoken={RANDOM} ends"
    )
    for border in range(len(text)):
        assert RANDOM[3:11] not in mask(cut(text, 0, border)) + mask(cut(text, border, len(text)))


@pytest.mark.parametrize(
    "line",
    [
        "token = tokenizer.encode(text)",
        "next_token = sampled_tokens2[0]",
        'pad_token = "<|endoftext|>"',
        'api_key = os.environ["API_KEY"]',
        "see sk-learn-and-other-well-known-libraries",
        f"{'0123abcd' * 8}\n" * 3,
        f"{'ACGT' * 16}\n" * 3,
        "max_tokens=10000000",
        "http://localhost:8888/tree",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert mask(line) == line


def test_a_mask_is_sent_in_place_of_a_key_and_is_never_written_back(vault, root, model):
    text = f"# Deploy\n\nDeploy with ghp_{RANDOM} on Fridays.\n"
    write(root, {"deploy.md": text})
    model.will(
        call("read_note", path="deploy.md"),
        call("edit_note", path="deploy.md", old_text="", new_text=f"Use {MASK} always."),
    )
    vault.ask("How do I deploy?", autonomy="autonomous")

    assert RANDOM not in model.heard
    assert MASK in model.tool_results[0]
    assert "hides the real text" in model.tool_results[1]
    assert (root / "deploy.md").read_text() == text
    (sending,) = vault.call("sent")
    assert (sending["recipient"], sending["notes"]) == (
        model.url.removeprefix("http://"),
        ["deploy.md"],
    )


def test_half_a_private_key_is_not_sent_when_text_is_cut(vault, root, model):
    body = "\n".join([RANDOM] * 70)
    text = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\nconnect(warehouse)"
    write(root, {"keys.md": text, "keys.ipynb": notebook(code(text))})
    model.will(call("read_note", path="keys.md", start=30, end=73))
    vault.ask("connect warehouse")

    assert "connect(warehouse)" in model.tool_results[0]
    assert RANDOM[:12] not in model.heard


def test_a_note_that_is_moved_out_of_reach_leaves_the_chat(vault, root, model):
    write(root, {"pay.md": "The salary is 91k."})
    model.will("It is 91k [1].")
    vault.ask("What is the salary?", chat="new")
    (root / "pay.md").rename(root / ".pay.md")
    vault.ask("Thanks. What else?", chat="latest")

    assert "What is the salary?" in str(model.prompts[-1])
    assert "91k" not in str(model.prompts[-1])


@pytest.mark.parametrize("reopened", [False, True])
def test_a_note_that_takes_its_name_does_not_bring_it_back(vault, root, model, reopened):
    write(root, {"pay.md": "The salary is 91k."})
    model.will("The salary is 91k [1].")
    vault.ask("What is the salary?", scope="pay.md", chat="new")
    if reopened:
        vault.close()
    (root / "pay.md").rename(root / ".pay.md")
    write(root, {"pay.md": "The salary is under review."})
    vault.ask("Thanks. What else?", chat="latest")

    assert "What is the salary?" in str(model.prompts[-1])
    assert "91k" not in str(model.prompts[-1])


def test_a_note_that_is_checked_out_again_takes_nothing_out_of_the_chat(vault, root, model):
    write(root, dict.fromkeys(["fit.ipynb", "copy.tmp"], notebook(code("fit()", "0.91"))))
    model.will("Its output is 0.91 [1].")
    vault.ask("How good is the fit?", scope="fit.ipynb", chat="new")
    (root / "copy.tmp").replace(root / "fit.ipynb")
    vault.ask("Thanks. What else?", chat="latest")

    assert "Its output is 0.91" in str(model.prompts[-1])


def test_an_edit_made_in_the_chat_takes_nothing_out_of_it(vault, root, model):
    write(root, {"ferry.md": "The ferry to the island leaves from the north pier at nine."})
    model.will("At nine [1].", call("edit_note", path="ferry.md", old_text="nine", new_text="ten"))
    vault.ask("When does it go?", scope="ferry.md", chat="new")
    vault.ask("Make it later", chat="latest", autonomy="autonomous", approve=apply_anyway)
    vault.ask("What was it?", chat="latest")

    assert "at ten" in (root / "ferry.md").read_text()
    assert "At nine [1]" in str(model.prompts[-1])


def lock_one(root, locked):
    cells = (code(s, tags=["locked"] if s == locked else None) for s in ("tax = 3", "salary = 91"))
    write(root, {"pay.ipynb": notebook(*cells)})


@pytest.mark.parametrize("version", [1, 2])
def test_a_turn_leaves_the_chat_when_a_lock_moves_to_the_cell_it_quoted(
    vault, root, model, version
):
    lock_one(root, "tax = 3")
    model.will("It is 91k [1].")
    vault.ask("What is the salary?", chat="new")
    vault.close()
    if version == 1:
        (file,) = (root / "Chats").rglob("*.md")
        text, found = re.subn(r'"pay.ipynb": \["\w+"\]', '"pay.ipynb": 1', file.read_text("utf-8"))
        assert found
        file.write_text(text.replace("version: 2", "version: 1"), "utf-8")
    else:
        vault.ask("Thanks. What else?", chat="latest")
        assert "91k" in str(model.prompts[-1])
    lock_one(root, "salary = 91")
    vault.ask("Thanks. What else?", chat="latest")

    assert "91k" not in str(model.prompts[-1])
    assert len(list((root / "Chats").rglob("*.md"))) == 1


def test_reading_a_note_again_does_not_excuse_what_was_locked_in_between(vault, root, model):
    def lock_and_read(_prompt):
        lock_one(root, "salary = 91")
        return call("read_note", path="pay.ipynb")

    lock_one(root, None)
    model.will(lock_and_read, "It is 91k [1].")
    vault.ask("What is the salary?", chat="new")
    vault.ask("Thanks. What else?", chat="latest")
    assert "91k" not in str(model.prompts[-1])


def test_a_note_with_a_conflicted_lock_is_not_sent(vault, root, model):
    text = "<<<<<<< HEAD\n---\nlocked: true\n---\nThe salary is 91k.\n"
    write(root, {"pay.md": text, "open.md": "The salary is paid monthly."})
    model.will(call("read_note", path="pay.md"))
    vault.ask("What is the salary?")

    assert "paid monthly" in model.heard
    assert "91k" not in model.heard


def test_the_passages_of_an_older_parser_are_deleted(vault, root):
    write(root, {"a.md": "apple"})
    vault.index()
    vault.close()
    (marker,) = index_folder(vault).glob("parser-*")
    marker.unlink()
    old_files = list(index_folder(vault).glob("*.lance/data/*"))
    assert old_files

    assert paths(vault.search("apple")) == ["a.md"]
    assert not any(file.exists() for file in old_files)
