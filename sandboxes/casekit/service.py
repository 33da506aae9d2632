"""A customer's JSON service. It keeps its state on disk, since it restarts between commands."""

from __future__ import annotations

import argparse
import json
import socketserver
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

MAX_BODY_BYTES = 4 * 2**20


class Request(NamedTuple):
    mode: str  # "dev" during the work, "prod" while grading
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: Any
    log: Callable[[Any], None]  # adds one JSON line to the service's log


def read_log(path: str | Path) -> list[Any]:
    """The lines that a service has logged, in order."""
    lines = Path(path).read_bytes().splitlines() if Path(path).exists() else []
    return [json.loads(line) for line in lines]


def read_state(state_dir: str | Path) -> Any:
    """A service's state as of its last reply."""
    return json.loads(Path(state_dir, "state.json").read_bytes())


def serve(
    initial: Callable[[str], Any], handle: Callable[[Any, Request], tuple[int | None, Any]]
) -> None:
    """Answer requests one at a time, for ever.

    `initial(mode)` gives the first state, as JSON data. `handle(state, request)` may change it
    in place, and gives a status and a JSON reply; a status of None drops the connection. The
    state is saved after every request, so keep in it only what changes.
    """
    parser = argparse.ArgumentParser()
    for flag in ("--port", "--mode", "--state-dir", "--log"):
        parser.add_argument(flag, required=True)
    args = parser.parse_args()
    store = Path(args.state_dir, "state.json")
    saved = store.read_text() if store.exists() else ""
    state = json.loads(saved) if saved else initial(args.mode)

    def save() -> None:
        nonlocal saved
        text = json.dumps(state)
        if text != saved:
            store.with_suffix(".new").write_text(text)
            store.with_suffix(".new").replace(store)
            saved = text

    def log(entry: Any) -> None:
        with open(args.log, "a") as file:
            file.write(json.dumps(entry) + "\n")

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def answer(self) -> None:
            status, reply = self.outcome()
            save()
            if status is not None:
                payload = json.dumps(reply).encode()
                self.send_response_only(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(payload)))
                self.end_headers()
                self.wfile.write(payload)

        def outcome(self) -> tuple[int | None, Any]:
            url = urlsplit(self.path)
            headers = {name.lower(): value for name, value in self.headers.items()}
            try:
                size = int(headers.get("content-length", 0))
                if not 0 <= size <= MAX_BODY_BYTES:
                    return 413, {"error": "the request is too large"}
                body = json.loads(self.rfile.read(size)) if size else None
                query = dict(parse_qsl(url.query))
                request = Request(args.mode, self.command, url.path, query, headers, body, log)
                return handle(state, request)
            except (ValueError, LookupError, TypeError, AttributeError):
                # No detail: an exception's text could quote the case's hidden data.
                return 400, {"error": "malformed request"}

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

        def log_message(self, format: str, *args: Any) -> None:
            """Say nothing: the case logs what it needs."""

    class Server(socketserver.TCPServer):
        allow_reuse_address = True
        request_queue_size = 128

    save()
    Server(("127.0.0.1", int(args.port)), Handler).serve_forever()
