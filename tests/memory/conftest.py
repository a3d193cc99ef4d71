import datetime
import os
import time

import pytest

from jupyter_mindlake.connections.api.model import ApiModel
from tests.support.files import write


class Work:
    """A vault with captures on, and a clock that the test sets."""

    def __init__(self, vault, monkeypatch):
        self.vault, self.root = vault, vault.root
        self.at("2026-03-02 08:00")  # a Monday
        monkeypatch.setattr(time, "time", lambda: self.now)

    def at(self, moment):
        self.now = datetime.datetime.fromisoformat(moment).timestamp()

    def configure(self, **changes):
        self.vault.call("configure", changes=changes)
        self.vault.call("capture_now")

    def save(self, path, content):
        self.now += 60
        write(self.root, {path: content})
        os.utime(self.root / path, (self.now, self.now))
        self.vault.call("capture_now")

    def captures(self, query="", **more):
        found = self.vault.call("search_captures", query=query, **more)
        return [each["capture"] for each in found]

    def tool(self, name, /, **arguments):
        """What an MCP client that may make changes is told."""
        *_, result = self.vault.request(
            "call_tool", client="test", name=name, arguments=arguments, allow_changes=True
        )
        return result["text"]

    def sync(self):
        return list(self.vault.request("sync_wiki"))[-1]

    def text(self, path):
        return (self.root / path).read_text(encoding="utf-8")


@pytest.fixture
def idle(vault, monkeypatch):
    """With captures still off."""
    work = Work(vault, monkeypatch)
    work.configure(autonomy="autonomous")
    return work


@pytest.fixture
def work(idle):
    idle.configure(captures=True, wiki_sync=True)
    return idle


@pytest.fixture
def small(model, monkeypatch):
    monkeypatch.setattr(ApiModel, "is_small", True)
    return model
