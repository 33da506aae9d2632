"""An event as stored: the bytes that are hashed, and the chain that links them."""

import functools
import importlib
import operator
import pkgutil
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import SchemaValidator, core_schema, to_json

from ..errors import Tampered
from . import events
from .base import Event

FIRST_LINK = bytes(32)


class Head(NamedTuple):
    """Where a stream ends. `Head(org, stream)` is an empty one."""

    org: str
    stream: str
    seq: int = 0
    link: bytes = FIRST_LINK


class Key(NamedTuple):
    """An idempotency key, with a digest of the request that it came with."""

    name: str
    request: str


class Record(NamedTuple):
    """An event, with who recorded it, where and when. `link` is the chain up to and including it.

    Order is `seq`. `at` is UTC in ISO 8601, and orders nothing.
    """

    org: str
    stream: str
    seq: int
    actor: str
    at: str
    key: str | None
    request: str | None
    event: Event
    link: bytes

    @property
    def head(self) -> Head:
        return Head(self.org, self.stream, self.seq, self.link)


_body_fields = operator.itemgetter(*Record._fields[:-1])


def event_types() -> dict[str, type[Event]]:
    """Every class in `events/` that has a stored name, by that name."""
    found = {}
    for module in pkgutil.iter_modules(events.__path__, f"{events.__name__}."):
        for member in vars(importlib.import_module(module.name)).values():
            if isinstance(member, type) and issubclass(member, Event):
                name = member.model_fields["type"].default
                if isinstance(name, str):
                    found[name] = member
    return found


@functools.cache
def _body_validator() -> SchemaValidator:
    union = functools.reduce(operator.or_, event_types().values())
    tagged: Any = Annotated[union, Field(discriminator="type")]
    text, field = core_schema.str_schema(), core_schema.typed_dict_field
    optional = core_schema.nullable_schema(text)
    body = {
        "org": field(text),
        "stream": field(text),
        "seq": field(core_schema.int_schema(strict=True)),
        "actor": field(text),
        "at": field(text),
        "key": field(optional),
        "request": field(optional),
        "event": field(TypeAdapter(tagged).core_schema),
    }
    return SchemaValidator(core_schema.typed_dict_schema(body, extra_behavior="forbid"))


def encode(
    head: Head, event: Event, actor: str, at: str, key: Key | None = None
) -> tuple[Record, bytes]:
    """The record that follows `head`, and its body: one line of JSON."""
    name, request = key or (None, None)
    fields = (head.org, head.stream, head.seq + 1, actor, at, name, request, event)
    body = to_json(dict(zip(Record._fields, fields, strict=False)))
    return Record(*fields, sha256(head.link + body).digest()), body


def decode(body: bytes, link: bytes) -> Record:
    """Parse one body, without checking its place in a chain."""
    try:
        return tuple.__new__(Record, (*_body_fields(_body_validator().validate_json(body)), link))
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        raise Tampered(f"An event cannot be read ({field}: {fault['msg'][:200]}).") from None


def follow(head: Head, bodies: Iterable[bytes]) -> Iterator[Record]:
    """Decode the bodies after `head`, computing each link and checking each one's place."""
    org, stream, seq, link = head
    for body in bodies:
        seq += 1
        link = sha256(link + body).digest()
        try:
            record = decode(body, link)
        except Tampered as error:
            raise Tampered(f"Stream {stream}, event {seq}: {error}") from None
        if record.seq != seq or record.stream != stream or record.org != org:
            raise Tampered(
                f"Stream {stream}, event {seq}: found event {record.seq} of "
                f"{record.stream} in {record.org} in its place."
            )
        yield record
