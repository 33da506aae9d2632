"""Calling a model for one purpose: within an allowance, with retries, and on the record."""

import json
import math
import random
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.model import ModelCalled, Purpose

from ..journal import Journal
from .endpoints import parameters
from .model import BYTES_A_TOKEN, MAX_REPLY_TOKENS, Completion, Json, Model, ModelError, cost, dump

FIRST_PAUSE_SECONDS = 1.0
MAX_PAUSE_SECONDS = 60.0
# Retries, and seconds for each try. An agent gets more, since giving up ends its run.
PATIENCE = 3, 120
AGENT_PATIENCE = 9, 600


class Spent(Exception):
    """The allowance leaves no room for another call."""


class Allowance(NamedTuple):
    calls: float = math.inf
    usd: float = math.inf
    tokens: float = math.inf  # of calls whose cost is unknown
    until: float = math.inf  # by `time.monotonic`


@dataclass
class Spend:
    calls: int = 0
    usd: float = 0
    tokens: int = 0  # of calls whose cost is unknown

    def add(self, call: ModelCalled) -> None:
        self.calls += not call.failed
        if call.usd is None:
            self.tokens += call.input_tokens + call.output_tokens
        else:
            self.usd += call.usd


class Prompt:
    """Messages, each encoded once. Sending it again costs only what has been added since."""

    def __init__(self, messages: Sequence[Json] = ()) -> None:
        self.messages: list[Json] = []
        self.digests: list[str] = []
        self.size = 0
        self.unstored = Blobs()
        self.last_call: ModelCalled | None = None
        for message in messages:
            self.add(message)

    def add(self, message: Json) -> None:
        data = dump(message)
        self.messages.append(message)
        self.digests.append(self.unstored.add(data))
        self.size += len(data)


def recorded_reply(journal: Journal, call: ModelCalled) -> Completion:
    reply = journal.parsed(call.reply, Completion)
    counts = call.input_tokens, call.cached_tokens, call.output_tokens, call.usd
    return Completion(reply.message, reply.finish, *counts)


class Line:
    """Safe to share between threads. What has been spent is read from the journal.

    With `afresh`, earlier calls do not count against the allowance.
    """

    def __init__(
        self,
        journal: Journal,
        purpose: Purpose,
        model: Model,
        allowance: Allowance,
        *,
        afresh: bool = False,
    ) -> None:
        self.journal, self.purpose, self.model, self.allowance = journal, purpose, model, allowance
        given = parameters(model.endpoint)
        retries, timeout = AGENT_PATIENCE if purpose == "agent" else PATIENCE
        self._retries = retries if given.num_retries is None else given.num_retries
        self._timeout = given.timeout or timeout
        self._fixed = given.model_dump(exclude_none=True, exclude={"timeout", "num_retries"})
        self._seen, self._spend = 0, Spend()
        self._last: ModelCalled | None = None
        self._last_digests: list[str] = []
        self._settings: tuple[Json | None, str] = None, ""  # the last stored, and their digest
        self._under_way: list[Spend] = []  # the most that each unanswered call can cost
        self._room = threading.Condition()
        if afresh:
            self.spend()
            self._spend = Spend()

    def spend(self) -> Spend:
        with self.journal.lock:
            calls = self.journal.run.model_calls
            for call in calls[self._seen :]:
                if call.purpose == self.purpose:
                    self._spend.add(call)
                    self._last = call
                    self._last_digests[call.shared :] = call.messages
            self._seen = len(calls)
            return self._spend

    def last_exchange(self) -> tuple[Prompt, Completion | None]:
        """The last request on record, and its reply if it had one."""
        self.spend()
        stored = dict(self.journal.fetch(self._last_digests))
        data = (stored.get(name) or self.journal.blob(name) for name in self._last_digests)
        prompt, last = Prompt([json.loads(one) for one in data]), self._last
        return prompt, recorded_reply(self.journal, last) if last and not last.failed else None

    def call(self, prompt: Prompt, settings: Json, fingerprint: str | None = None) -> Completion:
        """Every try is recorded. Raises `Spent`, or the last try's `ModelError`."""
        tries = 0
        while True:
            try:
                return self._try(prompt, settings, fingerprint)
            except ModelError as error:
                if error.kind not in ("down", "timeout") or tries >= self._retries:
                    raise
                pause = error.retry_after
                if pause is None:
                    pause = FIRST_PAUSE_SECONDS * 2**tries * random.uniform(0.75, 1.25)
                left = self.allowance.until - time.monotonic()
                time.sleep(max(0, min(pause, MAX_PAUSE_SECONDS, left)))
                tries += 1

    def record_refusal(self, prompt: Prompt, settings: Json, fingerprint: str, why: str) -> None:
        """Record, as a failed call, a request that we did not pass on."""
        self._record(prompt, settings, fingerprint, ModelError("rejected", why), 0)

    def _try(self, prompt: Prompt, asked: Json, fingerprint: str | None) -> Completion:
        settings = {**asked, **self._fixed}
        stated = [one["max_tokens"] for one in (asked, self._fixed) if "max_tokens" in one]
        usual = min(self.model.max_reply_tokens or MAX_REPLY_TOKENS, MAX_REPLY_TOKENS)
        wanted = min(stated, default=usual)
        granted, most = self._reserve(prompt.size // BYTES_A_TOKEN, wanted)
        try:
            # A server that we know nothing of may refuse a figure beyond its window.
            if stated or self.model.max_reply_tokens or granted < wanted:
                settings = {**settings, "max_tokens": granted}
            began = time.monotonic()
            seconds = max(0.01, min(self._timeout, self.allowance.until - began))
            try:
                reply = self.model.complete(prompt.messages, settings, seconds)
            except ModelError as error:
                self._record(prompt, settings, fingerprint, error, time.monotonic() - began)
                raise
            self._record(prompt, settings, fingerprint, reply, time.monotonic() - began)
            return reply
        finally:
            with self._room:
                self._under_way.remove(most)
                self._room.notify_all()

    def _reserve(self, read: int, wanted: int) -> tuple[int, Spend]:
        """How long a reply the allowance can pay for. Calls under way count at their most."""
        prices = self.model.prices
        with self._room:
            while True:
                granted, limit = self._affordable(read, wanted)
                if granted == wanted or not self._under_way:
                    break
                self._room.wait()
            if granted < 1:
                raise Spent(f"The limit of {limit} has been reached.")
            most = (
                Spend(1, cost(prices, read, 0, granted)) if prices else Spend(1, 0, read + granted)
            )
            self._under_way.append(most)
            return granted, most

    def _affordable(self, read: int, wanted: int) -> tuple[int, str]:
        allowed, prices = self.allowance, self.model.prices
        spends = [self.spend(), *self._under_way]
        if time.monotonic() >= allowed.until:
            return 0, "time"
        if sum(one.calls for one in spends) >= allowed.calls:
            return 0, f"{allowed.calls} model calls"
        room = allowed.tokens - sum(one.tokens for one in spends) - (0 if prices else read)
        if room <= 0 or not prices:
            return int(min(wanted, room)), f"{allowed.tokens} tokens"
        usd = allowed.usd - sum(one.usd for one in spends) - cost(prices, read, 0, 0)
        room = 0 if usd < 0 else usd * 1e6 / prices.output if prices.output else wanted
        return int(min(wanted, room)), f"USD {allowed.usd:g}"

    def _record(
        self,
        prompt: Prompt,
        settings: Json,
        fingerprint: str | None,
        result: Completion | ModelError,
        seconds: float,
    ) -> None:
        blobs = prompt.unstored
        if isinstance(result, ModelError):
            # A call that timed out may still be billed.
            reply = Completion({}, usd=None if result.kind == "timeout" else 0)
            said = blobs.add(str(result))
        else:
            reply = result
            said = blobs.add(dump({"message": reply.message, "finish": reply.finish}))
        with self.journal.lock:
            self.spend()
            if self._settings[0] != settings:
                self._settings = settings, blobs.add(dump(settings))
            shared = self._shared(prompt)
            call = ModelCalled(
                purpose=self.purpose,
                model=self.model.endpoint.model,
                settings=self._settings[1],
                shared=shared,
                messages=tuple(prompt.digests[shared:]),
                fingerprint=fingerprint,
                reply=said,
                failed=isinstance(result, ModelError),
                input_tokens=reply.input_tokens,
                cached_tokens=reply.cached_tokens,
                output_tokens=reply.output_tokens,
                usd=reply.usd,
                seconds=round(seconds, 3),
            )
            named = (*call.messages, call.settings, said)
            self.journal.record([call], {name: blobs[name] for name in named if name in blobs})
            prompt.unstored, prompt.last_call = Blobs(), call

    def _shared(self, prompt: Prompt) -> int:
        if prompt.last_call is not None and prompt.last_call is self._last:
            return len(self._last_digests)  # a prompt only ever grows
        pairs = enumerate(zip(prompt.digests, self._last_digests, strict=False))
        shorter = min(len(prompt.digests), len(self._last_digests))
        return next((place for place, (new, old) in pairs if new != old), shorter)
