import time

import pytest

from jupyter_mindlake.core.masking import MASK, cut, mask
from tests.support.credentials import CREDENTIALS, ORDINARY_TEXTS, RANDOM
from tests.support.files import code, notebook, write
from tests.support.loopback import call


@pytest.mark.parametrize(("text", "credential"), CREDENTIALS)
def test_exactly_the_credential_is_masked(text, credential):
    expected = text.replace(credential, MASK)
    assert mask(text) == expected
    assert mask(expected) == expected


@pytest.mark.parametrize("text", ORDINARY_TEXTS)
def test_code_and_placeholders_are_not_masked(text):
    assert mask(text) == text


@pytest.mark.parametrize(("text", "credential"), CREDENTIALS)
def test_no_excerpt_reveals_part_of_a_credential(text, credential):
    start = text.index(credential)
    for index in range(1, len(text)):
        head, tail = cut(text, 0, index), cut(text, index, len(text))
        for ellipsis in ("", "…"):
            if index > start:
                assert mask(head + ellipsis).startswith(text[:start] + MASK)
            if index < start + len(credential):
                assert mask(ellipsis + tail).endswith(MASK + text[start + len(credential) :])


def test_an_excerpt_keeps_a_whole_credential_for_a_local_model():
    assert cut("a\nDB_PASS='Pa55w0rd'\nb", 2, 20) == "DB_PASS='Pa55w0rd'"


@pytest.mark.parametrize("quote", ["", "'"])
def test_a_long_value_is_masked_to_its_end(quote):
    assert mask(f"f(token={quote}{RANDOM * 100}{quote} )") == f"f(token={quote}{MASK}{quote} )"


@pytest.mark.parametrize(
    "unit",
    [
        *("password", "password=", "token=f(", "password: '", "a,password\n", "| password ", " "),
        *(
            "://a:",
            "curl ",
            "eyJ",
            "sk-",
            "-----BEGIN PRIVATE KEY-----",
            "auth=(",
            f"{'aG1' * 22}\n",
        ),
    ],
)
def test_masking_takes_linear_time(unit):
    def measure_cpu_seconds(length):
        text, start = "password" + unit * (length // len(unit)), time.process_time()
        mask(text)
        return time.process_time() - start

    # Quadratic time would give a factor of 100. The constant covers a coarse clock.
    assert measure_cpu_seconds(200_000) < 30 * measure_cpu_seconds(20_000) + 0.2


def test_no_credential_reaches_a_provider_and_health_reports_each(vault, root, model):
    files = {f"{index}.md": f"okapi\n\n{text}\n" for index, (text, _) in enumerate(CREDENTIALS)}
    cells = [code(text) for text, _ in CREDENTIALS[:7]]
    files["cells.ipynb"] = notebook(*cells)
    write(root, files | {"ordinary.md": "\n\n".join(ORDINARY_TEXTS)})
    health = vault.health()
    reported = [concern.place.path for concern in health.where(problem="credential")]
    assert set(reported) == set(files)
    assert reported.count("cells.ipynb") == len(cells)

    for path in files:
        model.will(call("read_note", path=path))
        vault.ask("okapi")
        assert MASK in model.tool_results[-1]
    for _, credential in CREDENTIALS:
        assert credential not in model.heard
        assert credential not in repr(list(health))


def test_table_rows_are_masked_when_read_without_their_header(vault, root, model):
    rows = "".join(f"| host{index} | swordfish |\n" for index in range(200))
    write(root, {"hosts.md": f"| Host | Password |\n|---|---|\n{rows}"})
    model.will(call("read_note", path="hosts.md", start=150, end=155))
    vault.ask("host150")

    assert "host150" in model.tool_results[0]
    assert "swordfish" not in model.heard
