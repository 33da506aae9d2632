"""Limits on the size and rate of requests. Rates are counted in each web process."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from rest_framework.exceptions import Throttled

from ..errors import Invalid
from .failures import TooLarge

MAX_JSON_BYTES = 4 * 2**20
_MAX_CALLERS = 100_000


class Rate:
    """A bucket for each caller, which holds a minute's allowance and refills evenly."""

    def __init__(self, setting: str) -> None:
        self._setting = setting
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, caller: str) -> None:
        allowance, now = getattr(settings, self._setting), time.monotonic()
        with self._lock:
            left, then = self._buckets.pop(caller, (allowance, now))
            left = min(allowance, left + (now - then) * allowance / 60)
            self._buckets[caller] = (left - (left >= 1), now)
            if len(self._buckets) > _MAX_CALLERS:
                del self._buckets[next(iter(self._buckets))]
        if left < 1:
            raise Throttled((1 - left) * 60 / allowance, f"The limit is {allowance} a minute.")


class Share:
    """Keeps slow requests from taking more than a part of the server's threads."""

    def __init__(self, what: str, parts: int) -> None:
        self._what, self._parts = what, parts
        self._held: Counter[str] = Counter()
        self._lock = threading.Lock()

    def take(self, holder: str) -> Callable[[], None]:
        """Gives the function that hands the thread back."""
        limit = max(1, settings.WEB_THREADS // self._parts)
        with self._lock:
            if self._held[holder] >= limit:
                raise Throttled(1, f"The limit is {limit} {self._what} at once.")
            self._held[holder] += 1

        def release() -> None:
            with self._lock:
                self._held[holder] -= 1

        return release


in_flight = Share("requests for each account", 2)
live_streams = Share("live streams", 4)
requests = Rate("REQUESTS_A_MINUTE")
practice_runs = Rate("PRACTICE_RUNS_A_MINUTE")
sign_ins = Rate("SIGN_INS_A_MINUTE")


def read_body(request: HttpRequest, limit: int, is_json: bool) -> bytes:
    """A request's whole body. One that says it is too large is refused unread."""
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    data = b""
    if "HTTP_TRANSFER_ENCODING" in request.META:
        # The server does not say when chunks are cut short. JSON shows that by itself.
        if not is_json:
            raise Invalid("Send a file with its Content-Length, as `curl --data-binary` does.")
        data = request.META["wsgi.input"].read(limit + 1)  # Django would read it as empty
    elif size <= limit:
        data = request.read()
    if max(size, len(data)) > limit:
        raise TooLarge(f"The request is larger than the limit of {limit / 2**20:g} MB.")
    if len(data) < size:
        raise Invalid("The request was cut short. Send it again.")
    return data
