"""What every page stands on: who is signed in, and which roles the page admits."""

import functools
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from ..api.failures import describe
from . import grants
from .models import User
from .principal import Principal, Roles

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> Principal | None:
    user = getattr(request, "user", None)
    return grants.member(user) if isinstance(user, User) else None


def context(request: HttpRequest) -> dict[str, Principal | None]:
    """Gives every template `principal`."""
    return {"principal": signed_in(request)}


def error_page(request: HttpRequest, status: int, message: str) -> HttpResponseBase:
    return render(request, "error.html", {"status": status, "message": message}, status=status)


def page(roles: Roles) -> Callable[[View], View]:
    """Admit these roles to `view(request, principal, **path)`, and show its errors as pages."""

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
            principal = signed_in(request)
            assert principal  # LoginRequiredMiddleware has sent anyone else to sign in
            try:
                principal.require(roles)
                response = view(request, principal, **path)
            except Exception as error:
                failure = describe(error, principal)
                return error_page(request, failure.status, failure.message)
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return decorate
