"""A language model as the gateway sees it, whoever provides it."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from fdeledger.engagement.terms import Endpoint, Prices

Json = dict[str, Any]

BYTES_A_TOKEN = 4  # for estimates, before the provider has counted
MAX_REPLY_TOKENS = 32_000
MAX_PROMPT_TOKENS = 144_000


class Completion(NamedTuple):
    message: Json
    finish: str = "stop"
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None


# The prompt is too long; the request is at fault in another way; the provider is failing for
# now, or is too slow; or our key, account or model name is wrong.
Failure = Literal["overflow", "rejected", "down", "timeout", "setup"]


class ModelError(Exception):
    """A call that gave no reply. The text holds no key."""

    def __init__(self, kind: Failure, text: str, retry_after: float | None = None) -> None:
        super().__init__(text)
        self.kind, self.retry_after = kind, retry_after


class Model(NamedTuple):
    """`complete(messages, settings, seconds)` makes one try, and changes no argument."""

    endpoint: Endpoint
    complete: Callable[[Sequence[Json], Json, float], Completion]
    prices: Prices | None = None
    max_reply_tokens: int | None = None
    max_prompt_tokens: int = MAX_PROMPT_TOKENS


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def dump(value: object) -> bytes:
    return _encode(value).encode(errors="replace")


def cost(prices: Prices, input_tokens: int, cached_tokens: int, output_tokens: int) -> float:
    cached_price = prices.input if prices.cached_input is None else prices.cached_input
    fresh = (input_tokens - cached_tokens) * prices.input
    return (fresh + cached_tokens * cached_price + output_tokens * prices.output) / 1e6
