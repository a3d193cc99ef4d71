import pytest

from jupyter_mindlake import MindlakeError
from tests.support.files import write


def test_a_chat_is_carried_on_in_its_own_scope_only(root, vault, model):
    write(root, {"trips/ferry.md": "It leaves at nine.", "other.md": "x"})
    vault.ask("When does the ferry leave?", scope="trips", chat="new")
    vault.ask("Which days?", scope="./trips/", chat="latest")
    assert [chat["questions"] for chat in vault.call("chats")] == [2]
    with pytest.raises(MindlakeError, match="keeps the scope"):
        vault.ask("And here?", scope="other.md", chat="latest")
