"""The scripted model's HTTP server. `Sandbox` runs it as `python -m tests.agents.model LOG`.

It prints its port once it listens, and serves until its standard input closes. The start and the end of each
request go to LOG as JSON lines.
"""

import itertools
import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.model import apis
from tests.agents.model.script import Turn

_numbers = itertools.count(1)


def _log(event, turn):
    entry = {
        "event": event,
        "time": time.time(),
        "number": turn.number,
        "aside": turn.is_aside,
        "after_tool": turn.after_tool,
        "prompt": turn.prompt,
        "earlier_answers": turn.earlier_answers,
        **({"tools": turn.tools, "results": turn.results} if turn.keyword == "DOCALL" else {}),
    }
    with open(sys.argv[1], "a") as log:
        log.write(json.dumps(entry) + "\n")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send_json({"data": [], "models": []})

    def do_HEAD(self):
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        path = self.path.partition("?")[0]
        if "count" in path.lower():
            self._send_json({"input_tokens": 10, "totalTokens": 10})
            return
        turn = Turn(next(_numbers), path, body)
        _log("start", turn)
        try:
            if turn.keyword == "DOFAIL":
                self._send_json({"error": {"type": "api_error", "message": "mock failure"}}, 500)
            elif turn.keyword == "DOREFUSE":
                error = {"type": "invalid_request_error", "message": "mock refusal"}
                self._send_json({"error": error}, int(turn.argument[:3]))
            elif body.get("stream") or "stream" in path:
                self._send_events(apis.stream(turn))
            else:
                self._send_json(apis.whole(turn))
        except ConnectionError:
            _log("dropped", turn)
        else:
            _log("end", turn)

    def _send_json(self, value, status=200):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _send_events(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            self.wfile.write(event.encode())

    def log_message(self, *arguments):
        """Keep requests off standard error."""


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
