"""Chat completions in OpenAI's shape, for a vendor's program. Only the fields here go on."""

import time
import uuid
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import AliasChoices, Field, JsonValue, PositiveInt

from fdeledger.engagement.script import Part

from . import web
from .line import Prompt
from .model import Completion, Json, dump
from .web import Response


class _Text(Part):
    type: Literal["text"]
    text: str
    cache_control: dict[str, str] | None = None


class _Inline(Part):
    # An address would be fetched, by us or by the provider: a way out of the sandbox.
    url: str = Field(pattern=r"^data:image/[a-z]+;base64,[A-Za-z0-9+/=]+$")


class _Image(Part):
    type: Literal["image_url"]
    image_url: _Inline


class _Invocation(Part):
    name: str
    arguments: str


class _ToolCall(Part):
    id: str
    type: Literal["function"] = "function"
    function: _Invocation


class _Message(Part):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Annotated[_Text | _Image, Field(discriminator="type")]] | None = None
    name: str | None = None
    tool_calls: list[_ToolCall] | None = None
    tool_call_id: str | None = None
    reasoning_content: str | None = None
    thinking_blocks: list[dict[str, str | None]] | None = None


class _Function(Part):
    name: str
    description: str | None = None
    parameters: dict[str, JsonValue] | None = None
    strict: bool | None = None


class _Tool(Part):
    """A provider's own tools, such as web search, would be a way out too."""

    type: Literal["function"]
    function: _Function


class _Settings(Part):
    tools: list[_Tool] | None = None
    tool_choice: Literal["auto", "none", "required"] | _Tool | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, JsonValue] | None = None
    max_tokens: PositiveInt | None = Field(
        None, validation_alias=AliasChoices("max_completion_tokens", "max_tokens")
    )
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    seed: int | None = None
    stop: str | list[str] | None = None
    reasoning_effort: str | None = None


class _StreamOptions(Part):
    include_usage: bool = False


class _Request(_Settings):
    messages: list[_Message] = Field(min_length=1, max_length=20_000)
    stream: bool | None = False
    stream_options: _StreamOptions | None = None


def _response(request: _Request, reply: Completion, model: str) -> Response:
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}
    message = {"role": "assistant", "content": None, **reply.message}
    usage = {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
    }
    if not request.stream:
        choices = [{"index": 0, "message": message, "finish_reason": reply.finish}]
        return Response(
            dump({**head, "object": "chat.completion", "choices": choices, "usage": usage})
        )
    if calls := message.get("tool_calls"):
        message["tool_calls"] = [{**call, "index": place} for place, call in enumerate(calls)]
    chunks: list[Json] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        for delta, finish in ((message, None), ({}, reply.finish))
    ]
    if request.stream_options and request.stream_options.include_usage:
        chunks.append({"choices": [], "usage": usage})
    lines = [dump({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    body = b"".join(b"data: " + line + b"\n\n" for line in [*lines, b"[DONE]"])
    return Response(body, content_type="text/event-stream")


def routes(model: str, call: Callable[[Prompt, Json], Completion]) -> web.Routes:
    """A reply is recorded whole before any of it is sent, so a stream comes all at once."""

    def complete(body: bytes) -> Response:
        request = web.parse(_Request, body)
        settings = request.model_dump(exclude_none=True, include=set(_Settings.model_fields))
        prompt = Prompt([message.model_dump(exclude_none=True) for message in request.messages])
        return _response(request, call(prompt, {**settings, "drop_params": True}), model)

    def models(_: bytes) -> Response:
        listed = {"id": model, "object": "model", "created": 0, "owned_by": "fdeledger"}
        return Response(dump({"object": "list", "data": [listed]}))

    return {("POST", "/v1/chat/completions"): complete, ("GET", "/v1/models"): models}
