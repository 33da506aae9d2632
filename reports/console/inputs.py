"""What pages share in reading a request."""

import secrets
from collections.abc import Sequence
from typing import TypeVar

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

T = TypeVar("T")


def typed(request: HttpRequest, field: str) -> str:
    """A posted field. Browsers send each line's end as CR LF."""
    return request.POST.get(field, "").replace("\r\n", "\n")


def new_key() -> str:
    """An idempotency key for a form, so that sending it twice does the thing once."""
    return secrets.token_hex(16)


def paged(request: HttpRequest, items: Sequence[T], size: int) -> "Page[T]":
    return Paginator(items, size).get_page(request.GET.get("page"))
