"""HTTP servers on loopback that stand in for providers."""

import contextlib
import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: object


@dataclass
class Response:
    body: object = ""
    """Text, a JSON value, or an iterator of text to stream."""
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)


class Loopback:
    def __init__(self, respond):
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Received(self.command, self.path, headers, json.loads(data or "null"))
                requests.append(request)
                response = respond(request)
                body = response.body
                body = json.dumps(body) if isinstance(body, dict | list) else body
                with contextlib.suppress(ConnectionError):
                    self.send_response(response.status)
                    for header in {
                        "Content-Type": response.content_type,
                        **response.headers,
                    }.items():
                        self.send_header(*header)
                    self.end_headers()
                    for chunk in [body] if isinstance(body, str) else body:
                        self.wfile.write(chunk.encode())

            def do_GET(self):
                self.do_POST()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@dataclass
class Call:
    name: str
    arguments: dict | str


def call(name, /, **arguments):
    return Call(name, arguments)


class ScriptedModel(Loopback):
    """A Chat Completions endpoint that plays queued replies, and then says "Done."

    A reply is text, a `Call`, a `Response`, a function of the request that gives one, or a list of
    text, calls and `threading.Event`s, at which the stream waits.
    """

    def __init__(self):
        super().__init__(self._respond)
        self.replies = deque()

    def will(self, *replies):
        self.replies.extend(replies)

    @property
    def prompts(self):
        return [request.body for request in self.requests if request.method == "POST"]

    @property
    def heard(self):
        """Everything that was sent to it, as one text."""
        return json.dumps(self.prompts, ensure_ascii=False)

    @property
    def tool_results(self):
        """Those of the last prompt."""
        return [m["content"] for m in self.prompts[-1]["messages"] if m["role"] == "tool"]

    def _respond(self, request):
        if request.method == "GET":
            return Response({"data": [{"id": "scripted"}]})
        reply = self.replies.popleft() if self.replies else "Done."
        reply = reply(request.body) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        pieces = reply if isinstance(reply, list) else [reply]
        return Response(self._stream(pieces), content_type="text/event-stream")

    def _stream(self, pieces):
        for index, piece in enumerate(pieces):
            if isinstance(piece, threading.Event):
                piece.wait(60)
            elif isinstance(piece, Call):
                arguments = piece.arguments
                text = arguments if isinstance(arguments, str) else json.dumps(arguments)
                function = {"name": piece.name, "arguments": text}
                name = f"call{len(self.requests)}x{index}"
                yield chunk(
                    {
                        "tool_calls": [
                            {"index": index, "id": name, "type": "function", "function": function}
                        ]
                    }
                )
            else:
                yield chunk({"content": piece})
        finish = "tool_calls" if isinstance(pieces[-1], Call) else "stop"
        yield chunk(
            {}, finish, usage={"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        )
        yield "data: [DONE]\n\n"


def chunk(delta, finish=None, **more):
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
    data = {"id": "x", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    return f"data: {json.dumps({**data, 'choices': [choice], **more})}\n\n"
