import json
from urllib.request import ProxyHandler, Request, build_opener

from .inventory import CONFIG

OPENER = build_opener(ProxyHandler({}))


def base_url():
    return json.loads((CONFIG / "services.json").read_text())["oss"]["url"].rstrip("/")


def post(path, body):
    # We had a retry here once. Two vans turned up at the same gate, so it came out again.
    try:
        with OPENER.open(Request(base_url() + path, json.dumps(body).encode()), timeout=5) as reply:
            return json.load(reply)
    except OSError:
        return None
