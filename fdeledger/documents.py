"""Reading the JSON and TOML files that people write, with errors that say where."""

import json
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from .errors import Invalid

T = TypeVar("T")

MAX_DOCUMENT_BYTES = 4 * 2**20
_SEPARATORS = re.compile(r"[\s,:]*")


def decode(name: str, data: bytes) -> str:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise Invalid(f"{name} is larger than the limit of {MAX_DOCUMENT_BYTES // 2**20} MB.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(f"{name}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(str(path), file.read(MAX_DOCUMENT_BYTES + 1))
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None


def _json_line(text: str, location: Sequence[int | str]) -> int:
    """The line of the value at `location`, or of the nearest value around it that exists."""
    scan = json.JSONDecoder().raw_decode

    def skip(at: int) -> int:
        gap = _SEPARATORS.match(text, at)
        return gap.end() if gap else at

    def child(start: int, step: int | str) -> int | None:
        at, index = skip(start + 1), 0
        while text[at] not in "]}":
            key: object = index
            if text[start] == "{":
                key, end = scan(text, at)
                at = skip(end)
            if key == step:
                return at
            at, index = skip(scan(text, at)[1]), index + 1
        return None

    position = skip(0)
    for step in location:
        if text[position] not in "[{" or (found := child(position, step)) is None:
            break
        position = found
    return text.count("\n", 0, position) + 1


def explain(error: ValidationError, name: str, json_text: str | None = None) -> Invalid:
    """The first few faults in a document, each with its field and, for JSON, its line."""
    lines = []
    for fault in error.errors()[:5]:
        where = f", line {_json_line(json_text, fault['loc'])}" if json_text else ""
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "there is no such setting; check its spelling"
        lines.append(f"{name}{where}: {field.lstrip('.') or 'the whole'}: {cause}")
    return Invalid("\n".join(lines))


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the field {key!r} is given twice in one object")
        members[key] = value
    return members


def parse_json(name: str, text: str, shape: TypeAdapter[T]) -> T:
    try:
        data = json.loads(text, object_pairs_hook=_no_repeats)
        json.dumps(data, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        return shape.validate_python(data)
    except json.JSONDecodeError as error:
        raise Invalid(f"{name}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except ValidationError as error:
        raise explain(error, name, text) from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{name}: {error}.") from None


def parse_toml(name: str, text: str, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_python(tomllib.loads(text))
    except ValidationError as error:
        raise explain(error, name) from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{name}: not valid TOML: {error}.") from None
