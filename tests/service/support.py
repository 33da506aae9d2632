"""Tokens, clients, campaigns and a live server, for any test of the web service."""

import io
import json
import os
import re
import subprocess
import tempfile
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from django.test import Client

from fdeledger.accounts import Principal, grants
from ingest import own_cases
from ingest.runs.session import Caller
from sandboxes.case import Case
from tests.support import FDELEDGER, TOY

API = "/api/v1/"
PLAN = """
name = "pilot"
purpose = "{purpose}"
tasks = ["corner_bakery/{variant}"]
levels = {levels}
router = "patterns"
{more}
[[agents]]
name = "acme"
kind = "remote"
[[agents]]
name = "rival"
kind = "remote"
"""
SOLUTION = "def plan(order):\n    return [order['loaves'] + 30, order['early']]\n"


def grant(role, org="default", account=None, **terms):
    operator = Principal(org, "operator", "administrator", "test")
    return grants.issue(operator, grants.Wanted(account=account or role, role=role, **terms))


class JsonClient(Client):
    def post(self, path, data=None, content_type="application/json", **options):
        return super().post(path, data or {}, content_type, **options)


def client(role, org="default", account=None, **terms):
    """A client with a new token. It posts JSON unless told another content type."""
    secret = grant(role, org, account, **terms).secret
    return JsonClient(headers={"Authorization": f"Bearer {secret}"}, SERVER_NAME="localhost")


def browser(role, org="default", account=None):
    """A client that is signed in as a new person."""
    name = account or f"{role} of {org}"
    invited = grant(role, org, name, credential="invitation")
    signed_in = Client(SERVER_NAME="localhost")
    signed_in.force_login(grants.accept(invited.secret, name, "a long enough password"))
    return signed_in


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def refused(response, status):
    """The message of an error, which must have this status and the one shape."""
    assert response.status_code == status, response.content
    assert set(response.json()["error"]) == {"code", "message"}
    return response.json()["error"]["message"]


def store_toy(org="default", folder=TOY):
    """Make the small case the organisation's own, without the time that validation takes."""
    with mock.patch("grading.admission.validate", return_value=()):
        own_cases.add(Caller(org, "test"), Case.from_folder(folder))


def plan(purpose="development", variant="base", levels=("L3",), more=""):
    return PLAN.format(purpose=purpose, variant=variant, levels=json.dumps(levels), more=more)


def register(auditor, **terms):
    return ok(auditor.post(f"{API}campaigns/", plan(**terms), "text/plain"))["campaign"]


def claim(participant, campaign):
    return ok(participant.post(f"{API}campaigns/{campaign}/claim/"))["run"]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return buffer.getvalue()


def eventually(check, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


class Server(NamedTuple):
    url: str
    process: subprocess.Popen
    output: Path
    log: Path


@contextmanager
def serving(*options, env=None):
    """`fdeledger serve` on a free loopback port, with the test's database."""
    with tempfile.TemporaryDirectory() as folder:
        output, log = Path(folder, "output"), Path(folder, "log")
        with output.open("w") as stdout, log.open("w") as stderr:
            process = subprocess.Popen(
                [*FDELEDGER, "serve", "--port", "0", *options],
                stdout=stdout,
                stderr=stderr,
                env={**os.environ, **(env or {})},
            )
        try:
            eventually(lambda: output.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            url = re.search(r"Serving at (\S+)/", output.read_text())[1]
            yield Server(url, process, output, log)
        finally:
            process.terminate()
            process.wait(60)


def call_tool(sender, name, arguments):
    params = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return sender.post("/mcp", message, headers={"Accept": "application/json, text/event-stream"})
