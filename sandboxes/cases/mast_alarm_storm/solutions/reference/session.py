"""Calls to the element manager that are safe to repeat."""

from __future__ import annotations

import json
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request

from .oss import OPENER, base_url


def _send(request: Request) -> dict[str, Any]:
    for _ in range(4):
        try:
            with OPENER.open(request, timeout=5) as reply:
                return json.load(reply)
        except HTTPError as error:
            if error.code != 503:
                break
        except (OSError, HTTPException):
            continue
    return {}


def get(path: str, **query: Any) -> dict[str, Any]:
    return _send(Request(f"{base_url()}{path}?{urlencode(query)}"))


def order(path: str, **body: str) -> None:
    headers = {"Idempotency-Key": f"{path}/{body['storm']}/{body['site']}"}
    _send(Request(base_url() + path, json.dumps(body).encode(), headers))
