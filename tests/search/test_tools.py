import pytest

from tests.support.loopback import call


@pytest.fixture
def use(library, model):
    """Has the model call one tool, and returns what it was told."""

    def run(tool, scope="", **arguments):
        model.will(call(tool, **arguments))
        library.ask("Hello", scope=scope)
        return model.tool_results[-1]

    return run


def test_search_gives_the_cell_with_its_output_and_state(use):
    assert "fit(train_frame)\nOutput:\nvalidation AUC 0.9137" in use("search_notes", query="AUC")
    assert "cell 2 (errored)" in use("search_notes", query="tenure_months")


def test_search_shows_a_family_once(use):
    result = use("search_notes", query="step_3")
    assert result.count("prepare_the_features(3)") == 1
    assert "Near-copies" in result


def test_search_keeps_to_the_scope(use):
    result = use("search_notes", scope="notes", query="AUC folder:ml")
    assert result == "Nothing in the folder notes matches."


def test_a_long_notebook_gives_an_outline_and_then_ranges(use):
    outline = use("read_note", path="ml/long.ipynb")
    assert "cells 0 to 299" in outline
    assert "filler" not in outline
    cells = use("read_note", path="ml/long.ipynb", start=7, end=8)
    assert [n for n in range(300) if f"part{n}()" in cells] == [7, 8]
    assert "Read on from cell" in use("read_note", path="ml/long.ipynb", start=0, end=299)


def test_ranges_of_lines_and_pages(use):
    assert use("read_note", path="notes/meeting.md", start=8, end=8).count("Agenda first.") == 1
    page = use("read_note", path="files/acme-invoice.pdf", start=2, end=2)
    assert "turbines" in page
    assert "Cover" not in page


def test_an_embedded_image_does_not_flood_a_reading(use):
    assert "base64,…) after" in use("read_note", path="notes/picture.md")


def test_a_locked_note_is_neither_read_nor_listed(use, model):
    assert "locked" in use("read_note", path="notes/secret.md")
    listing = use("list_notes", folder="notes")
    assert "notes/meeting.md" in listing
    assert "secret" not in listing
    assert "zanzibar" not in model.heard


@pytest.mark.parametrize(
    ("description", "found"),
    [
        ({"name": "the invoices", "kind": "PDF", "after": "2021"}, "files/acme-invoice.pdf"),
        ({"kind": "pdfs", "before": "2020-01"}, "files/old-invoice.pdf"),
        ({"name": "acme_invoice"}, "files/acme-invoice.pdf"),
        ({"kind": "audio"}, "files/call.mp3"),
        ({"name": "dump"}, "data/dump.txt"),
        ({"name": "data", "kind": "folder"}, "data/"),
    ],
    ids=str,
)
def test_finding_by_description(use, description, found):
    where, line = use("list_notes", **description).splitlines()
    assert (where, line.split()[0]) == ("Looked in the vault.", found)


def test_finding_says_where_it_looked(use):
    assert use("list_notes", scope="ml", kind="pdf") == "Looked in the folder ml.\nNothing found."
