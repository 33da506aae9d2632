"""The view that every endpoint subclasses."""

import functools
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, get_type_hints

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from pydantic import BaseModel
from pydantic_core import to_json
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import NotAuthenticated, Throttled
from rest_framework.request import Request
from rest_framework.views import APIView

from ..accounts import Principal, Roles, grants
from ..errors import Invalid
from . import limits
from .failures import Failure, describe

JSON = "application/json"
KEY_PATTERN = "[!-~]{1,200}"
_KEY = re.compile(KEY_PATTERN)
Handler = Callable[..., Any]
M = TypeVar("M", bound=BaseModel)


class Operation(NamedTuple):
    """All that the guard and the OpenAPI schema need to know of one method."""

    roles: Roles
    status: int
    body: type[BaseModel] | type[bytes] | None
    query: type[BaseModel] | None
    reply: Any
    consumes: str
    produces: tuple[str, ...]
    run_tokens: bool


def parse(shape: type[M], data: bytes) -> M:
    """Strictly, so that `true` is not taken for one hour. No body reads as no fields."""
    return shape.model_validate_json(data or b"{}", strict=True)


def operation(
    roles: Roles,
    *,
    status: int = 200,
    consumes: str = "application/octet-stream",
    produces: tuple[str, ...] = ("application/octet-stream",),
    max_bytes: int = limits.MAX_JSON_BYTES,
    run_tokens: bool = False,
) -> Callable[[Handler], Handler]:
    """Open a method to these roles. Its annotations say what it takes and gives.

    `body` is a pydantic model (JSON) or `bytes` (of type `consumes`); `query` is a model; other
    parameters come from the path. It returns a model, None (204) or a Django response of one of
    the types in `produces`. A token for one run is refused unless `run_tokens` is set.
    """

    def decorate(method: Handler) -> Handler:
        hints = get_type_hints(method)
        body, query, reply = hints.get("body"), hints.get("query"), hints["return"]
        is_json = body is not bytes or consumes == JSON
        code = 204 if reply is type(None) else status

        @functools.wraps(method)
        def handle(self: ApiView, request: Request, **given: Any) -> HttpResponseBase:
            self.principal.require(roles)
            if not run_tokens:
                self.principal.require_beyond_one_run()
            if query:
                given["query"] = query.model_validate(request.query_params.dict())
            release = limits.in_flight.take(f"{self.principal.org}/{self.principal.account}")
            try:
                if body:
                    data = limits.read_body(request._request, max_bytes, is_json)
                    given["body"] = data if body is bytes else parse(body, data)
                result = method(self, **given)
            finally:
                release()
            if isinstance(result, HttpResponseBase):
                return result
            return HttpResponse(b"" if result is None else to_json(result), JSON, code)

        described = Operation(roles, code, body, query, reply, consumes, produces, run_tokens)
        handle.operation = described  # type: ignore[attr-defined]
        return handle

    return decorate


def download(data: bytes) -> HttpResponse:
    """Someone's bytes, in a form that no browser will run."""
    headers = {"Content-Disposition": "attachment"}
    return HttpResponse(data, "application/octet-stream", headers=headers)


def failure_response(failure: Failure) -> HttpResponse:
    response = HttpResponse(failure.as_json(), JSON, failure.status)
    if failure.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


class ApiView(APIView):
    """Authenticates, limits the rate, and gives errors one shape. Methods need `@operation`."""

    principal: Principal
    key: str | None  # the request's Idempotency-Key, to pass on to the service

    http_method_names = ["get", "post", "put", "patch", "delete"]  # noqa: RUF012

    def __init_subclass__(cls) -> None:
        for name in cls.http_method_names:
            if hasattr(cls, name) and not hasattr(getattr(cls, name), "operation"):
                raise TypeError(f"{cls.__name__}.{name} must name its roles with @operation.")

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.principal = self._authenticate(request)
        request.META["fdeledger.principal"] = self.principal
        limits.requests.spend(self.principal.actor)
        self.key = request.META.get("HTTP_IDEMPOTENCY_KEY")
        if request.method != "GET" and self.key is not None and not _KEY.fullmatch(self.key):
            raise Invalid("An Idempotency-Key is 1 to 200 ASCII characters, with no spaces.")

    def _authenticate(self, request: Request) -> Principal:
        if header := request.META.get("HTTP_AUTHORIZATION"):
            scheme, _, secret = header.partition(" ")
            if scheme.lower() == "bearer" and (principal := grants.bearer(secret.strip())):
                return principal
            raise NotAuthenticated("This token is unknown, expired or revoked. Ask for a new one.")
        if (user := request._request.user).is_active:
            # Django's own request, since DRF's would refuse a body that is a file.
            SessionAuthentication().enforce_csrf(request._request)  # type: ignore[arg-type]
            return grants.member(user)
        raise NotAuthenticated("Send a token, as the header `Authorization: Bearer TOKEN`.")

    def handle_exception(self, exc: Exception) -> Any:
        response = failure_response(describe(exc, getattr(self, "principal", None)))
        if isinstance(exc, Throttled):
            response["Retry-After"] = math.ceil(exc.wait or 1)  # type: ignore[attr-defined]
        return response

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response.headers.setdefault("Cache-Control", "no-store")
        if response.status_code == 405:
            response["Allow"] = ", ".join(self.allowed_methods)
        return response
