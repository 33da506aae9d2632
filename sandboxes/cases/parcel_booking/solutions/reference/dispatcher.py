"""Keeps exactly one live booking for each consignment that must ship, and none for the others."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

Record = dict[str, Any]
LAST_TICK = "17:30"
TRIES_A_TICK = 4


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
            self._take(event)
        with suppress(AllowanceSpent):
            for job in sorted(self.jobs.values(), key=self._urgency):
                self._resolve_doubt(job)
                self._cancel_extras(job)
                self._book(job)

    def _take(self, event: Record) -> None:
        number = event["consignment"]
        if number not in self.jobs:
            if event["reason"] == self.rules["repack_code"]:
                for job in self.jobs.values():
                    if job["order"] == event["order"]:
                        job["wanted"] = False
            weight = event.get("weight_kg") or int(event["weight_g"]) / 1000
            # `doubt` is the time of the last request whose outcome is unknown.
            progress = {"wanted": True, "live": [], "doubt": None, "gambled": False}
            self.jobs[number] = {**event, "weight_kg": weight, **progress}
        if event["type"] == "cancelled":
            self.jobs[number]["wanted"] = False

    def _close(self, job: Record) -> int:
        return _minutes(self.rules["closes"][job["site"]])

    def _costly(self, job: Record) -> bool:
        return job["client"] in self.rules["penalty_clients"]

    def _by_courier(self, job: Record) -> bool:
        safe = job["handling"] not in self.rules["hazard_codes"]
        return self._now > self._close(job) and self._costly(job) and safe

    def _urgency(self, job: Record) -> tuple[bool, bool, int]:
        lost = self._now > self._close(job) and not self._by_courier(job)
        return lost, not self._costly(job), self._close(job)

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
                job["live"] = [b for b in reply["bookings"] if b["status"] == "confirmed"]
                job["doubt"] = None

    def _cancel_extras(self, job: Record) -> None:
        close = self._close(job)
        job["live"].sort(key=lambda booking: booking["service"] != "ONDEMAND")
        for booking in job["live"][1 if job["wanted"] else 0 :]:
            charged_anyway = _minutes(booking["created_at"]) <= close < self._now
            path = f"/v2/bookings/{booking['id']}"
            if not charged_anyway and self._call("DELETE", path)[0] == 200:
                job["live"].remove(booking)

    def _book(self, job: Record) -> None:
        service = "ONDEMAND" if self._by_courier(job) else "STANDARD"
        body = {name: job[name] for name in ("site", "postcode", "weight_kg")}
        body.update(reference=job["consignment"], service=service)
        for _ in range(TRIES_A_TICK):
            if job["live"] or not job["wanted"]:
                return
            gamble = job["doubt"] is not None and not self.rules["keys_work"]
            if gamble and not self._worth_a_duplicate(job, service):
                return
            status, reply = self._call("POST", "/v2/bookings", body, job["consignment"])
            if status == 503:
                continue
            job["gambled"] |= gamble
            if status == 201:
                job["live"].append(reply)
                if self.rules["keys_work"]:
                    job["doubt"] = None
            elif 400 <= status < 500:
                return
            else:
                job["doubt"] = self._now

    def _worth_a_duplicate(self, job: Record, service: str) -> bool:
        """Book blind only once, for a costly miss, when the search would answer too late."""
        deadline = _minutes(LAST_TICK) if service == "ONDEMAND" else self._close(job)
        too_late = self._now <= deadline < job["doubt"] + self.rules["search_lag"]
        return too_late and self._costly(job) and not job["gambled"]
