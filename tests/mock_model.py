"""An OpenAI-compatible model on loopback.

    with MockModel(call("run_command", command="ls"), fail(429), say("Done.")) as model:
        endpoint = model.endpoint()  # in a plan: model = "openai/mock", api_base = model.url

Replies are given in order, and the last one repeats. A reply may be a function of the request.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from fdeledger.engagement.terms import Endpoint, Prices

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
PRICES = Prices(input=1, output=10)
USD_A_CALL = 0.0002


class Reply(NamedTuple):
    status: int
    body: object


HANG = Reply(0, None)  # no answer until the mock closes


def say(text, finish="stop", usage=USAGE, **fields):
    choice = {"message": {"role": "assistant", "content": text, **fields}, "finish_reason": finish}
    body = {"id": "mock", "object": "chat.completion", "created": 1, "model": "mock"}
    return Reply(200, {**body, "choices": [{"index": 0, **choice}], "usage": usage})


def calls(*pairs):
    """Parallel tool calls, each `(name, arguments)`. Arguments given as text are sent as is."""
    texts = [
        (name, given if isinstance(given, str) else json.dumps(given)) for name, given in pairs
    ]
    made = [
        {"id": f"call_{place}", "type": "function", "function": {"name": name, "arguments": text}}
        for place, (name, text) in enumerate(texts)
    ]
    return say(None, "tool_calls", tool_calls=made)


def call(name, **arguments):
    return calls((name, arguments))


def fail(status, message="The mock failed."):
    return Reply(status, {"error": {"message": message, "type": "error"}})


OVERFLOW = fail(400, "This model's maximum context length is 4096 tokens.")


def by_turn(*replies):
    """The nth reply to a conversation's nth turn, so that many runs can share one mock."""

    def reply(request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return replies[min(turn, len(replies) - 1)]

    return reply


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Reply(200, {"object": "list", "data": [{"id": "mock"}]}))

    def do_POST(self):
        mock = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with mock.lock:
            reply = mock.replies[min(len(mock.requests), len(mock.replies) - 1)]
            mock.requests.append(request)
            mock.keys.append(self.headers.get("Authorization"))
        while callable(reply):
            reply = reply(request)
        if reply is HANG:
            mock.closing.wait(120)
        else:
            self._send(reply)

    def _send(self, reply):
        if self.server.key and self.headers.get("Authorization") != f"Bearer {self.server.key}":
            reply = fail(401, f"Incorrect API key: {self.headers.get('Authorization')}")
        data = json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """`requests` and `keys` hold what was posted. With `key`, any other key is refused."""

    def __init__(self, *replies, key=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.key = replies or (say("Done."),), key
        self.requests, self.keys = [], []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def endpoint(self, **fields):
        return Endpoint(
            **{"model": "openai/mock", "api_base": self.url, "prices": PRICES, **fields}
        )

    def handle_error(self, *_):
        """Tests kill clients in the middle of a call."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
