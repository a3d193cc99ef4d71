import pytest

from tests.changes.bench import Bench


@pytest.fixture
def bench(root, tmp_path):
    return Bench(root, tmp_path / "state")
