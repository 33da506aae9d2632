"""The doors of delivered systems (`llm`) and of case code (`judge`), live or from the record."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Literal

from pydantic import Field, PositiveInt

from fdeledger.engagement.base import digest
from fdeledger.engagement.events.model import ModelCalled, Purpose
from fdeledger.engagement.script import Part
from fdeledger.engagement.terms import Endpoint
from fdeledger.errors import HarnessFault

from ..doors import Doors
from ..journal import Journal
from ..world import CaseFailed
from . import provider, web
from .endpoints import configured
from .line import Allowance, Line, Prompt, Spend, Spent, recorded_reply
from .model import Completion, Json, ModelError, dump
from .web import Refused, Response

MAX_SYSTEM_CHARACTERS = 60_000
MAX_SYSTEM_TOKENS = 800
MAX_GRADER_TOKENS = 8000
GRADER_ALLOWANCE = Allowance(calls=5000, usd=5)

_NO_MODEL = "No model is configured."
_SPENT = "The allowance of calls or money is spent."
_NO_ANSWER = "The model gave no answer."
_OVERDRAWN = "The grader asked too much of its model."
_OVERDRAWN_REPLY = digest(_OVERDRAWN.encode())


class _Message(Part):
    role: Literal["system", "user", "assistant"]
    content: str


class _Chat(Part):
    """Any other field is dropped."""

    messages: list[_Message] = Field(min_length=1, max_length=2000)
    max_tokens: PositiveInt = 400
    temperature: float = Field(0, ge=0, le=2)
    json_mode: bool = False


class _Counter:
    """Serves `/chat` for one purpose. Subclasses say where replies come from."""

    def __init__(self, journal: Journal, purpose: Purpose) -> None:
        self.journal, self.purpose = journal, purpose
        self.endpoint: Endpoint | None = journal.run.started.system_endpoint
        settings = journal.instance.case.settings
        self.allowance = {
            "system": Allowance(settings.dev_llm_calls, settings.dev_llm_usd),
            "grading_system": Allowance(settings.prod_llm_calls, settings.prod_llm_usd),
            "grader": GRADER_ALLOWANCE,
        }[purpose]

    def reply(self, messages: list[Json], settings: Json, fingerprint: str) -> Completion:
        raise NotImplementedError

    def spend(self) -> Spend:
        raise NotImplementedError

    def routes(self) -> web.Routes:
        return {("POST", "/chat"): self._chat, ("GET", "/chat"): self._budget}

    def _budget(self, _: bytes) -> Response:
        spend, (calls, usd, *_rest) = self.spend(), self.allowance
        spent = {"calls": spend.calls, "max_calls": calls, "usd": spend.usd, "max_usd": usd}
        return Response(dump({**spent, "model": self.endpoint and self.endpoint.model}))

    def _chat(self, body: bytes) -> Response:
        chat, grader = web.parse(_Chat, body), self.purpose == "grader"
        if not grader and sum(len(one.content) for one in chat.messages) > MAX_SYSTEM_CHARACTERS:
            raise Refused(413, f"The messages may have {MAX_SYSTEM_CHARACTERS} characters at most.")
        settings: Json = {
            "max_tokens": min(chat.max_tokens, MAX_GRADER_TOKENS if grader else MAX_SYSTEM_TOKENS),
            "temperature": chat.temperature,
            "drop_params": True,  # some models take no temperature
        }
        if chat.json_mode:
            settings["response_format"] = {"type": "json_object"}
        messages = [message.model_dump() for message in chat.messages]
        reply = self.reply(messages, settings, digest(dump([grader, messages, settings])))
        answer = {"text": reply.message.get("content") or ""}
        if grader:
            tokens = {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens}
            answer["usage"] = {**tokens, "usd": reply.usd}
        return Response(dump(answer))


class _Live(_Counter):
    """Where a result is at stake (`strict`), a failure on our side voids the whole step."""

    def __init__(self, journal: Journal, purpose: Purpose, *, strict: bool) -> None:
        super().__init__(journal, purpose)
        if purpose == "grader":
            self.endpoint = self.endpoint or configured("system")
        self._strict = strict
        self._fault: HarnessFault | None = None
        self._line: Line | None = None
        self._connecting = threading.Lock()

    def _connected(self, endpoint: Endpoint) -> Line:
        with self._connecting:
            if self._line is None:
                model, afresh = provider.connect(endpoint), self.purpose != "system"
                self._line = Line(self.journal, self.purpose, model, self.allowance, afresh=afresh)
            return self._line

    def spend(self) -> Spend:
        return self._connected(self.endpoint).spend() if self.endpoint else Spend()

    def _ours(self, cause: str) -> Refused:
        if self._strict:
            self._fault = HarnessFault(cause)
        return Refused(502, _NO_ANSWER, self._fault)

    def reply(self, messages: list[Json], settings: Json, fingerprint: str) -> Completion:
        if self._fault:
            raise Refused(502, _NO_ANSWER)
        if self.endpoint is None:
            if self.purpose == "grader":
                raise self._ours("This case's grader needs a model. Set FDELEDGER_SYSTEM_MODEL.")
            raise Refused(502, _NO_MODEL)
        line = self._connected(self.endpoint)
        try:
            return line.call(Prompt(messages), settings, fingerprint)
        except Spent:
            if self.purpose != "grader":
                raise Refused(429, _SPENT) from None
            # A delivery can cause this by its bulk, so it is held against the untouched system.
            line.record_refusal(Prompt(messages), settings, fingerprint, _OVERDRAWN)
            raise Refused(502, _NO_ANSWER, CaseFailed(_OVERDRAWN)) from None
        except ModelError as error:
            if error.kind in ("overflow", "rejected"):  # the caller's own doing
                raise Refused(502, _NO_ANSWER) from None
            # The provider's words can quote held-out data, so they stay in the recorded call.
            raise self._ours(f"The model {self.endpoint.model} failed ({error.kind}).") from None


class _Recorded(_Counter):
    """Gives each request the replies that it had, in their order, and calls nothing."""

    def __init__(self, journal: Journal, purpose: Purpose, calls: Iterable[ModelCalled]) -> None:
        super().__init__(journal, purpose)
        self._replies: defaultdict[str | None, deque[ModelCalled]] = defaultdict(deque)
        self._failed: set[str | None] = set()
        self._spend = Spend()
        for call in calls:
            if call.failed and call.reply != _OVERDRAWN_REPLY:
                self._failed.add(call.fingerprint)
            else:
                self._replies[call.fingerprint].append(call)

    def spend(self) -> Spend:
        return self._spend

    def reply(self, messages: list[Json], settings: Json, fingerprint: str) -> Completion:
        with self.journal.lock:
            if waiting := self._replies[fingerprint]:
                if (call := waiting.popleft()).failed:
                    raise Refused(502, _NO_ANSWER, CaseFailed(_OVERDRAWN))
                self._spend.add(call)
                return recorded_reply(self.journal, call)
        if fingerprint in self._failed:
            raise Refused(502, _NO_ANSWER)
        raise Refused(429, _SPENT) if self.endpoint else Refused(502, _NO_MODEL)


def _offered(journal: Journal) -> bool:
    return journal.instance.case.settings.llm


def _case_doors(system: _Counter, grader: _Counter) -> Doors:
    """Only `llm` is bridged to a port, so delivered code cannot reach `judge`."""
    counters = {"judge": grader, **({"llm": system} if _offered(system.journal) else {})}
    return {name: web.door(counter.routes()) for name, counter in counters.items()}


def command_routes(journal: Journal) -> web.Routes:
    return _Live(journal, "system", strict=False).routes() if _offered(journal) else {}


def command_doors(journal: Journal) -> Doors:
    """For a participant's command. A failure is passed on, and the command can be run again."""
    routes = command_routes(journal)
    return {"llm": web.door(routes)} if routes else {}


def trial_doors(journal: Journal) -> Doors:
    return _case_doors(_Live(journal, "system", strict=True), _Live(journal, "grader", strict=True))


def grading_doors(journal: Journal) -> Doors:
    """For one run of the grader, with a fresh production allowance."""
    system = _Live(journal, "grading_system", strict=True)
    return _case_doors(system, _Live(journal, "grader", strict=True))


def replaying_doors(journal: Journal, calls: Iterable[ModelCalled]) -> Doors:
    """For running a trial or a grading again. `calls` are those that it made the first time."""
    calls, journal = list(calls), journal.lent()
    purpose: Purpose = "grading_system" if journal.run.submitted else "system"
    return _case_doors(_Recorded(journal, purpose, calls), _Recorded(journal, "grader", calls))
