"""Plays an agent that speaks ACP, or Claude Code, as its arguments and its prompt direct."""

import json
import os
import sys
import time
from pathlib import Path


def send(**message):
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def play_claude():
    if sys.argv[1:] == ["auth", "status"]:
        return send(loggedIn=False)
    seen = {
        "arguments": sys.argv[1:],
        "prompt": json.loads(input())["message"]["content"],
        "folder": [path.name for path in Path.cwd().iterdir()],
        "environment": sorted(os.environ),
        "mcp": json.loads(Path(sys.argv[sys.argv.index("--mcp-config") + 1]).read_text()),
    }
    send(type="stream_event", event={"delta": {"type": "text_delta", "text": json.dumps(seen)}})
    return send(type="result", is_error=False, session_id="s1", usage={"output_tokens": 5})


def play_acp(behaviour, vault):
    for line in sys.stdin:
        request = json.loads(line)
        reply = {"jsonrpc": "2.0", "id": request.get("id")}
        if request["method"] == "initialize":
            able = {"mcpCapabilities": {"http": True}}
            send(**reply, result={"protocolVersion": 1, "agentCapabilities": able})
        elif behaviour == "signed-out":
            send(**reply, error={"code": -32000, "message": "Authentication required"})
        elif request["method"] == "session/new":
            send(**reply, result={"sessionId": "s1"})
        elif behaviour == "slow":
            Path(vault, "note.md").write_text("By the agent.\n\nSecond.\n")
            while not Path(vault, ".finish").exists():
                time.sleep(0.05)
            send(**reply, result={"stopReason": "end_turn"})
        else:
            Path(vault, "note.md").write_text("Gone.\n")
            Path(vault, "other.md").unlink()
            send(**reply, result={"stopReason": "end_turn"})


if __name__ == "__main__":
    play_acp(*sys.argv[2:]) if sys.argv[1] == "acp" else play_claude()
