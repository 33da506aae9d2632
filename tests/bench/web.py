"""Questions over REST. The client shares the machine, so it is as light as it can be."""

import json
import re
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

from ingest.runs.session import Caller
from tests import support
from tests.service import support as service

from . import corpus, rig
from .rig import Row, race, timed

CLIENTS = 8
UNLIMITED = {"FDELEDGER_REQUESTS_A_MINUTE": "10000000"}


def _post(port, path, token, times):
    with socket.create_connection(("127.0.0.1", port), 60) as line:
        for _ in range(times):
            key = uuid.uuid4()
            body = json.dumps({"to": "ben", "text": f"{corpus.QUESTION} {key}"})
            line.sendall(
                f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
                f"Idempotency-Key: {key}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head, _, reply = line.recv(65536).partition(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), (head, reply)
            if missing := int(re.search(rb"(?i)content-length: (\d+)", head)[1]) - len(reply):
                line.recv(missing, socket.MSG_WAITALL)


def rest():
    runs = [support.start(Caller("web", "bench")) for _ in range(CLIENTS)]
    tokens = {run: service.grant("participant", "web", run, run=run).secret for run in runs}
    settings = {"DJANGO_SETTINGS_MODULE": "tests.bench.web_settings", **UNLIMITED}
    with (
        rig.sealing(),
        service.serving("--web-only", env=settings) as server,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        port = int(server.url.rpartition(":")[2])

        def rate(path, times):
            def client(run):
                _post(port, path.format(run), tokens[run], times)

            return CLIENTS * times / timed(lambda: list(clients.map(client, runs)))

        rates = race(lambda: rate("/api/v1/runs/{}/questions/", 60), lambda: rate("/empty/", 200))
    yield Row("A question over REST, 8 clients", "an empty DRF view", "requests", *rates, 0.15)
