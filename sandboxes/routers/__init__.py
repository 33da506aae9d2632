"""Routing picks the scripted topics that a question asks about. The words stay the script's."""

from fdeledger.engagement.events.contact import Match
from fdeledger.engagement.script import Person, Script
from fdeledger.engagement.terms import RouterChoice, RouterKind

from ..instance import Instance
from ..journal import Journal
from . import patterns


def choose(kind: RouterKind) -> RouterChoice:
    """The router of that kind as this installation is configured."""
    return RouterChoice(kind=kind)


def default(script: Script) -> RouterChoice:
    return choose("patterns" if script.matcher == "regex" else "local")


def check(router: RouterChoice, instance: Instance) -> None:
    """Refuse, before a run starts, a router that could not hear this case's questions."""
    if router.kind == "local":
        from . import local

        local.check(instance)
    else:
        patterns.check(instance)


def route(journal: Journal, person: Person, question: str) -> tuple[Match, ...]:
    """A router that fails raises: nothing is charged, and no other takes its place."""
    if journal.run.started.router.kind == "local":
        from . import local

        return local.route(person, question)
    return patterns.route(person, question)
