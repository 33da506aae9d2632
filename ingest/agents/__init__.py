"""The agents that we run ourselves: a model in our loop, a vendor's program, a case's script."""

from collections.abc import Iterable

from fdeledger.engagement.plan import Agent
from fdeledger.errors import Conflict, Invalid, unknown
from sandboxes import gateway, plays
from sandboxes.case import Case
from sandboxes.gateway import provider

from ..runs import lifecycle
from ..runs.session import Session
from . import loop, program
from .terms import OVERDUE, Outcome, ShouldStop, stopped

_NEEDS = {"model": "endpoint", "command": "command", "scripted": "solution"}
_TAKES = {"command": ("endpoint", "image")}


def check(agent: Agent, cases: Iterable[Case]) -> None:
    """Refuse an agent that could not play these cases. Nothing is spent."""
    needed = _NEEDS.get(agent.kind)
    for name in ("endpoint", "command", "image", "solution"):
        given, word = getattr(agent, name), "model" if name == "endpoint" else name
        if name == needed and not given:
            raise Invalid(f"The {agent.kind} agent {agent.name!r} needs a {word}.")
        if given and name != needed and name not in _TAKES.get(agent.kind, ()):
            raise Invalid(f"The {agent.kind} agent {agent.name!r} takes no {word}.")
    if agent.endpoint:
        gateway.check_endpoint(agent.endpoint)
    if agent.command:
        program.check(agent)
    if agent.solution:
        for case in cases:
            if agent.solution not in (known := plays.solutions(case)):
                raise unknown(f"solution of {case.id}", agent.solution, known)


def play(session: Session, agent: Agent, should_stop: ShouldStop = lambda: None) -> None:
    """Take a run from wherever its events leave off to its end. The caller has it graded.

    `should_stop` is asked before each model call, and gives a reason to end the run as it stands.
    A `HarnessFault` has been recorded, and leaves the run open to be played again.
    """
    if session.run.submitted:
        return
    try:
        outcome = stopped(session, should_stop) or _work(session, agent, should_stop)
    except Conflict:
        if not session.overdue:
            raise
        outcome = OVERDUE
    ending, note = OVERDUE if session.overdue else outcome
    lifecycle.end(session, ending, note=note)


def _work(session: Session, agent: Agent, should_stop: ShouldStop) -> Outcome:
    if agent.kind == "scripted" and agent.solution:
        with session.faults_recorded("solution"):
            plays.perform(session.stage, agent.solution)
        return Outcome("submitted")
    model = provider.connect(agent.endpoint) if agent.endpoint else None
    if agent.kind == "model" and model:
        return loop.work(session, model, should_stop)
    if agent.kind == "command":
        return program.work(session, agent, model, should_stop)
    raise Invalid(f"The {agent.kind} agent {agent.name!r} is not one that a worker can run.")
