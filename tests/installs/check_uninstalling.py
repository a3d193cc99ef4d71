import subprocess

from tests.support.jupyter import PYTHON


def test_jupyter_works_after_uninstalling(serve):
    subprocess.run([PYTHON, "-m", "pip", "uninstall", "--yes", "jupyter-mindlake"], check=True)
    server = serve()
    page = server.http.get("lab").raise_for_status()
    assert "mindlake" not in (page.text + server.log.read_text()).lower()
    assert server.http.post("mindlake/api/setup").status_code == 404
