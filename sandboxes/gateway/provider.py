"""Real providers, through litellm. Only this module and `endpoints` ever hold a key."""

import copy
import functools
import json
import logging
import os
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fdeledger.engagement.terms import Endpoint, Prices

from .model import (
    BYTES_A_TOKEN,
    MAX_PROMPT_TOKENS,
    Completion,
    Failure,
    Json,
    Model,
    ModelError,
    cost,
    dump,
)

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_FAILURES: dict[int, Failure] = {
    **dict.fromkeys((400, 413, 422), "rejected"),
    **dict.fromkeys((401, 402, 403, 404), "setup"),
}
# Some providers need their own reasoning sent back with the next turn.
MESSAGE_FIELDS = ("role", "content", "tool_calls", "reasoning_content", "thinking_blocks")


@functools.cache
def library() -> Any:
    """litellm, which takes seconds to import. Left alone it fetches prices and loads `.env`."""
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION")
    warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier", module="pydantic")
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").disabled = True  # it logs providers' errors, which can hold keys
    return litellm


def redacted(text: str, endpoint: Endpoint) -> str:
    for name, value in os.environ.items():
        secret = value.strip()
        if len(secret) >= 8 and (name == endpoint.key_variable or _SECRET_NAME.search(name)):
            text = text.replace(secret, "[key]")
    return text


def key(endpoint: Endpoint) -> str | None:
    """None leaves it to the provider's usual variable, which an `api_base` is never sent."""
    if endpoint.key_variable is None:
        return "none" if endpoint.api_base else None
    if found := os.environ.get(endpoint.key_variable, "").strip():
        return found
    raise ModelError("setup", f"Set {endpoint.key_variable} to the key for {endpoint.model}.")


def listed(endpoint: Endpoint) -> Json:
    """What litellm's list says of this model, if anything."""
    with suppress(Exception):  # the type varies with the provider and the release
        return dict(library().get_model_info(endpoint.model, api_base=endpoint.api_base))
    return {}


def _listed_prices(facts: Json) -> Prices | None:
    """litellm gives 0 for some models that it has no price for, so 0 counts as unknown."""
    read, written = facts.get("input_cost_per_token"), facts.get("output_cost_per_token")
    return Prices(input=read * 1e6, output=written * 1e6) if read and written else None


def _failure(error: Exception, endpoint: Endpoint) -> ModelError:
    litellm = library()
    kind = _FAILURES.get(getattr(error, "status_code", 0), "down")
    if isinstance(error, litellm.ContextWindowExceededError):
        kind = "overflow"
    elif isinstance(error, litellm.Timeout):
        kind = "timeout"
    elif isinstance(error, litellm.UnsupportedParamsError) and endpoint.parameters:
        kind = "setup"
    after = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    text = redacted(str(error), endpoint)[:2000].encode(errors="replace").decode()
    return ModelError(kind, text, float(after) if after.isdecimal() else None)


def _counted(usage: Any) -> bool:
    """A vendor's own endpoint does the counting, and must not lower its spend by it."""
    if not usage or not usage.prompt_tokens:
        return False
    cached = getattr(usage.prompt_tokens_details, "cached_tokens", None)
    counts = usage.prompt_tokens, usage.completion_tokens or 0, cached or 0
    return all(isinstance(count, int) and 0 <= count < 2**31 for count in counts)


def _complete(
    endpoint: Endpoint, priced: bool, messages: Sequence[Json], settings: Json, seconds: float
) -> Completion:
    litellm, api_key = library(), key(endpoint)
    try:
        response = litellm.completion(
            model=endpoint.model,
            api_base=endpoint.api_base,
            api_key=api_key,
            timeout=seconds,
            max_retries=0,  # each try is ours to record
            **copy.deepcopy({"messages": list(messages), **settings}),
        )
        choice = response.choices[0]
    except Exception as error:
        raise _failure(error, endpoint) from None
    whole = choice.message.model_dump(exclude_none=True, warnings=False)
    said = dump({name: whole[name] for name in MESSAGE_FIELDS if whole.get(name)})
    message, finish = json.loads(redacted(said.decode(), endpoint)), str(choice.finish_reason)
    usage: Any = getattr(response, "usage", None)
    if not _counted(usage):  # the token cap holds it by estimate
        read = len(dump([messages, settings])) // BYTES_A_TOKEN
        return Completion(message, finish, read, 0, len(said) // BYTES_A_TOKEN)
    cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
    tokens = usage.prompt_tokens, min(cached, usage.prompt_tokens), usage.completion_tokens or 0
    usd = None
    if endpoint.prices:
        usd = cost(endpoint.prices, *tokens)
    elif priced:
        with suppress(Exception):  # the reply has been paid for: keep it, at an unknown cost
            usd = sum(litellm.cost_per_token(endpoint.model, *tokens[::2], usage_object=usage))
    return Completion(message, finish, *tokens, usd)


def connect(endpoint: Endpoint) -> Model:
    facts = listed(endpoint)
    prices = endpoint.prices or _listed_prices(facts)
    window = facts.get("max_input_tokens") or 2 * MAX_PROMPT_TOKENS
    longest = facts.get("max_output_tokens")
    return Model(
        endpoint,
        functools.partial(_complete, endpoint, prices is not None),
        prices,
        longest and min(longest, window // 4),  # prompt and reply share the window
        min(MAX_PROMPT_TOKENS, window * 3 // 4),
    )
