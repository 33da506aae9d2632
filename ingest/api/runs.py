"""Runs, as their participants see and play them."""

from collections.abc import Callable
from typing import Any, get_type_hints

from django.http import HttpResponse

from fdeledger.accounts import PLAYERS
from fdeledger.api.base import ApiView, download, operation
from fdeledger.api.paging import Page, Paging
from fdeledger.engagement.events.run import RunStarted
from fdeledger.errors import Invalid

from ..runs import access, actions, offers, view, workspace

MAX_FILE_BYTES = 32 * 2**20


def endpoint(method: str, action: Callable[..., Any]) -> Callable[..., Any]:
    """The view for one of `actions`, which takes `given` from the query or the body."""

    def handle(self: ApiView, run: str, **given: object) -> Any:
        return action(actions.Call(self.principal, run, self.key), *given.values())

    names = {"given": "query" if method == "get" else "body", "return": "return"}
    hints = get_type_hints(action)
    handle.__annotations__ = {names[name]: hints[name] for name in names if name in hints}
    handle.__doc__ = action.__doc__
    members = {method: operation(PLAYERS, run_tokens=True)(handle)}
    kind: type[ApiView] = type(action.__name__.title().replace("_", ""), (ApiView,), members)
    return kind.as_view()


class Runs(ApiView):
    @operation(PLAYERS, run_tokens=True)
    def get(self, query: Paging) -> Page[view.Assignment]:
        """Your runs. Auditors and administrators get all of the organisation's."""
        if not query.after.isprintable():
            raise Invalid("`after` must be the `next` of the page before.")
        found = (
            view.assignment(record.stream, record.event)
            for record in access.visible_runs(self.principal, query.after)
            if isinstance(record.event, RunStarted)
        )
        return Page.of(found, query.limit, lambda assignment: assignment.run)

    @operation(PLAYERS, status=201)
    def post(self, body: offers.Rehearsal) -> view.Overview:
        """Start a practice run on a development variant. It counts towards no result."""
        return offers.rehearse(self.principal, body, self.key)


class File(ApiView):
    @operation(PLAYERS, run_tokens=True)
    def get(self, run: str, path: str) -> HttpResponse:
        """A file's bytes. Links are not followed."""
        with access.observing(self.principal, run) as journal:
            return download(workspace.read_file(journal, path))

    @operation(PLAYERS, run_tokens=True, max_bytes=MAX_FILE_BYTES)
    def put(self, run: str, path: str, body: bytes) -> None:
        """Create or replace a file of up to 32 MB, making its folders."""
        with access.acting(self.principal, run) as session:
            workspace.write_file(session, path, body, self.key)

    @operation(PLAYERS, run_tokens=True)
    def delete(self, run: str, path: str) -> None:
        """Remove a file, or a folder with all that is in it."""
        with access.acting(self.principal, run) as session:
            workspace.delete_file(session, path, self.key)
