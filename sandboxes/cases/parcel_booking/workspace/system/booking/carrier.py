"""HTTP client for the Kestrova collections API."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

SERVICES = Path(__file__).resolve().parent.parent / "config" / "services.json"


def connect(now):
    """Give send(method, path, body, key) -> (status, reply). Status 0 means that no reply came."""
    address = urlsplit(json.loads(SERVICES.read_text())["carrier"]["url"]).netloc

    def send(method, path, body=None, key=None):
        headers = {"X-Request-Time": now, "Content-Type": "application/json"}
        if key:
            headers["Idempotency-Key"] = key
        connection = http.client.HTTPConnection(address, timeout=10)
        try:
            connection.request(method, path, json.dumps(body).encode() if body else None, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        except (OSError, http.client.HTTPException):
            return 0, {}
        finally:
            connection.close()

    return send
