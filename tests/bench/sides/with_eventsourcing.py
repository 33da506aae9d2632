"""The same work on `eventsourcing`, which is given the JSON of our events to store."""

import math
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

app = template = None


class Run(Aggregate):
    def __init__(self, data):
        self.charges = []

    @event("Happened")
    def add(self, data):
        if "cost" in data:
            self.charges.append(data["cost"])


def connect(settings, events):
    global app, template
    app = Application(env={"PERSISTENCE_MODULE": "eventsourcing.postgres", **settings})
    template = events


def append(runs):
    """One transaction for each event."""
    for _ in range(runs):
        run = Run(template[0])
        app.save(run)
        for data in template[1:]:
            run.add(data)
            app.save(run)


def load(runs):
    """One transaction for each run. Gives their ids."""
    ids = []
    for _ in range(runs):
        run = Run(template[0])
        for data in template[1:]:
            run.add(data)
        app.save(run)
        ids.append(str(run.id))
    return ids


def replay(ids):
    return [math.fsum(app.repository.get(UUID(one)).charges) for one in ids]
