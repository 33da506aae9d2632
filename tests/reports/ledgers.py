"""Campaigns written straight into the ledger, with chosen results."""

import uuid

from fdeledger.engagement.base import Blobs, digest
from fdeledger.engagement.campaign import Campaign
from fdeledger.engagement.events.campaign import CampaignRegistered, RunsExcluded
from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Faulted, Measured, RunStarted, Scored, Submitted
from fdeledger.engagement.plan import Agent, Plan
from fdeledger.engagement.record import Head
from fdeledger.engagement.terms import Participant, Task
from fdeledger.ledger import store
from grading.score import Tally
from reports.build import report
from reports.source import LedgerSource

ORG = "default"
NOTHING = digest(b"")


def task(case, variant="base", **traits):
    return Task(case=case, variant=variant, case_digest=digest(case.encode()), **traits)


def tasks_named(names):
    return [task(name) for name in names]


def append(stream, events, blobs=None, org=ORG):
    store.append(store.head_at(org, stream), events, "test", {NOTHING: b"", **(blobs or {})})


def register(agents, tasks, kind="model", org=ORG, **terms):
    plan = Plan(
        name=terms.pop("name", "Trial"),
        agents=[Agent(name=name, kind=kind) for name in agents],
        tasks=tasks,
        routers=dict.fromkeys((one.case for one in tasks), "patterns"),
        **terms,
    )
    stream = str(uuid.uuid4())
    event = CampaignRegistered(plan=plan, secret=digest(stream.encode()))
    return Campaign.fold(store.append(Head(org, stream), [event], "test"))


def asked(cost=0.0, **outcome):
    return MessageExchanged(
        to="ada", question=NOTHING, answer=NOTHING, outcome="heard", cost=cost, **outcome
    )


def called(usd, purpose="agent", **more):
    fields = {"settings": NOTHING, "messages": (), "reply": NOTHING, "seconds": 1} | more
    return ModelCalled(purpose=purpose, model="m", usd=usd, **fields)


def _graded(before, uplift, incidents, blobs, items=None, reason=None):
    measured = Measured(
        case_digest=before[0].task.case_digest,
        kpi=uplift,
        baseline=0,
        reference=1,
        items=items,
        incidents=[blobs.add(text) for text in incidents],
    )
    policy = before[0].policy
    result = Tally([*before, measured]).score(policy)
    return [measured, Scored(policy=policy, result=result, reason=reason)]


def play(campaign, slot, uplift, *during, incidents=(), claim=None, items=None, **started):
    """Record a run. With `uplift` None, its grading faults."""
    terms = {
        "task": slot.task,
        "seed": slot.seed,
        "level": slot.level,
        "repeat": slot.repeat,
        "campaign": campaign.id,
        "router": campaign.plan.router(slot.task),
        "policy": campaign.plan.policy,
        "limits": campaign.plan.limits,
        "participant": Participant(name=slot.agent.name, kind=slot.agent.kind),
        **dict.fromkeys(("parameters", "script"), NOTHING),
        "isolation": "bubblewrap",
        "python": "3.11",
        "version": "0",
    }
    blobs = Blobs()
    events = [RunStarted(**terms | started), *during, Submitted(claim=claim)]
    if uplift is None:
        events.append(Faulted(stage="grading", cause=NOTHING))
    else:
        events += _graded(events, uplift, incidents, blobs, items)
    append(slot.run, events, blobs, campaign.head.org)
    return slot.run


def played(uplift, agents, tasks, **terms):
    """A whole campaign, in which `uplift(slot)` is each run's result."""
    campaign = register(agents, tasks, **terms)
    for slot in campaign.slots.values():
        play(campaign, slot, uplift(slot))
    return campaign


def regrade(run, uplift, incidents=()):
    blobs, before = Blobs(), [record.event for record in store.read(ORG, run)]
    append(run, _graded(before, uplift, incidents, blobs, reason=NOTHING), blobs)


def exclude(campaign, run, reason="The power failed."):
    blobs = Blobs()
    append(campaign.id, [RunsExcluded(runs=[run], reason=blobs.add(reason))], blobs)


def reported(campaign=None, **options):
    return report(LedgerSource(ORG), campaign and campaign.id, **options)
