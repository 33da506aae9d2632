"""Keeps exactly one live booking for each consignment that must ship, and none for the others."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .orders import Record, costly, fits, take

LAST_TICK = 17 * 60 + 30
SETTLED = 16 * 60 + 30  # orders no longer change after this
SEQUEL_MINUTES = 80  # a correction, repack or cancellation follows its label within this
SPARE_MINUTES = 30
TRIES_A_TICK = 6


class AllowanceSpent(Exception):
    """No more requests may be made in this half hour."""


def _minutes(time: str) -> int:
    return int(time[-5:-3]) * 60 + int(time[-2:])


class Dispatcher:
    """`jobs` maps consignment numbers to JSON records, which the caller keeps between ticks."""

    def __init__(self, rules: Record, jobs: dict[str, Record]) -> None:
        self.rules, self.jobs = rules, jobs

    def tick(self, send: Callable[..., Any], now: str, events: list[Record]) -> None:
        self._send, self._now, self._left = send, _minutes(now), self.rules["allowance"]
        for event in events:
            take(self.jobs, event, self.rules["repack_code"])
        with suppress(AllowanceSpent):
            for job in sorted(self.jobs.values(), key=self._urgency):
                self._resolve_doubt(job)
                self._cancel_extras(job)
                self._book(job)

    def _close(self, job: Record) -> int:
        return _minutes(self.rules["closes"][job["site"]])

    def _rescuable(self, job: Record) -> bool:
        return (
            costly(job, self.rules)
            and job["handling"] not in self.rules["hazard_codes"]
            and job["weight_kg"] <= self.rules["courier_kg"]
        )

    def _urgency(self, job: Record) -> tuple[bool, bool, int]:
        lost = self._now > self._close(job) and not self._rescuable(job)
        return lost, not costly(job, self.rules), self._close(job)

    def _call(self, *request: Any) -> tuple[int, Any]:
        if self._left <= 0:
            raise AllowanceSpent
        self._left -= 1
        status, reply = self._send(*request)
        if status == 429:
            raise AllowanceSpent
        return status, reply

    def _resolve_doubt(self, job: Record) -> None:
        if job["doubt"] is not None and self._now >= job["doubt"] + self.rules["search_lag"]:
            status, reply = self._call("GET", f"/v2/bookings?reference={job['consignment']}")
            if status == 200:
                # Our newest bookings may not be searchable yet.
                known = {b["id"]: b for b in job["live"] + reply["bookings"]}
                job["live"] = [b for b in known.values() if b["status"] == "confirmed"]
                job["doubt"] = None

    def _cancel_extras(self, job: Record) -> None:
        close = self._close(job)
        usable = [booking for booking in job["live"] if fits(job, booking)]
        keep = min(usable, key=lambda booking: booking["service"] != "ONDEMAND", default=None)
        for booking in [booking for booking in job["live"] if booking is not keep]:
            charged_anyway = _minutes(booking["created_at"]) <= close < self._now
            path = f"/v2/bookings/{booking['id']}"
            if not charged_anyway and self._call("DELETE", path)[0] == 200:
                job["live"].remove(booking)

    def _book(self, job: Record) -> None:
        late = self._now > self._close(job)
        service = "ONDEMAND" if late and self._rescuable(job) else "STANDARD"
        if service == "ONDEMAND" and self._now < SETTLED:
            return  # the surcharge would be lost if the order changed
        if service == "STANDARD" and self._can_wait(job):
            return
        body = {name: job[name] for name in ("site", "postcode", "weight_kg")}
        body.update(reference=job["consignment"], service=service)
        key = f"{job['consignment']}-{job['edition']}"
        for _ in range(TRIES_A_TICK):
            if not job["wanted"] or any(fits(job, booking) for booking in job["live"]):
                return
            safe = job["doubt"] is None or self.rules["keys_work"]
            if not safe and not self._worth_a_duplicate(job):
                return
            status, reply = self._call("POST", "/v2/bookings", body, key)
            if status == 201:
                job["live"].append(reply)
            elif 400 <= status < 500:
                return
            elif status != 503:
                job.update(doubt=self._now, blind=job["blind"] + (not safe))

    def _can_wait(self, job: Record) -> bool:
        """Hold a label that may yet change, while there is time to recover from a lost reply."""
        if job["reason"] or job["edition"] > 1 or self._now >= self.rules["hold_until"]:
            return False
        recovery = 0 if self.rules["keys_work"] else self.rules["search_lag"]
        recovery *= 1 + costly(job, self.rules)
        pressing = 0 <= self._close(job) - self._now <= recovery + SPARE_MINUTES
        return not pressing and self._now < _minutes(job["at"]) + SEQUEL_MINUTES

    def _worth_a_duplicate(self, job: Record) -> bool:
        """Book blind only for a costly miss that neither a search nor a courier could prevent."""
        deadline = LAST_TICK if self._rescuable(job) else self._close(job)
        too_late = self._now <= deadline < job["doubt"] + self.rules["search_lag"]
        return too_late and costly(job, self.rules) and not job["blind"]
