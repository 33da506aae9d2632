"""Lists, a page at a time."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, Self, TypeVar

from pydantic import Field

from ..engagement.base import Frozen

T = TypeVar("T")
MAX_PAGE = 1000


class Paging(Frozen):
    after: str = Field("", max_length=4096, description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class Cursor(Frozen):
    """For what is numbered from 1, such as events."""

    after: int = Field(0, ge=0, lt=2**31, description="The number of the last one that you have.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class Page(Frozen, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Pass it as `after`. Null on the last page.")

    @classmethod
    def of(cls, items: Iterable[T], limit: int, cursor: Callable[[T], str]) -> Self:
        found = list(islice(items, limit + 1))
        return cls(items=found[:limit], next=cursor(found[-2]) if len(found) > limit else None)


def paginate(items: Iterable[T], paging: Paging, cursor: Callable[[T], str]) -> Page[T]:
    """The page after the cursor, of items that come in the order of their cursors."""
    later = (item for item in items if cursor(item) > paging.after)
    return Page.of(later, paging.limit, cursor)
