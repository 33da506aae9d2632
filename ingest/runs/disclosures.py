"""What the harness cannot observe, and has to be told: a person's help, and an agent's make-up."""

from pydantic import Field

from fdeledger.engagement.base import Blobs, Frozen
from fdeledger.engagement.events.run import AgentDeclared, Intervened

from .session import Session, request_key


class Declaration(Frozen):
    """Recorded as claimed, not observed. Give the run's totals: the latest declaration stands."""

    version: str | None = Field(None, max_length=200)
    framework: str | None = Field(None, max_length=200)
    retry_policy: str | None = Field(None, max_length=2000)
    input_tokens: int | None = Field(None, ge=0, le=10**12)
    output_tokens: int | None = Field(None, ge=0, le=10**12)
    usd: float | None = Field(None, ge=0, le=10**9)


class Intervention(Frozen):
    reason: str = Field(min_length=1, max_length=8000, description="What the person did, and why.")
    minutes: float = Field(ge=0, le=100_000)


def declare(session: Session, given: Declaration, key: str | None = None) -> None:
    request = request_key(key, "declare", given.model_dump())
    if session.recall(request) is None:
        session.require_open()
        blobs, use = Blobs(), {"input_tokens", "output_tokens", "usd"}
        details = blobs.add(given.model_dump_json(exclude=use, exclude_none=True))
        declared = AgentDeclared(details=details, **given.model_dump(include=use))
        session.record([declared], blobs, request)


def intervene(session: Session, given: Intervention, key: str | None = None) -> None:
    request = request_key(key, "intervene", given.model_dump())
    if session.recall(request) is None:
        session.require_open()
        blobs = Blobs()
        event = Intervened(reason=blobs.add(given.reason), minutes=given.minutes)
        session.record([event], blobs, request)
