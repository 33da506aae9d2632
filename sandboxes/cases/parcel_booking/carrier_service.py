"""The carrier's API over HTTP."""

from __future__ import annotations

from typing import Any

from carrier import respond, slot

from casekit.service import Request, serve


def handle(days: dict[str, Any], request: Request) -> tuple[int | None, Any]:
    if "x-request-time" not in request.headers:
        return 400, {"error": "X-Request-Time is required"}
    now = slot(request.headers["x-request-time"])
    request.log({"at": now, "method": request.method, "path": request.path[:80]})
    key = request.headers.get("idempotency-key")
    return respond(days, now, request.method, request.path, request.query, request.body, key)


if __name__ == "__main__":
    serve(lambda mode: {}, handle)
