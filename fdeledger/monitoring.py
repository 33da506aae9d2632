"""Health, readiness, metrics, and a log line for each request."""

import hmac
import logging
import secrets
import time
from collections.abc import Iterator

import psycopg
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from . import logs
from .api.base import failure_response
from .api.failures import Failure
from .database import connection
from .errors import HarnessFault
from .ledger.store import CONSUMERS
from .middleware import Respond

log = logging.getLogger(__name__)

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}
_SECONDS = Histogram(
    "fdeledger_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2, 10, 60, 600),
)


def observe(respond: Respond) -> Respond:
    """Only the route's pattern is kept: a path can hold an invitation's secret."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        began, name = time.perf_counter(), secrets.token_hex(8)
        logs.request_id.set(name)
        response = respond(request)
        response["X-Request-Id"] = name
        seconds, match = time.perf_counter() - began, request.resolver_match
        method = request.method if request.method in _METHODS else "other"
        route = f"/{match.route}" if match else "other"
        _SECONDS.labels(method, route, response.status_code).observe(seconds)
        principal = request.META.get("fdeledger.principal")
        fields = {
            "method": method,
            "route": route,
            "status": response.status_code,
            "seconds": round(seconds, 4),
            "org": principal and principal.org,
            "actor": principal and principal.actor,
            "run": match and match.kwargs.get("run"),
        }
        log.info("request", extra={"fields": fields})
        return response

    return middleware


def _backlog() -> dict[str, int] | None:
    """How many milestones each consumer has yet to act on. None if the database is away."""
    try:
        rows = connection().execute("SELECT consumer, count(*) FROM ledger_outbox GROUP BY 1")
    except (psycopg.Error, OperationalError, HarnessFault):
        log.exception("the database does not answer")
        return None
    return dict.fromkeys(CONSUMERS, 0) | dict(rows)


class _Ledger(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        backlog = _backlog()
        yield GaugeMetricFamily("fdeledger_database_up", "1 if it answers.", backlog is not None)
        pending = GaugeMetricFamily(
            "fdeledger_backlog", "Milestones not yet sealed or projected.", labels=["consumer"]
        )
        for consumer, count in (backlog or {}).items():
            pending.add_metric([consumer], count)
        yield pending


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "alive"})


@login_not_required
@require_safe
def readiness(request: HttpRequest) -> HttpResponse:
    if _backlog() is None:
        return failure_response(Failure(503, "harness_fault", "The database does not answer."))
    return JsonResponse({"status": "ready"})


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """These span organisations, so they have the operator's token and not an account's."""
    given = request.headers.get("Authorization", "").encode()
    token = settings.METRICS_TOKEN
    if not token or not hmac.compare_digest(given, f"Bearer {token}".encode()):
        message = "Set FDELEDGER_METRICS_TOKEN, and send it as a bearer token."
        return failure_response(Failure(401, "not_authenticated", message))
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_Ledger()), CONTENT_TYPE_LATEST)
