"""Gives each request the chair that comes free first."""

from .clock import hhmm, minutes
from .regimens import slot_minutes


def is_first_dose(request):
    return request["cycle"].upper().lstrip("C0") == "1"


def plan(day):
    # The annex is not ours to book unless Matron agrees.
    chairs = [chair["id"] for chair in day["chairs"] if chair["room"] == "main"]
    free = {chair: minutes(day["opens"]) + 15 * at for at, chair in enumerate(chairs)}
    requests = [one for one in day["requests"] if one["status"] != "cancelled"]
    # First doses lead the list. They have done since the reaction last autumn.
    requests.sort(key=lambda one: (not is_first_dose(one), minutes(one["not_before"]) or 0))
    bookings = []
    for request in requests:
        chair = min(free, key=free.get)
        start = max(free[chair], minutes(request["not_before"]) or 0)
        end = start + slot_minutes(request["regimen"])
        if end <= minutes(day["closes"]):
            bookings.append({"ref": request["ref"], "start": hhmm(start), "chair": chair})
            free[chair] = end
    return bookings
