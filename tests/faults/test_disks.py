"""Real file systems that are full or read-only, in a mount namespace of the test's own."""

import contextlib
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.command import MINDLAKE
from tests.support.files import snapshot, write
from tests.support.loopback import call

UNSHARE = ["unshare", "--map-root-user", "--mount"]
NOTE = "The first version of a note with enough words to edit safely.\n"
EDIT = call("edit_note", path="a.md", old_text="first", new_text="second")


class Disk:
    """A small file system at `folder`, which only commands run through this object see."""

    def __init__(self, folder, holder):
        self.folder = folder
        self.seen_from_here = Path(f"/proc/{holder.pid}/root{folder}")
        self._enter = [
            "nsenter",
            f"--target={holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]

    def run(self, *command):
        return subprocess.run(
            [*self._enter, *command], capture_output=True, text=True, stdin=subprocess.DEVNULL
        )

    def mindlake(self, *arguments):
        finished = self.run(MINDLAKE, *arguments, "--vault", str(self.folder / "vault"))
        assert "Traceback" not in finished.stderr
        return finished

    def fill(self):
        with contextlib.suppress(OSError), (self.seen_from_here / "ballast").open("wb", 0) as file:
            while True:
                file.write(bytes(4096))


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    script = f"mount -t tmpfs -o size=8m disk {shlex.quote(str(folder))} && echo && cat"
    if not shutil.which("unshare"):
        pytest.skip("this system has no mount namespaces")
    with subprocess.Popen(
        [*UNSHARE, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount file systems")
        mounted = Disk(folder, holder)
        write(mounted.seen_from_here, {"vault/a.md": NOTE})
        yield mounted


def test_a_full_disk_loses_nothing_and_all_works_once_there_is_room(disk, model, monkeypatch):
    monkeypatch.setenv("MINDLAKE_HOME", str(disk.folder / "home"))
    vault = disk.seen_from_here / "vault"
    assert disk.mindlake("ask", "What is there?").returncode == 0
    write(vault, {"b.md": "A walrus."})
    before = snapshot(vault)
    disk.fill()

    assert "disk is full" in disk.mindlake("search", "walrus").stderr
    asked = disk.mindlake("ask", "Edit it", "--continue", "--autonomy", "autonomous")
    assert (asked.returncode, "free space" in asked.stderr) == (1, True)
    assert snapshot(vault) == before

    (disk.seen_from_here / "ballast").unlink()
    assert "b.md" in disk.mindlake("search", "walrus").stdout
    model.will(EDIT)
    disk.mindlake("ask", "Edit it", "--continue", "--autonomy", "autonomous")
    assert "second" in (vault / "a.md").read_text()


def test_a_read_only_vault_is_searched_and_asked_and_a_change_says_why_not(disk, model):
    assert disk.run("mount", "-o", "remount,ro", str(disk.folder)).returncode == 0
    assert "a.md" in disk.mindlake("search", "version").stdout
    model.will(EDIT, call("create_note", path="b.md", text="New."), "It is read-only.")
    finished = disk.mindlake("ask", "Edit it", "--autonomy", "autonomous", "--json")
    answer = json.loads(finished.stdout)
    assert ["ead-only" in change["reason"] for change in answer["changes"]] == [True, True]
    assert "Chats/ cannot be written" in finished.stderr
