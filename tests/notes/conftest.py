import pytest

from jupyter_mindlake.notes.reader import Reader
from tests.support.files import write


@pytest.fixture
def reader(root):
    return Reader(root)


@pytest.fixture
def read(root, reader):
    """Writes a file and reads it as a note."""

    def write_and_read(path, content):
        write(root, {path: content})
        return reader.read(path)

    return write_and_read
