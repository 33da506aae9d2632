"""Calls to language models, recorded once so that replay calls nothing."""

from collections.abc import Iterator
from typing import Literal

from ..base import BlobRef, Digest, Event, refs

# The agent itself; the router; the delivered system, during the work or in grading; the grader.
Purpose = Literal["agent", "router", "system", "grading_system", "grader"]


class ModelCalled(Event):
    """The request's messages are the first `shared` of this purpose's last call, then `messages`.

    So a conversation's record grows with its length and not with the square of it.
    """

    type: Literal["model.called.v1"] = "model.called.v1"
    purpose: Purpose
    model: str
    settings: Digest  # the request without its messages, as JSON
    shared: int = 0
    messages: tuple[Digest, ...]
    fingerprint: Digest | None = None  # of a sandbox's request, for re-execution; it names no blob
    reply: Digest  # `{message, finish}` as JSON, or the error's text if `failed`
    failed: bool = False
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float | None  # None is unknown, never free
    seconds: float

    def blobs(self) -> Iterator[BlobRef]:
        return refs("model", self.settings, *self.messages, self.reply)
