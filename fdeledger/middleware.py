"""What every reply needs, and errors that arise outside any view."""

from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest, UnreadablePostError
from django.http.response import HttpResponseBase

from .accounts.pages import error_page
from .api.base import failure_response
from .api.failures import BUG, NO_SUCH_ADDRESS, Failure
from .api.limits import MAX_JSON_BYTES

Respond = Callable[[HttpRequest], HttpResponseBase]


def content_security_policy(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return middleware


def finish_reading(respond: Respond) -> Respond:
    """The server drops a connection whose request is unread, and the client's next one with it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        length = request.META.get("CONTENT_LENGTH") or "0"
        if "HTTP_TRANSFER_ENCODING" in request.META or int(length) > MAX_JSON_BYTES:
            response["Connection"] = "close"
        else:
            with suppress(UnreadablePostError):
                request.read()
        return response

    return middleware


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponseBase:
    message = "The request cannot be read, or names a host other than FDELEDGER_URL's."
    return failure_response(Failure(400, "invalid", message))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponseBase:
    if request.path.startswith(("/api/", "/mcp")) or "text/html" not in request.headers.get(
        "Accept", ""
    ):
        return failure_response(NO_SUCH_ADDRESS)
    return error_page(request, 404, NO_SUCH_ADDRESS.message)


def server_error(request: HttpRequest) -> HttpResponseBase:
    return failure_response(BUG)
