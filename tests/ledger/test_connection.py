"""A command that uses no models has a plain connection. The other tests have Django's."""

import subprocess
import sys

SCRIPT = """
import sys
from contextlib import suppress
from fdeledger import database
from fdeledger.engagement.events.contact import Waited
from fdeledger.engagement.record import Head
from fdeledger.ledger import store

def rolled_back():
    with suppress(ZeroDivisionError), database.atomic():
        store.append(Head("acme", "one"), [Waited(hours=1, cost=0)], "test")
        1 / 0
    return store.streams("acme") == []

assert rolled_back()
first = database.connection()
database.disconnect()
assert first.closed and rolled_back()
assert "django.db.models" not in sys.modules

plain = database.connection()
database.setup_django()
from django.db import connections
assert plain.closed and database.connection() is connections["default"].connection
assert rolled_back()
"""


def test_transactions_hold_before_and_after_django_is_loaded(database):
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
