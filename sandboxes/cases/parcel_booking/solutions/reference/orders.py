"""What the feed says must ship, and under which label."""

from __future__ import annotations

from typing import Any

Record = dict[str, Any]


def take(jobs: dict[str, Record], event: Record, repack_code: str) -> None:
    """Apply one event. It may be a repeat, or have been overtaken by its own sequel."""
    # `doubt` is the time of the last request whose outcome is unknown, and `blind` counts
    # such requests that were made while another was in doubt.
    fresh = {"wanted": True, "seen": [], "live": [], "doubt": None, "blind": 0, "edition": 0}
    job = jobs.setdefault(event["consignment"], fresh)
    if event["event_id"] in job["seen"]:
        return
    job["seen"].append(event["event_id"])
    job.update(event, weight_kg=event.get("weight_kg") or int(event["weight_g"]) / 1000)
    if event["type"] == "cancelled":
        job["wanted"] = False
    else:
        job["edition"] += 1
    order = [other for other in jobs.values() if other["order"] == job["order"]]
    if any(other["reason"] == repack_code for other in order):
        for other in order:
            other["wanted"] &= bool(other["reason"])


def fits(job: Record, booking: Record) -> bool:
    """Whether the driver would take the parcel on this booking."""
    return job["wanted"] and all(job[name] == booking[name] for name in ("postcode", "weight_kg"))


def costly(job: Record, rules: Record) -> bool:
    """Whether missing its day earns the client the penalty credit."""
    district = int(job["postcode"].split()[0][2:])
    by_letter = job["client"] == rules["letter_client"] and district <= rules["letter_district"]
    return by_letter or job["client"] in rules["penalty_clients"]
