"""SeaweedFS, a real S3-compatible server, on loopback."""

import contextlib
import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.jupyter import wait_until

WEED = shutil.which("weed") or shutil.which("weed", path=Path(sys.prefix) / "seaweedfs" / "bin")
RIGHTS = {"publisher": ["Admin", "Read", "List", "Write"], "reader": ["Read", "List"]}


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


class ObjectStore:
    def __init__(self, folder):
        folder.mkdir()
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": name}], "actions": may}
            for name, may in RIGHTS.items()
        ]
        (folder / "s3.json").write_text(json.dumps({"identities": identities}))
        names = [
            f"{part}.port{kind}"
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        ]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        command = [
            *(WEED, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=."),
            *("-master.telemetry=false", "-s3.port.iceberg=0", "-s3.config=s3.json"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=20", "-master.raftHashicorp"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self.filer = f"http://127.0.0.1:{ports['filer.port']}"
        wait_until(self._make_bucket)

    def environment(self, user):
        return {
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": user,
            "AWS_ENDPOINT": self.url,
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
        }

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _make_bucket(self):
        with contextlib.suppress(httpx2.TransportError), httpx2.Client(trust_env=False) as http:
            return http.get(self.url) and http.post(f"{self.filer}/buckets/team/").is_success
        return False
