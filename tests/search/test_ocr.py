import base64
import io
import os

import pytest

from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.notes.formats import OCR_INSTALLED
from tests.search.probes import copy_embedding_model, paths
from tests.support.files import code, notebook, write
from tests.support.jupyter import wait_until

pytestmark = pytest.mark.skipif(not OCR_INSTALLED, reason="needs the ocr extra")

NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo":
        raise OSError("no network")

sys.addaudithook(refuse)
"""


def picture(text, file_type="PNG", background="white"):
    from PIL import Image, ImageDraw

    image, data = Image.new("RGBA", (480, 120), background), io.BytesIO()
    ImageDraw.Draw(image).text((20, 30), text, fill="black", font_size=44)
    (image if file_type == "PNG" else image.convert("RGB")).save(data, file_type)
    return data.getvalue()


@pytest.fixture
def shadow(tmp_path, monkeypatch):
    """Gives worker processes a module of the test's own."""
    folder = tmp_path / "modules"
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return lambda name, source: write(folder, {f"{name}.py": source})


def test_images_scans_and_plots_are_read_offline(root, vault, shadow):
    shadow("sitecustomize", NO_NETWORK)
    data = {
        "image/png": base64.b64encode(picture("Monthly revenue", background=(0, 0, 0, 0))).decode()
    }
    plot = {**code("plot()"), "outputs": [{"output_type": "display_data", "data": data}]}
    write(root, {"a.png": picture("Whiteboard"), "b.pdf": picture("Receipt", "PDF")})
    write(root, {"c.ipynb": notebook(code("x"), plot), "d.png": "damaged"})
    status = vault.index()
    assert (status.notes, [each.path for each in status.skipped]) == (3, ["d.png"])
    assert paths(vault.search("whiteboard")) == ["a.png"]
    assert vault.search("receipt")[0].matches[0].place.page == 1
    assert [(hit.path, hit.cell) for hit in vault.search("revenue")] == [("c.ipynb", 1)]


def test_slow_ocr_holds_up_neither_search_nor_embedding(root, vault, shadow, tmp_path):
    started = tmp_path / "started"
    shadow("rapidocr", f"import time\nopen({str(started)!r}, 'w').close()\ntime.sleep(600)")
    model = copy_embedding_model(tmp_path / "model")
    write(root, {"a.png": picture("Whiteboard")})
    vault.search("anything")
    wait_until(started.exists)
    write(root, {"b.md": "The puppy barked."})
    SettingsStore(Policy()).update({"meaning": True, "embedding_model": model})
    wait_until(lambda: paths(vault.search("dog")) == ["b.md"])


def test_ocr_that_cannot_start_is_reported(root, vault, shadow):
    shadow("rapidocr", "raise ImportError('libGL.so.1 is missing')")
    write(root, {"a.png": picture("Whiteboard"), "b.md": "apple"})
    status = vault.index()
    assert status.notes == 1
    assert "libGL" in status.problem


def test_a_picture_is_skipped_until_the_extra_is_installed(root, start_host, monkeypatch):
    write(root, {"a.png": picture("Whiteboard")})
    with monkeypatch.context() as without_ocr:
        for module in ("catalog", "indexer"):
            without_ocr.setattr(f"jupyter_mindlake.index.{module}.OCR_INSTALLED", False)
        (skipped,) = start_host().complete(None, rebuild=False).skipped
    assert "ocr extra" in skipped.reason
    status = start_host().complete(None, rebuild=False)
    assert (status.notes, status.skipped) == (1, [])
