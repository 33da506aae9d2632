"""Naming a model, and refusing a wrong one before anything is registered or spent."""

import difflib
import os
import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from fdeledger.documents import explain
from fdeledger.engagement.base import Frozen
from fdeledger.engagement.terms import Endpoint
from fdeledger.errors import Invalid

from . import provider
from .model import ModelError

_KEY_NAME = re.compile(r"(?!FDELEDGER_SECRET|DJANGO_|DATABASE_|PG|REDIS_)[A-Z_][A-Z0-9_]*")
_LIST_THEIR_MODELS = ("openai", "hosted_vllm", "openai_like", "litellm_proxy", "lm_studio")
_SIGN_IN = ("github_copilot/", "chatgpt/")  # litellm would wait for someone to use a browser


class Parameters(Frozen):
    """All that an endpoint's `parameters` may hold. They are recorded, so none is a secret."""

    timeout: PositiveFloat | None = None  # seconds for one try
    num_retries: NonNegativeInt | None = Field(None, le=100)
    max_tokens: PositiveInt | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    parallel_tool_calls: bool | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None
    api_version: str | None = None
    aws_region_name: str | None = Field(None, pattern=r"^[a-z0-9-]+$")
    thinking: dict[str, JsonValue] | None = None
    cache_control_injection_points: list[dict[str, JsonValue]] | None = None
    extra_body: dict[str, JsonValue] | None = None


def parameters(endpoint: Endpoint) -> Parameters:
    try:
        return Parameters.model_validate(endpoint.parameters)
    except ValidationError as error:
        raise explain(error, f"The parameters of {endpoint.model}") from None


def configured(role: Literal["router", "system"]) -> Endpoint | None:
    """The model that `FDELEDGER_<ROLE>_MODEL`, `_API_BASE` and `_KEY_VARIABLE` name."""
    prefix = f"FDELEDGER_{role.upper()}_"
    fields = {
        name: os.environ.get(prefix + name.upper(), "").strip() or None
        for name in ("model", "api_base", "key_variable")
    }
    try:
        return Endpoint.model_validate(fields) if fields["model"] else None
    except ValidationError as error:
        raise explain(error, prefix + "MODEL") from None


def check_written(endpoint: Endpoint) -> None:
    """Refuse what is wrong on any machine. Until this has passed, litellm must not see the name."""
    parameters(endpoint)
    if "://" in endpoint.model:  # litellm would send the provider's usual key there
        raise Invalid("A model's name cannot hold an address. Give the address as api_base.")
    if endpoint.model.startswith(_SIGN_IN):
        raise Invalid(f"{endpoint.model} needs a person to sign in. Use a provider with a key.")
    if endpoint.key_variable is not None and not _KEY_NAME.fullmatch(endpoint.key_variable):
        # The value is not repeated, since it may be the key itself.
        raise Invalid(
            f"The key_variable of {endpoint.model} must name an environment variable, in "
            "capitals, such as ACME_API_KEY, and none of the service's own settings."
        )
    if endpoint.api_base is not None:
        _check_address(endpoint.model, endpoint.api_base)


def check_endpoint(endpoint: Endpoint) -> None:
    """Raise `Invalid` for a wrong name, address, parameter or key. No model is called."""
    check_written(endpoint)
    try:
        key = provider.key(endpoint)
    except ModelError as missing:
        raise Invalid(str(missing)) from None
    litellm = provider.library()
    try:
        name, vendor = litellm.get_llm_provider(endpoint.model, api_base=endpoint.api_base)[:2]
    except Exception:  # the type varies with the provider
        raise _unknown(endpoint, "Write it as PROVIDER/NAME; in-house, as openai/NAME.") from None
    if endpoint.api_base:
        if vendor in _LIST_THEIR_MODELS:
            _check_served(endpoint, name, key)
    elif not endpoint.prices and not provider.listed(endpoint):
        raise _unknown(endpoint, "If it is new, give its prices; if in-house, its api_base.")
    elif missing_keys := litellm.validate_environment(endpoint.model, key)["missing_keys"]:
        raise Invalid(f"Set {' and '.join(missing_keys)} to use {endpoint.model}.")


def _unknown(endpoint: Endpoint, remedy: str) -> Invalid:
    names = provider.library().model_cost
    near = difflib.get_close_matches(endpoint.model.removeprefix("openai/"), names, 3, 0.8)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    return Invalid(f"Unknown model {endpoint.model!r}.{hint} {remedy}")


def _check_address(model: str, address: str) -> None:
    try:
        url = urlsplit(address)
        sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        sound = False
    if not sound or "@" in url.netloc or url.query or not address.isprintable():
        raise Invalid(
            f"The api_base of {model} must be an http or https address with no password or "
            "query, such as http://localhost:8080/v1. Name a key in key_variable."
        )


def _check_served(endpoint: Endpoint, name: str, key: str | None) -> None:
    import httpx

    address = f"{endpoint.api_base}".rstrip("/")
    try:
        reply = httpx.get(
            f"{address}/models", headers={"Authorization": f"Bearer {key}"}, timeout=20
        )
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = type(error).__name__  # its text can quote the header
        raise Invalid(f"Cannot reach {address} ({cause}). Check api_base and the key.") from None
    if reply.status_code == 401:
        raise Invalid(
            f"{address} refused the key. Check {endpoint.key_variable or 'key_variable'}."
        )
    try:
        served = [str(model["id"]) for model in reply.json()["data"]]
    except (ValueError, LookupError, TypeError):
        return  # a server need not list its models
    if served and name not in served:
        choices = provider.redacted(", ".join(served[:20]), endpoint)
        raise Invalid(f"Unknown model {name!r} at {address}. It serves: {choices}.")
