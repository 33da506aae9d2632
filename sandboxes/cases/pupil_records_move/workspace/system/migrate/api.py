import json
import urllib.request
from pathlib import Path

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def config(name):
    return json.loads((Path(__file__).parent.parent / "config" / f"{name}.json").read_text())


def post(path, body, headers=None):
    request = urllib.request.Request(
        config("services")["lanternly"]["url"].rstrip("/") + path,
        json.dumps(body).encode(),
        {"Content-Type": "application/json", **(headers or {})},
    )
    with OPENER.open(request, timeout=20) as reply:
        return json.load(reply)
