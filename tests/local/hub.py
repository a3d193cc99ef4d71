"""A model hub on loopback, which can stall halfway through the weights."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.fetched, self.flowing = files, [], threading.Event()
        self.status = 200
        """Any other is the answer to every request. Zero drops the connection."""
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A cancelled download breaks its connection."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        files = self.server.files
        if not self.server.status:
            return None
        if self.server.status != 200:
            return self._send(b"", self.server.status)
        if "gated" in self.path:
            return self._send(b"", 403, {"X-Error-Code": "GatedRepo"})
        if "/tree/" in self.path:
            listing = [
                {"type": "file", "path": n, "size": len(d), "oid": hashlib.sha1(d).hexdigest()}
                for n, d in files.items()
            ]
            return self._send(json.dumps(listing).encode())
        if self.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in files]
            return self._send(
                json.dumps({"id": "tiny/gemma", "sha": COMMIT, "siblings": siblings}).encode()
            )
        name = self.path.rpartition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        if self.command == "GET":
            self.server.fetched.append((name, start))
        headers = {"ETag": hashlib.sha256(files[name]).hexdigest(), "X-Repo-Commit": COMMIT}
        return self._send(files[name][start:], 206 if start else 200, headers)

    do_HEAD = do_GET  # noqa: N815

    def _send(self, body, status=200, headers=None):
        self.send_response(status)
        for header in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:12_000_000])
            if body[12_000_000:]:
                self.server.flowing.wait(60)
                self.wfile.write(body[12_000_000:])

    def log_message(self, *_):
        pass


def create_hub_files():
    """Enough of a model to download. Its weights are large enough for the hub to stall."""
    weights = bytes(range(256)) * 80_000
    entry = {"dtype": "U8", "shape": [len(weights)], "data_offsets": [0, len(weights)]}
    header = json.dumps({"weights": entry}).encode()
    return {
        "config.json": b"{}",
        "tokenizer_config.json": b"{ }",
        "model.safetensors": len(header).to_bytes(8, "little") + header + weights,
        "modeling.py": b"1",
    }
