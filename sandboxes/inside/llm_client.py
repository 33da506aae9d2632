"""A language model for this system, within an allowance of calls and money."""

from __future__ import annotations

import json
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any


class LLMError(RuntimeError):
    """The model did not answer. The system has to carry on without it."""


def _request(body: dict[str, Any] | None, timeout: float) -> dict[str, Any]:
    url = json.loads((Path(__file__).parent / "config" / "llm.json").read_text())["url"]
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request, timeout=timeout) as response:
            reply: dict[str, Any] = json.load(response)
            return reply
    except urllib.error.HTTPError as error:
        raise LLMError(f"{error.code}: {json.load(error).get('error')}") from None
    except OSError as error:
        raise LLMError(f"the model cannot be reached: {error}") from None


def chat(
    messages: list[dict[str, str]],
    max_tokens: int = 400,
    temperature: float = 0.0,
    json_mode: bool = False,
    timeout: float = 120,
) -> str:
    """The model's reply to a list of `{"role", "content"}` messages."""
    options = {"max_tokens": max_tokens, "temperature": temperature, "json_mode": json_mode}
    return str(_request({"messages": messages, **options}, timeout)["text"])


def budget() -> dict[str, Any]:
    """`calls`, `max_calls`, `usd`, `max_usd` and `model`."""
    return _request(None, 30)
