"""Asking, waiting, reading the inbox and running trials. With a key, each happens once."""

from fdeledger.engagement.events.contact import InboxRead, MessageExchanged, TrialRun

from . import view
from .session import Session, request_key


def ask(session: Session, to: str, text: str, key: str | None = None) -> view.Answer:
    request = request_key(key, "ask", to, text)
    record = session.recall(request)
    if record is None:
        session.require_open()
        with session.faults_recorded("question"):
            record = session.stage.ask(to, text, request)
    assert isinstance(record.event, MessageExchanged)
    return view.answer(session, record.event)


def wait(session: Session, hours: float, key: str | None = None) -> view.Now:
    request = request_key(key, "wait", float(hours))
    if session.recall(request) is None:
        session.require_open()
        session.stage.wait(hours, request)
    return view.now(session)


def read_inbox(session: Session, key: str | None = None) -> view.Inbox:
    request = request_key(key, "inbox")
    record = session.recall(request)
    if record is None:
        session.require_open()
        record = session.stage.read_inbox(request)
    read = record.event if record else None
    return view.inbox(session, read.messages if isinstance(read, InboxRead) else ())


def trial(session: Session, key: str | None = None) -> view.TrialDay:
    request = request_key(key, "trial")
    record = session.recall(request)
    if record is None:
        session.require_open()
        with session.faults_recorded("trial"):
            record = session.stage.trial(request)
    if record is None:
        return view.TrialDay(day=None, feedback=session.script.pilot.exhausted)
    assert isinstance(record.event, TrialRun)
    return view.TrialDay(day=record.event.day, feedback=session.text(record.event.feedback))
