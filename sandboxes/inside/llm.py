"""A language model for case code, over the recorded gateway."""

from __future__ import annotations

import http.client
import json
import math
import os
import socket
import time
from pathlib import Path
from typing import Any

_DOOR = "/run/doors/judge"


class Rejected(RuntimeError):
    """The gateway answered, with no reply from the model."""


def _post(body: dict[str, Any]) -> dict[str, Any]:
    connection = http.client.HTTPConnection("gateway")
    connection.sock = socket.socket(socket.AF_UNIX)
    try:
        connection.sock.connect(_DOOR)
        connection.request(
            "POST", "/chat", json.dumps(body, ensure_ascii=False).encode(errors="replace")
        )
        reply: dict[str, Any] = json.load(connection.getresponse())
    except (OSError, http.client.HTTPException) as error:
        raise RuntimeError(f"no model can be reached from here: {error}") from None
    finally:
        connection.close()
    if "error" in reply:
        raise Rejected(reply["error"])
    return reply


def chat(
    messages: list[dict[str, str]],
    model: str | None = None,
    max_tokens: int = 600,
    temperature: float = 0.0,
    json_mode: bool = False,
    log_path: str | Path | None = None,
    tag: str = "",
    retries: int = 3,
    timeout: float = 90,
) -> tuple[str, dict[str, Any]]:
    """The reply and its usage. The run, not the caller, fixes `model`, `retries` and `timeout`."""
    options = {"max_tokens": max_tokens, "temperature": temperature, "json_mode": json_mode}
    reply = _post({"messages": messages, **options})
    usage = {**reply["usage"], "tag": tag}
    if log_path:
        with open(log_path, "a", encoding="utf-8") as log:
            log.write(json.dumps({**usage, "ts": time.time()}) + "\n")
    return reply["text"], usage


def chat_json(
    messages: list[dict[str, str]], *args: Any, **options: Any
) -> tuple[dict[str, Any], dict[str, Any]]:
    """As `chat`, giving the JSON object in the reply."""
    text, usage = chat(messages, *args, **{**options, "json_mode": True})
    try:
        return json.loads(text[text.find("{") : text.rfind("}") + 1]), usage
    except ValueError:
        raise Rejected(f"the model's reply holds no JSON object: {text[:200]!r}") from None


def spend(log_path: str | Path) -> dict[str, Any]:
    """`calls` and `usd` in a log. Calls of unknown cost add nothing to `usd`."""
    lines = Path(log_path).read_text("utf-8").splitlines() if os.path.exists(log_path) else []
    return {"calls": len(lines), "usd": math.fsum(json.loads(line)["usd"] or 0 for line in lines)}
