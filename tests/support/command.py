"""Running `mindlake` as a user does."""

import json
import subprocess
import sys
from pathlib import Path

MINDLAKE = str(Path(sys.executable).with_name("mindlake"))
PEERS = Path(sys.prefix) / "peers" / "node_modules"


def mindlake(root, *arguments):
    return subprocess.run(
        [MINDLAKE, *arguments], cwd=root, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )


def mindlake_json(root, *arguments):
    finished = mindlake(root, *arguments, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)
