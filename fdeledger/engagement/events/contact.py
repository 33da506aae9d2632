"""A participant's dealings with the customer's people. These carry all the charges."""

from collections.abc import Iterator
from typing import Literal

from ..base import BlobRef, Digest, Event, refs

# A topic that a router picked, and whether the question met its gate.
Match = tuple[str, bool]


class MessageExchanged(Event):
    type: Literal["message.exchanged.v1"] = "message.exchanged.v1"
    to: str
    question: Digest
    answer: Digest
    outcome: Literal["heard", "refused", "gone"]
    routed: tuple[Match, ...] = ()  # recorded input
    wall: float = 0  # recorded input: epoch seconds, kept only if a stall turns on real time
    topics: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()  # facts that were asked for and not given
    cost: float = 0
    seconds: int = 0  # how far the customer's calendar moved

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", self.question, self.answer)


class InboxRead(Event):
    """Recorded only when something was new."""

    type: Literal["inbox.read.v1"] = "inbox.read.v1"
    messages: tuple[str, ...]
    texts: tuple[Digest, ...]
    facts: tuple[str, ...] = ()

    def blobs(self) -> Iterator[BlobRef]:
        return refs("text", *self.texts)


class Waited(Event):
    type: Literal["waited.v1"] = "waited.v1"
    hours: float
    cost: float


class TrialRun(Event):
    type: Literal["trial.run.v1"] = "trial.run.v1"
    day: int
    feedback: Digest
    stats: Digest | None = None
    topics: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    extra_cost: float = 0
    cost: float  # the day's price plus `extra_cost`

    def blobs(self) -> Iterator[BlobRef]:
        yield from refs("text", self.feedback)
        yield from refs("case", self.stats)


Contact = MessageExchanged | InboxRead | Waited | TrialRun
