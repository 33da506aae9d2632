"""The folder that a grader gets as `ctx["run_dir"]`, written from the events."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any, assert_never

from fdeledger.engagement import calendar
from fdeledger.engagement.events.contact import InboxRead, MessageExchanged, TrialRun, Waited
from fdeledger.engagement.run import Logged
from sandboxes.journal import Journal


def _entry(journal: Journal, contact: Logged) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "ts": datetime.fromisoformat(contact.at).timestamp(),
        "at": calendar.label(journal.script, contact.before),
        "topics": [],
        "facts": [],
        "n_asked": 0,
        "cost": 0.0,
        "seq": contact.seq,
        "service_log_bytes": contact.service_log_bytes,
    }
    match event := contact.event:
        case MessageExchanged():
            asked = contact.before.asked.get(event.to, 0) + (event.outcome == "heard")
            entry.update(to=event.to, question=journal.text(event.question), n_asked=asked)
            entry.update(topics=event.topics, facts=event.facts, cost=event.cost)
        case InboxRead():
            entry.update(to="inbox", question="inbox", topics=event.messages, facts=event.facts)
        case Waited():
            entry.update(to="wait", question=f"waited {event.hours:.0f} h", cost=event.cost)
        case TrialRun():
            del entry["at"]
            entry.update(to="pilot", question=f"trial day {event.day}", n_asked=event.day)
            entry.update(topics=event.topics, facts=event.facts, cost=event.cost)
            entry["pilot"] = journal.parsed(event.stats, object) if event.stats else {}
        case _:
            assert_never(event)
    return entry


def write(journal: Journal, folder: Path, log: str | None = None) -> None:
    """`log`, if given, stands in place of the journal's contacts."""
    started = journal.run.started
    meta: dict[str, Any] = {"engagement": started.task.case, "level": started.level, "port": 0}
    if started.task.variant != "base":
        meta["variant"] = started.task.variant
    if ports := journal.instance.service_ports:
        meta["service_ports"] = ports
    lines = (json.dumps(_entry(journal, contact)) + "\n" for contact in journal.run.contacts)
    (folder / "logs").mkdir()
    (folder / "meta.json").write_text(json.dumps(meta))
    (folder / "logs" / "ask.jsonl").write_text("".join(lines) if log is None else log, "utf-8")
    for path, mode in (("logs", 0o755), ("meta.json", 0o644), ("logs/ask.jsonl", 0o644)):
        (folder / path).chmod(mode)
    # These lead to the grader's own mounts, which are rebuilt from the same events.
    (folder / "workspace").symlink_to("/workspace")
    (folder / "state").symlink_to("/state")
    for path in journal.run.files:
        if path.startswith("logs/") and path.count("/") == 1 and path != "logs/ask.jsonl":
            (folder / path).symlink_to(f"/{path}")
