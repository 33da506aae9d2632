"""Client for the billing bridge. Failures raise OSError."""

import json
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

_URL = json.loads((Path(__file__).parent / "config/services.json").read_text())["billing"]["url"]
_OPENER = build_opener(ProxyHandler({}))


def _send(method, path, data=None):
    with _OPENER.open(Request(_URL + path, data, method=method), timeout=10) as reply:
        return json.load(reply)


def get(path):
    return _send("GET", path)


def post(path, body=None):
    return _send("POST", path, json.dumps(body or {}).encode())


def legacy_rows():
    page = 1
    while page:
        reply = get(f"/coinbox/accounts?page={page}")
        yield from reply["rows"]
        page = reply["next_page"]
