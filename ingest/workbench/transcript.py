"""The terminal's past, read back from the ledger."""

import json
import re
import shlex
from typing import NamedTuple

from fdeledger.database import connection
from fdeledger.engagement.events.system import CommandRun
from fdeledger.engagement.record import decode
from fdeledger.errors import NotFound
from sandboxes.journal import Journal

from ..runs import view

COMMANDS_SHOWN = 40
CHARACTERS_SHOWN = 12_000  # of each stream
_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_LATEST = """
SELECT body, link FROM ledger_event
WHERE org = %s AND stream = %s AND type = %s AND seq <= %s::bigint ORDER BY seq DESC LIMIT %s
"""


class Entry(NamedTuple):
    seq: int
    command: str
    ran: view.Ran
    stdout: str
    stderr: str
    shortened: bool


def _commands(journal: Journal, until: int, count: int) -> list[tuple[int, CommandRun]]:
    head, kind = journal.run.head, CommandRun.model_fields["type"].default
    values = [head.org, head.stream, kind, min(until, head.seq), count]
    records = [decode(*row) for row in connection().execute(_LATEST, values, binary=True)]
    return [(one.seq, one.event) for one in records[::-1] if isinstance(one.event, CommandRun)]


def as_typed(text: str) -> str:
    try:
        argv = json.loads(text)
    except ValueError:
        return text  # erased
    typed = argv[2] if len(argv) == 3 and argv[:2] == ["sh", "-c"] else shlex.join(argv)
    return str(typed).encode(errors="replace").decode()


def _ends(text: str) -> str:
    if len(text) > CHARACTERS_SHOWN:
        half = CHARACTERS_SHOWN // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half:,} characters not shown]\n{text[-half:]}"
    return _COLOURS.sub("", text)


def latest(journal: Journal) -> list[Entry]:
    entries = []
    for seq, command in _commands(journal, journal.run.head.seq, COMMANDS_SHOWN):
        try:
            ran = view.ran(journal, command)
        except NotFound:
            continue  # its output was erased
        typed = as_typed(journal.text(command.command))
        shortened = max(len(ran.stdout), len(ran.stderr)) > CHARACTERS_SHOWN
        entries.append(Entry(seq, typed, ran, _ends(ran.stdout), _ends(ran.stderr), shortened))
    return entries


def whole_output(journal: Journal, seq: int) -> bytes:
    for found, command in _commands(journal, seq, 1):
        if found == seq:
            streams = command.stdout, command.stderr
            return b"".join(view.output_bytes(journal, stream) for stream in streams)
    raise NotFound("This run has no such command.")
