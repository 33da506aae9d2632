"""HTTP at a door: one request to a connection."""

import socket
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from fdeledger.documents import explain

from ..doors import Door
from .model import dump

MAX_REQUEST_BYTES = 16 * 2**20
READ_SECONDS = 30

Shape = TypeVar("Shape", bound=BaseModel)


class Response(NamedTuple):
    body: bytes
    status: int = 200
    content_type: str = "application/json"
    then: Exception | None = None  # our own fault, raised once the caller has had its answer


class Refused(Exception):
    def __init__(self, status: int, text: str, then: Exception | None = None) -> None:
        super().__init__(text)
        self.status, self.then = status, then


# By method and path.
Routes = Mapping[tuple[str, str], Callable[[bytes], Response]]


def parse(shape: type[Shape], body: bytes) -> Shape:
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        raise Refused(400, str(explain(error, "The request"))) from None


def _respond(routes: Routes, method: str, path: str, read: Callable[[], bytes]) -> Response:
    try:
        body = read()
        if (method, path) not in routes:
            raise Refused(404, f"This gateway serves: {', '.join(map(' '.join, routes))}.")
        return routes[method, path](body)
    except Refused as refusal:
        text = str(refusal)
        # OpenAI's clients expect an object, and `llm_client.py` a string.
        error = {"message": text, "code": refusal.status} if path.startswith("/v1/") else text
        return Response(dump({"error": error}), refusal.status, then=refusal.then)


def door(routes: Routes) -> Door:
    def answer(connection: socket.socket) -> None:
        from http.server import BaseHTTPRequestHandler  # slow to import, and seldom needed

        class Handler(BaseHTTPRequestHandler):
            timeout = READ_SECONDS

            def _read(self) -> bytes:
                length = self.headers.get("Content-Length", "0")
                if "Transfer-Encoding" in self.headers or not length.isdecimal():
                    raise Refused(411, "Give the request a Content-Length.")
                if len(length) > 10 or int(length) > MAX_REQUEST_BYTES:
                    raise Refused(413, f"A request may have {MAX_REQUEST_BYTES} bytes at most.")
                return self.rfile.read(int(length))

            def do_GET(self) -> None:
                reply = _respond(routes, self.command, self.path.partition("?")[0], self._read)
                faults.extend(filter(None, [reply.then]))
                self.send_response(reply.status)
                self.send_header("Content-Type", reply.content_type)
                self.send_header("Content-Length", str(len(reply.body)))
                self.send_header("X-Should-Retry", "false")  # the gateway has done the retrying
                self.end_headers()
                self.wfile.write(reply.body)

            def do_POST(self) -> None:
                self.do_GET()

            def log_message(self, format: str, *args: object) -> None:
                pass

        faults: list[Exception] = []
        try:
            Handler(connection, ("", 0), None)  # type: ignore[arg-type]
        finally:
            if faults:  # even if the caller has hung up
                raise faults[0]

    return answer
