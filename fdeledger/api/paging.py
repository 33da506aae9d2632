"""Lists, a page at a time."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, TypeVar

from pydantic import Field

from ..engagement.base import Frozen

T = TypeVar("T")
MAX_PAGE = 1000


class Paging(Frozen):
    after: str = Field("", max_length=4096, description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class Page(Frozen, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Pass it as `after`. Null on the last page.")


def paginate(items: Iterable[T], paging: Paging, cursor: Callable[[T], str]) -> Page[T]:
    """The page after the cursor, of items that come in the order of their cursors."""
    later = (item for item in items if cursor(item) > paging.after)
    found = list(islice(later, paging.limit + 1))
    more = len(found) > paging.limit
    return Page(items=found[: paging.limit], next=cursor(found[-2]) if more else None)
