"""Sends booking requests."""

from .feed import to_request

ATTEMPTS = 2  # was 1 until the November trouble


def book_events(send, events, attempts=ATTEMPTS):
    """Book each packed consignment. Gives the references that failed."""
    failed = []
    for event in events:
        if event["type"] != "packed":
            continue  # TODO cancellations; the dock waves the driver off for now
        for _ in range(attempts):
            status, _reply = send("POST", "/v2/bookings", to_request(event))
            if 200 <= status < 500:
                break
        if not 200 <= status < 300:
            failed.append(event["consignment"])
    return failed
