"""A played run, and the means to forge its record."""

from typing import NamedTuple

from fdeledger.engagement.events.run import Scored
from fdeledger.ledger import blobs, store
from grading.reexecute import reexecute
from grading.score import Tally
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from tests import support

QUESTION = "How many loaves burn? My password is hunter2."
DELIVERY = "def plan(order):\n    return [order['loaves'] + 99, False]\n"


def play(caller, folder=support.TOY, **terms):
    """Fills 16 orders of 20, for an uplift of 0.75 and charges of 0.02."""
    run = support.start(caller, folder, **terms)
    with holding(caller, run) as session:
        contacts.ask(session, "ben", QUESTION)
        contacts.wait(session, 24)
        contacts.read_inbox(session)
        workspace.write_file(session, "system/bake.py", DELIVERY)
        contacts.trial(session)
        lifecycle.submit(session)
    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Evidence(NamedTuple):
    records: list
    gone: frozenset = frozenset()

    @classmethod
    def of(cls, run):
        return cls(list(store.read("default", run)))

    def first(self, kind):
        return next(record for record in self.records if isinstance(record.event, kind))

    def forged(self, kind, **changes):
        """With the first event of that kind changed, and the score made to follow from it."""
        target, tally, records = self.first(kind), Tally(), []
        for record in self.records:
            event = record.event.model_copy(update=changes if record is target else {})
            if isinstance(event, Scored):
                event = event.model_copy(update={"result": tally.score(event.policy)})
            tally.add(event)
            records.append(record._replace(event=event))
        return self._replace(records=records)

    def reexecuted(self):
        return reexecute(self.records, lambda names: blobs.each("default", set(names) - self.gone))
