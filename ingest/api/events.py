"""The record itself, for auditors: events by cursor and live, their blobs, and scores."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from pydantic import Field, JsonValue

from fdeledger.accounts import STAFF, stream_of
from fdeledger.api import limits
from fdeledger.api.base import JSON, ApiView, download, operation
from fdeledger.api.paging import Cursor, Page
from fdeledger.engagement.base import Frozen
from fdeledger.engagement.events.campaign import CampaignClosed
from fdeledger.engagement.events.run import Scored
from fdeledger.engagement.record import Head, Record
from fdeledger.errors import NotFound
from fdeledger.ledger import blobs, store
from grading import explain

from ..runs import access

LIVE_SECONDS = 300
_POLL_SECONDS = 0.25
_PING_SECONDS = 2  # a write is how the server learns that a reader has gone


class Recorded(Frozen):
    seq: int
    type: str
    actor: str
    at: str
    link: str
    event: dict[str, JsonValue]

    @classmethod
    def of(cls, record: Record) -> "Recorded":
        return cls.model_construct(  # validating JSON is slow, and an event has been validated
            seq=record.seq,
            type=record.event.type,
            actor=record.actor,
            at=record.at,
            link=record.link.hex(),
            event=record.event.model_dump(mode="json"),
        )


class Resume(Frozen):
    after: int = Field(0, ge=0, lt=2**31, description="Or send the header `Last-Event-ID`.")
    seconds: float = Field(LIVE_SECONDS, ge=0, le=LIVE_SECONDS, description="How long to listen.")


def _head(org: str, stream: str, after: int) -> Head:
    if not store.head_at(org, stream).seq:
        raise NotFound(f"There is no run, campaign or import {stream} that you may see.")
    return store.head_at(org, stream, after)


def _page(head: Head, limit: int) -> Page[Recorded]:
    return Page.of(map(Recorded.of, store.read_after(head)), limit, lambda one: str(one.seq))


class Events(ApiView):
    @operation(STAFF)
    def get(self, stream: str, query: Cursor) -> Page[Recorded]:
        """The events of a run, a campaign or an import, checked against their hash chain."""
        return _page(_head(self.principal.org, stream, query.after), query.limit)


class OrganisationEvents(ApiView):
    @operation(STAFF)
    def get(self, query: Cursor) -> Page[Recorded]:
        """The organisation's grants and exports."""
        org = self.principal.org
        return _page(store.head_at(org, stream_of(org), query.after), query.limit)


class _Feed:
    """Server-sent events. Django calls `close` whether or not any were read."""

    def __init__(self, head: Head, seconds: float, release: Callable[[], None]) -> None:
        self._head, self._seconds, self.close = head, seconds, release

    def __iter__(self) -> Iterator[str]:
        head, began, pings = self._head, time.monotonic(), 0
        while True:
            over = False
            for record in store.read_after(head):
                yield f"id: {record.seq}\ndata: {Recorded.of(record).model_dump_json()}\n\n"
                head = record.head
                over |= isinstance(record.event, Scored | CampaignClosed)
            elapsed = time.monotonic() - began
            if over or elapsed >= self._seconds:
                return
            if elapsed >= pings * _PING_SECONDS:
                pings += 1
                yield ":\n\n"
            time.sleep(_POLL_SECONDS)


class LiveEvents(ApiView):
    @operation(STAFF, produces=("text/event-stream",))
    def get(self, stream: str, query: Resume) -> StreamingHttpResponse:
        """Events as they happen, until a run is scored, a campaign closes or the time is up."""
        after: Any = self.request.headers.get("Last-Event-ID", query.after)
        head = _head(self.principal.org, stream, Resume(after=after).after)
        feed = _Feed(head, query.seconds, limits.live_streams.take("all"))
        return StreamingHttpResponse(feed, "text/event-stream")


class Blob(ApiView):
    @operation(STAFF)
    def get(self, stream: str, digest: str) -> HttpResponse:
        """A text or file that one of the stream's events names."""
        org = self.principal.org
        for record in store.read_after(_head(org, stream, 0)):
            if any(name == digest for name, _ in record.event.blobs()):
                return download(blobs.get(org, digest))
        raise NotFound(f"No event of {stream} names that blob.")


class Score(ApiView):
    @operation(STAFF, produces=(JSON,))
    def get(self, run: str) -> JsonResponse:
        """The score with every charge, fact and incident, as `fdeledger show --json` gives it."""
        with access.observing(self.principal, run) as journal:
            return JsonResponse(explain.result(journal))
