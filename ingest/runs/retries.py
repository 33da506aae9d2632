"""Running a command again after a crash cut it short.

What a command changes before it makes a contact is recorded with that contact. Were the command
then run again on top of those changes, it would act twice.
"""

import bisect

from fdeledger.engagement.base import digest
from fdeledger.engagement.events.contact import TrialRun
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.system import SystemChanged
from fdeledger.engagement.record import Record
from fdeledger.engagement.run import Run
from fdeledger.ledger import store
from sandboxes import paths
from sandboxes.snapshot import difference

from .session import Session


def contact_prefix(command_key: str) -> str:
    """How the keys of the contacts made inside a command begin."""
    return digest(ascii(command_key).encode())[:32] + "-"


def _before_the_attempt(records: list[Record], prefix: str) -> list[Record]:
    """Without the trailing events of that command. A trial is not run again, so it stays."""
    contact_at = None
    for place in reversed(range(len(records))):
        record = records[place]
        if (record.key or "").startswith(prefix) and not isinstance(record.event, TrialRun):
            contact_at = record.at
        elif not isinstance(record.event, ModelCalled) and (record.key or record.at != contact_at):
            return records[: place + 1]
    return records


def undo_earlier_attempt(session: Session, command_key: str) -> None:
    """Put the workspace back, if its last change was made by an unfinished try of this command.

    The undoing is a change like any other, and what was done to the customer's services stands.
    """
    run, org = session.run, session.caller.org
    place = bisect.bisect(run.contacts, run.changed_at, key=lambda contact: contact.seq)
    if place == len(run.contacts) or run.contacts[place].seq != run.changed_at + 1:
        return
    prefix = contact_prefix(command_key)
    contact = next(store.read_after(store.head_at(org, run.id, run.changed_at)))
    if (contact.key or "").startswith(prefix):
        records = [record for record in store.read(org, run.id) if record.seq <= contact.seq]
        back = difference(run.files, Run.fold(_before_the_attempt(records, prefix)).files)
        if changes := {path: back[path] for path in back if path.startswith(paths.WORKSPACE)}:
            session.record([SystemChanged(by="participant", changes=changes)], {})
