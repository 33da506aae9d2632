"""What the commands share: `--json`, safe text, and who is at the terminal."""

import getpass
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

import click

_JSON = "fdeledger.json"
# Control characters, but for tab and newline: with them, a participant's text could rewrite
# what an auditor's terminal shows.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _remember_json(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.meta[_JSON] = context.meta.get(_JSON) or value


json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=_remember_json,
    help="Print one JSON value.",
)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get(_JSON))


def inert(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def emit(value: object, text: str) -> None:
    """Print a command's result: `value` (JSON data or pydantic models) or `text`."""
    if wants_json():
        click.echo(json.dumps(value, allow_nan=False, default=lambda m: m.model_dump(mode="json")))
    else:
        click.echo(inert(text))


def hint(text: str) -> None:
    """Say something to a person, and nothing to a script."""
    if sys.stderr.isatty():
        click.echo(inert(text), err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [list(header), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def organisation() -> str:
    """The organisation that commands act in, with the database ready for them."""
    from . import database

    database.prepare()
    return os.environ.get("FDELEDGER_ORG", "default")


def actor() -> str:
    return f"local:{getpass.getuser()}"
