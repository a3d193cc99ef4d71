import os
from datetime import datetime

import pytest

from jupyter_mindlake import Vault
from jupyter_mindlake.index.host import IndexHost
from jupyter_mindlake.index.keeper import Keeper
from tests.support.files import code, markdown, notebook, pdf, write

STEPS = [code(f"step_{n} = prepare_the_features({n})", count=n + 1) for n in range(6)]
FILES = {
    "ml/churn.ipynb": notebook(
        markdown("# Churn model\nWhich customers will leave? #project/churn"),
        code("model = GradientBoosting().fit(train_frame)", "validation AUC 0.9137", count=1),
        code("frame['tenure']", count=2, error="KeyError: 'tenure_months'"),
        code("publish(model)"),
    ),
    "ml/sales.ipynb": notebook(*STEPS),
    "ml/sales-Copy1.ipynb": notebook(*STEPS, code("one_more_step()")),
    "ml/pair.ipynb": notebook(code("walrus = 1"), metadata={"jupytext": {"formats": "ipynb,py"}}),
    "ml/pair.py": "# %%\nwalrus = 1\n",
    "ml/long.ipynb": notebook(*(code(f"part{n}()\n" + "# filler\n" * 60) for n in range(300))),
    "notes/meeting.md": "---\ntags: [work]\npeople: [Ann Lee]\ndate: 2024-03-05\n---\n"
    "# Meeting\n\nAgenda first.\n\n## Decisions\n\nThe budget review covers customers. DEC-0054\n",
    "notes/diary.md": "---\ndate: 2023-01-10\n---\nReview the budget, @bob, at the cafe\u0301.\n",
    "notes/budget.md": "---\ndate: 2022-06-01\n---\nbudget budget budget\n",
    "notes/picture.md": f"Before ![](data:image/png;base64,{'QUJD' * 20_000}) after\n",
    "notes/secret.md": "---\nlocked: true\n---\nbudget zanzibar\n",
    "cafe\u0301/zh.md": "我们用梯度下降训练模型。",
    "cafe\u0301/ja.md": "東京で機械学習を勉強します。",
    "cafe\u0301/ko.md": "데이터베이스를 백업합니다.",
    "files/acme-invoice.pdf": pdf("Cover page", "Total for turbines"),
    "files/old-invoice.pdf": pdf("Paid"),
    "files/call.mp3": "",
    "data/dump.txt": "budget",
    ".gitignore": "data/",
    "broken.ipynb": "",
}


@pytest.fixture(scope="package")
def _library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    write(folder / "vault", FILES)
    long_ago = datetime(2020, 1, 15).timestamp()
    os.utime(folder / "vault/files/old-invoice.pdf", (long_ago, long_ago))
    with Vault(folder / "vault") as vault:
        yield vault


@pytest.fixture
def library(_library, home, monkeypatch):
    """One vault, and one worker, for the tests that change nothing."""
    monkeypatch.setenv("MINDLAKE_HOME", str(_library.root.parent / "home"))
    return _library


@pytest.fixture
def start_host(root, monkeypatch):
    """Starts the worker's object in this process, without its endless thread."""
    monkeypatch.setattr(Keeper, "_keep_up", lambda _: None)
    return lambda: IndexHost(root)
