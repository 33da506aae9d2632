import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import connections, transaction

from fdeledger.database import connection
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.contact import Waited
from fdeledger.engagement.events.run import Submitted
from fdeledger.engagement.record import Head, Key
from fdeledger.errors import Conflict, NotFound, Tampered
from fdeledger.ledger import blobs, outbox, store
from fdeledger.ledger.lease import Busy, lease

WAIT = Waited(hours=1, cost=0.01)
pytestmark = pytest.mark.usefixtures("database")


def stream(length=0):
    head = Head("acme", str(uuid.uuid4()))
    return store.append(head, [WAIT] * length, "test")[-1].head if length else head


def on_own_connection(work):
    def run(*args):
        try:
            return work(*args)
        finally:
            connections.close_all()

    return run


def test_sixteen_racing_writers_leave_one_chain_of_sixteen():
    name = stream().stream

    @on_own_connection
    def write(number):
        while True:
            try:
                return store.append(store.head_at("acme", name), [WAIT], f"writer {number}")
            except store.Overtaken:
                continue

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(write, range(16)))

    records = list(store.read("acme", name))
    assert [record.seq for record in records] == list(range(1, 17))
    assert len({record.actor for record in records}) == 16


@pytest.mark.parametrize("wrong", [{"seq": 1}, {"seq": 5}, {"link": bytes(32)}, {"org": "other"}])
def test_an_append_that_does_not_follow_the_head_stores_nothing(wrong):
    head, content = stream(2), Blobs()
    note = content.add("never stored")

    with pytest.raises(store.Overtaken):
        store.append(head._replace(**wrong), [Submitted(note=note)], "test", content)

    assert store.head_at("acme", head.stream) == head
    assert connection().execute("SELECT count(*) FROM ledger_blob").fetchone() == (0,)


def test_a_key_is_taken_once_and_only_for_its_own_request():
    [first] = store.append(stream(), [WAIT], "test", key=Key("k", "request"))

    assert store.recall("acme", first.stream, Key("k", "request")) == first
    with pytest.raises(Conflict, match="different request"):
        store.recall("acme", first.stream, Key("k", "another"))
    with pytest.raises(store.Overtaken):
        store.append(first.head, [WAIT], "test", key=Key("k", "request"))


def test_another_organisation_sees_neither_events_nor_blobs():
    content = Blobs()
    note = content.add(b"a\0b\xbc")
    [record] = store.append(stream(), [Submitted(note=note)], "test", content)

    assert blobs.get("acme", note) == b"a\0b\xbc"
    assert list(store.read("rival", record.stream)) == []
    with pytest.raises(NotFound):
        blobs.get("rival", note)


@pytest.mark.parametrize("table", ["ledger_event", "ledger_blob"])
@pytest.mark.parametrize("statement", ["UPDATE {} SET org = 'x'", "DELETE FROM {}", "TRUNCATE {}"])
def test_nobody_can_change_what_is_stored(owner, table, statement):
    stream(1)

    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection().execute(statement.format(table))
    with pytest.raises(psycopg.errors.RaiseException, match="immutable"):
        owner.execute(statement.format(table))


@pytest.mark.parametrize(
    "change",
    [
        "seq = 9",
        "org = 'rival'",
        "stream = 'elsewhere'",
        "type = 'inbox.read.v1'",
        "key = 'k'",
        "link = sha256(link)",
        "body = convert_to(replace(convert_from(body, 'UTF8'), '0.01', '0.00'), 'UTF8')",
    ],
)
def test_a_change_to_any_column_is_caught(owner, change):
    head = stream(3)
    owner.execute("ALTER TABLE ledger_event DISABLE TRIGGER immutable")
    owner.execute(f"UPDATE ledger_event SET {change} WHERE seq = 2")

    with pytest.raises(Tampered, match="event 2"):
        list(store.read("acme", head.stream))


def test_a_milestone_that_commits_late_is_still_seen_once():
    appended, commit = threading.Event(), threading.Event()
    slow, quick = stream(), stream()

    @on_own_connection
    def append_slowly():
        with transaction.atomic():
            store.append(slow, [Submitted()], "test")
            appended.set()
            commit.wait(60)

    thread = threading.Thread(target=append_slowly)
    thread.start()
    appended.wait(60)
    store.append(quick, [Submitted()], "test")
    first = outbox.take("seal")
    commit.set()
    thread.join()

    assert [one.stream for one in first] == [quick.stream]
    assert [one.stream for one in outbox.take("seal")] == [slow.stream]
    assert outbox.take("seal") == []


def test_a_holder_whose_connection_died_loses_the_lease_and_cannot_write(owner):
    head = stream(1)

    @on_own_connection
    def take(seconds):
        with lease(head.stream, seconds):
            return "taken"

    with lease(head.stream) as held, ThreadPoolExecutor(1) as other:
        with pytest.raises(Busy):
            other.submit(take, 0.05).result()
        owner.execute("SELECT pg_terminate_backend(%s)", [held.info.backend_pid])
        assert other.submit(take, 30).result() == "taken"
        with pytest.raises(psycopg.OperationalError):
            store.append(head, [WAIT], "stale", using=held)

    assert store.head_at("acme", head.stream) == head


def test_fetching_one_blob_reads_one_row_even_if_the_statistics_are_stale(owner):
    def store_many(org):
        many = Blobs()
        names = [many.add(f"text {number}") for number in range(2000)]
        store.append(Head(org, str(uuid.uuid4())), [WAIT], "test", many)
        return names

    def rows_read():
        query = (
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = %s"
        )
        return connection().execute(query, ["ledger_blob"]).fetchone()[0]

    store_many("old")
    owner.execute("ANALYZE ledger_blob")
    names = store_many("new")

    with connection().transaction():
        before = rows_read()
        assert blobs.get("new", names[7]) == b"text 7"
        assert rows_read() - before == 1
