"""These tests share one vault and its worker, which each of them fills afresh."""

import shutil

import pytest

from jupyter_mindlake import Vault


@pytest.fixture(scope="package")
def shared_vault(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MINDLAKE_HOME", str(tmp_path_factory.mktemp("home")))
        with Vault(tmp_path_factory.mktemp("vault")) as opened:
            opened.health()  # starts the workers, with this home
            yield opened


@pytest.fixture
def vault(shared_vault):
    for each in shared_vault.root.iterdir():
        shutil.rmtree(each) if each.is_dir() else each.unlink()
    return shared_vault


@pytest.fixture
def root(vault):
    return vault.root
