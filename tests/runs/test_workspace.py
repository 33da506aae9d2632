import pytest

from fdeledger.engagement.events.system import CommandRun
from fdeledger.errors import Conflict, Forbidden, Invalid
from fdeledger.ledger import store
from ingest.runs import contacts, lifecycle, workspace
from ingest.runs.session import holding
from sandboxes.site import Site
from sandboxes.supervise import Capture
from sandboxes.world import Command
from tests.support import shell, start


@pytest.fixture
def session(caller):
    with holding(caller, start(caller)) as session:
        yield session


def events(session):
    return [record.event for record in store.read("default", session.run.id)][2:]


def test_a_path_or_a_list_of_arguments_past_its_limit_is_refused_at_once(session):
    with pytest.raises(Invalid, match="folders deep"):
        workspace.read_file(session, "a/" * 500_000 + "b")
    with pytest.raises(Invalid, match="folders deep"):
        workspace.write_file(session, "a/" * 500_000 + "b", "")
    with pytest.raises(Invalid, match="arguments at most"):
        workspace.execute(session, Command(["true", *[""] * workspace.MAX_ARGUMENTS]))

    assert workspace.execute(session, Command(["true"] * workspace.MAX_ARGUMENTS)).status == 0


def test_a_change_lists_only_what_changed(session):
    shell(session, "echo x > system/new.py; rm system/README.md; touch system/bake.py")

    changed, ran = events(session)
    assert set(changed.changes) == {"workspace/system/new.py", "workspace/system/README.md"}
    assert changed.changes["workspace/system/README.md"] is None
    assert isinstance(ran, CommandRun)


def test_a_change_made_before_a_question_is_recorded_before_it(session):
    ran = shell(session, "echo 1 > f; bin/ask ben 'do loaves burn?'; echo 2 > f; python3 bin/pilot")

    assert "Every order needs 3 spare loaves." in ran.stdout
    assert "Day 1: 4 of 20." in ran.stdout
    assert [event.type.rpartition(".")[0] for event in events(session)] == [
        *("system.changed", "message.exchanged", "system.changed", "trial.run", "command.run")
    ]


def test_a_rewrite_of_the_same_size_and_time_is_still_seen(session):
    shell(session, "echo 1 > f; touch -d 2020-01-01 f; sleep 0.05")
    shell(session, "echo 2 > f; touch -d 2020-01-01 f")

    assert workspace.read_file(session, "f") == b"2\n"


def test_deleting_the_live_workspace_loses_nothing(caller):
    run = start(caller)
    listing = "find . -printf '%p %y %m %l\\n' | sort; cat odd*"
    with holding(caller, run) as session:
        shell(
            session,
            r"mkdir -p e/mpty; ln -s e l; printf 'a\0b' > $(printf 'odd\274'); chmod 700 odd*",
        )
        before = shell(session, listing).stdout

    Site.of_run(run).remove()

    with holding(caller, run) as session:
        assert shell(session, listing).stdout == before
        assert before.endswith("a\0b")
        assert events(session)[-2].type == "workspace.rebuilt.v1"


def test_read_only_files_are_put_back_and_the_rest_is_kept(session):
    ran = shell(session, "chmod -R u+w data; echo forged > data/orders.csv; echo kept > f")

    assert "read-only" in ran.notice
    assert shell(session, "head -1 data/orders.csv; cat f").stdout == "order,loaves\nkept\n"
    with pytest.raises(Forbidden, match="read-only"):
        workspace.write_file(session, "system/../TASK.md", "forged")


@pytest.mark.parametrize("path", ["../x", "/etc/passwd", "", "a\0b", "\udc00", "link/x", "x" * 300])
def test_a_path_that_is_not_plainly_inside_the_workspace_is_refused(session, path):
    shell(session, "ln -s /tmp link")

    with pytest.raises(Invalid):
        workspace.write_file(session, path, "text")


def test_a_retried_command_happens_once(session):
    for _ in range(2):
        contacts.ask(session, "ben", "burn?", key="a")
        contacts.trial(session, key="b")
        contacts.wait(session, 2, key="c")

    assert [contact.event.cost for contact in session.run.contacts] == [0.01, 0, 0.0008]
    with pytest.raises(Conflict, match="different request"):
        contacts.ask(session, "ben", "something else", key="a")


def test_a_submitted_run_refuses_every_command_and_records_nothing(session):
    lifecycle.submit(session)
    head = session.run.head

    for command in (
        lambda: contacts.ask(session, "ben", "burn?"),
        lambda: contacts.wait(session, 1),
        lambda: contacts.trial(session),
        lambda: contacts.read_inbox(session),
        lambda: shell(session, "true"),
        lambda: workspace.write_file(session, "f", "x"),
        lambda: lifecycle.submit(session),
    ):
        with pytest.raises(Conflict, match="submitted"):
            command()
    assert store.head_at("default", session.run.id) == head


@pytest.mark.parametrize("padding", range(3))
def test_cut_output_splits_no_character_and_keeps_its_full_size(padding):
    capture, data = Capture(100), b"x" * padding + "€".encode() * 1000 + b"x" * padding
    for start_at in range(0, len(data), 7):
        capture.add(data[start_at : start_at + 7])

    head, tail = capture.parts()
    assert capture.size == len(data)
    assert 94 <= len(head + tail) <= 100
    assert data.decode().startswith(head.decode())
    assert data.decode().endswith(tail.decode())
