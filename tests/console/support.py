"""Runs with delivery notes, and people who review them."""

import html
import re

from fdeledger.accounts import Principal
from ingest.campaigns import planning, service
from ingest.runs import lifecycle, workspace
from ingest.runs.session import holding
from reports import reviewing
from tests.service.support import SOLUTION, plan, store_toy

ORG = "default"
NOTE = "We now bake thirty spare loaves. The oven may not keep up at festivals."


def register(caller, text=None):
    """A campaign on the small case. By default, for the remote agents acme and rival."""
    store_toy()
    return service.register(caller, planning.read_plan(ORG, "plan", text or plan()))


def deliver(caller, campaign, agent="acme", note=NOTE, work=lambda session: None):
    run = service.claim(caller, campaign, agent, agent)
    with holding(caller, run) as session:
        work(session)
        workspace.write_file(session, "system/bake.py", SOLUTION)
        if note:
            workspace.write_file(session, "deliverables/delivery_note.md", note)
        lifecycle.submit(session, "done")
    return run


def person(name, role="reviewer", org=ORG):
    return Principal(org, name, role, f"user:{name}")


def review(name, marks, role="reviewer", **more):
    """Review the first note in this person's list."""
    who = person(name, role)
    waiting = reviewing.queue(who)[0]
    marks = marks if isinstance(marks, dict) else dict(enumerate(marks))
    reviewing.review(who, waiting.ticket, marks, settling=waiting.settling, **more)


def links(response):
    return [html.unescape(link) for link in re.findall(r'href="([^"#]+)', response.text)]
