"""The tools: the same actions as REST's, with the run and the key as arguments."""

import base64
import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_type_hints

from pydantic import BaseModel, Field, create_model

from fdeledger.accounts import Principal
from fdeledger.accounts.grants import StreamId
from fdeledger.api.base import KEY_PATTERN
from fdeledger.api.paging import Paging
from fdeledger.engagement.base import Frozen
from fdeledger.errors import Invalid

from ..runs import access, actions, offers, view, workspace

MAX_READ_BYTES = 2**20
Encoding = Literal["utf-8", "base64"]


class Named(Frozen):
    path: str


class Span(Named):
    offset: int = Field(0, ge=0, description="In bytes.")
    length: int = Field(100_000, ge=1, le=MAX_READ_BYTES)


class Content(Named):
    content: str
    encoding: Encoding = "utf-8"


class Part(Content):
    size: int  # of the whole file
    next_offset: int | None


class InCampaign(Frozen):
    campaign: StreamId | None = Field(None, description="Needed only if you are in several.")


def read_file(call: actions.Call, given: Span) -> Part:
    """Read a file, or part of a long one. What is not UTF-8 comes as base64."""
    with call.observing() as journal:
        data = workspace.read_file(journal, given.path)
    end = given.offset + given.length
    encoding: Encoding = "utf-8"
    for _ in range(3):  # so as not to stop in the middle of a character
        end += end < len(data) and data[end] & 0xC0 == 0x80
    try:
        content = data[given.offset : end].decode()
    except UnicodeDecodeError:
        content, encoding = base64.b64encode(data[given.offset : end]).decode(), "base64"
    following = end if end < len(data) else None
    return Part(
        path=given.path, content=content, encoding=encoding, size=len(data), next_offset=following
    )


def write_file(call: actions.Call, given: Content) -> None:
    """Create or replace a file, making its folders."""
    content: str | bytes = given.content
    if given.encoding == "base64":
        try:
            content = base64.b64decode(content, validate=True)
        except ValueError as error:
            raise Invalid(f"The content is not base64: {error}.") from None
    with call.acting() as session:
        workspace.write_file(session, given.path, content, call.key)


def delete_file(call: actions.Call, given: Named) -> None:
    """Remove a file, or a folder with all that is in it."""
    with call.acting() as session:
        workspace.delete_file(session, given.path, call.key)


def claim_run(call: actions.Call, given: InCampaign) -> offers.Claimed:
    """Get your open run, or else start the next, with its brief. Its deadline starts now."""
    campaign = given.campaign or call.principal.campaign
    if campaign is None:
        mine = [one.id for one in access.own_campaigns(call.principal) if not one.closed]
        if len(mine) > 1:
            raise Invalid(f"Say which campaign: {', '.join(mine)}.")
        if not mine:
            return offers.Claimed(run=None)
        campaign = mine[0]
    return offers.claim(call.principal, campaign, call.key)


def rehearse(call: actions.Call, given: offers.Rehearsal) -> view.Overview:
    """Start a practice run on one of `list_cases`. It counts towards no result."""
    return offers.rehearse(call.principal, given, call.key)


def list_cases(call: actions.Call, given: Paging) -> BaseModel:
    """The cases that you may rehearse on."""
    return offers.list_cases(call.principal, given)


def list_campaigns(call: actions.Call, given: Paging) -> BaseModel:
    """The campaigns that you take part in."""
    return offers.list_campaigns(call.principal, given)


class Tool(NamedTuple):
    action: Callable[..., BaseModel | None]
    arguments: type[BaseModel]
    takes_given: bool
    in_run: bool
    writes: bool

    @property
    def description(self) -> str:
        return inspect.getdoc(self.action) or ""

    def __call__(self, principal: Principal, arguments: Any) -> BaseModel | None:
        if not self.in_run:
            principal.require_beyond_one_run()
        run, key = getattr(arguments, "run", ""), getattr(arguments, "idempotency_key", None)
        given = [arguments] if self.takes_given else []
        return self.action(actions.Call(principal, run, key), *given)


def _tool(action: Callable[..., BaseModel | None], in_run: bool, writes: bool) -> Tool:
    given = get_type_hints(action).get("given")
    # Left out of `model_dump`, so that an action sees the same fields as it does from REST.
    fields: dict[str, Any] = {}
    if in_run:
        fields["run"] = (StreamId, Field(exclude=True))
    if writes:
        about = "A retry with the same key acts once."
        key = Field(None, pattern=f"^{KEY_PATTERN}$", description=about, exclude=True)
        fields["idempotency_key"] = (str | None, key)
    arguments = create_model(action.__name__, __base__=given or Frozen, **fields)
    return Tool(action, arguments, given is not None, in_run, writes)


_TOOLS = [
    *(_tool(one, in_run=False, writes=True) for one in (claim_run, rehearse)),
    *(_tool(one, in_run=False, writes=False) for one in (list_cases, list_campaigns)),
    *(_tool(one, in_run=True, writes=False) for one in (*actions.READS.values(), read_file)),
    *(
        _tool(one, in_run=True, writes=True)
        for one in (*actions.WRITES.values(), write_file, delete_file)
    ),
]
TOOLS = {tool.action.__name__: tool for tool in _TOOLS}
