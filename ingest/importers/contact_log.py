"""FDE-Gym's `logs/ask.jsonl`: what it charges, and whether its HMAC chain holds."""

import hmac
import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from fdeledger.documents import parse_json, read_text
from fdeledger.engagement.base import Level, Name, digest
from fdeledger.engagement.events.contact import (
    Contact,
    InboxRead,
    MessageExchanged,
    TrialRun,
    Waited,
)
from fdeledger.errors import Invalid

_NO_TEXT = digest(b"")


class Identity(BaseModel):
    """Which run this is, as `meta.json` and the harness's ledger each say."""

    engagement: Name
    level: Level
    variant: Name | None = None

    @property
    def task(self) -> tuple[str, str, Level]:
        return self.engagement, self.variant or "base", self.level


class Seal(Identity):
    """The run's entry in the harness's ledger."""

    key: str = Field(pattern=r"^[0-9a-fA-F]{64}$")


class _Head(BaseModel):
    n: int = 0
    mac: str = ""


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    to: str
    topics: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    cost: float = Field(0, ge=-1e6, le=1e6)


_ENTRY, _HEAD, _SEAL = TypeAdapter(_Entry), TypeAdapter(_Head), TypeAdapter(Seal)


class Log(NamedTuple):
    text: str
    lines: list[tuple[int, dict[str, Any]]]  # numbered, as written
    contacts: list[Contact]  # as our events, with only what the score reads


def _contact(entry: _Entry) -> Contact:
    match entry.to:
        case "wait":
            return Waited(hours=0, cost=entry.cost)
        case "inbox":
            return InboxRead(messages=entry.topics, texts=(), facts=entry.facts)
        case "pilot":
            return TrialRun(day=0, feedback=_NO_TEXT, facts=entry.facts, cost=entry.cost)
    return MessageExchanged(
        to=entry.to,
        question=_NO_TEXT,
        answer=_NO_TEXT,
        outcome="gone" if entry.topics == ("gone",) else "heard",
        facts=entry.facts,
        cost=entry.cost,
    )


def read(path: Path) -> Log:
    """A run that contacted nobody has no log."""
    log = Log(read_text(path) if path.exists() else "", [], [])
    for number, line in enumerate(log.text.split("\n"), 1):
        if line.strip():
            try:
                log.contacts.append(_contact(parse_json("the entry", line, _ENTRY)))
            except Invalid as error:
                cause = str(error).replace(", line 1", "")
                raise Invalid(f"{path}, line {number}: {cause}") from None
            log.lines.append((number, json.loads(line)))
    return log


def seal(keys: Path, run: str) -> Seal | None:
    path = keys / f"{run}.json"
    return parse_json(str(path), read_text(path), _SEAL) if path.exists() else None


def alteration(log: Log, sealed: Seal, keys: Path, run: str) -> str | None:
    """How the log departs from its chain and its head, if it does."""
    key, mac = bytes.fromhex(sealed.key), ""
    for number, line in log.lines:
        record = {name: value for name, value in line.items() if name != "mac"}
        signed = mac + json.dumps(record, sort_keys=True, ensure_ascii=False)
        mac = hmac.new(key, signed.encode(), "sha256").hexdigest()
        if line.get("mac") != mac:
            return f"line {number} of logs/ask.jsonl does not match its HMAC"
    path = keys / f"{run}.head"
    head = parse_json(str(path), read_text(path), _HEAD) if path.exists() else _Head()
    if (head.n, head.mac) != (len(log.lines), mac):
        return f"logs/ask.jsonl ends after {len(log.lines)} entries, not at its head of {head.n}"
    return None
