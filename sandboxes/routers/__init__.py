"""Routing picks the scripted topics that a question asks about. The words stay the script's.

The encoder and the gateway are slow to import, so only a run that uses one loads it.
"""

from fdeledger.engagement.events.contact import Match
from fdeledger.engagement.script import Person, Script
from fdeledger.engagement.terms import RouterChoice, RouterKind
from fdeledger.errors import Invalid

from ..instance import Instance
from ..journal import Journal
from . import patterns


def choose(kind: RouterKind) -> RouterChoice:
    """The router of that kind as this installation is configured. Refuses a wrong model."""
    if kind != "model":
        return RouterChoice(kind=kind)
    from .. import gateway

    endpoint = gateway.configured("router")
    if endpoint is None:
        raise Invalid("The `model` router needs a model. Name one in FDELEDGER_ROUTER_MODEL.")
    gateway.check_endpoint(endpoint)
    return RouterChoice(kind=kind, endpoint=endpoint)


def default(script: Script) -> RouterChoice:
    if script.matcher == "regex":
        return choose("patterns")
    from .. import gateway

    return choose("model" if gateway.configured("router") else "local")


def check(router: RouterChoice, instance: Instance) -> None:
    """Refuse, before a run starts, a router that could not hear this case's questions."""
    match router.kind:
        case "patterns":
            patterns.check(instance)
        case "local":
            from . import local

            local.check(instance)
        case "model" if router.endpoint is None:
            raise Invalid("The `model` router was chosen without a model.")


def route(journal: Journal, person: Person, question: str) -> tuple[Match, ...]:
    """A router that fails raises: nothing is charged, and no other takes its place."""
    match journal.run.started.router.kind:
        case "patterns":
            return patterns.route(person, question)
        case "local":
            from . import local

            return local.route(journal.script, person, question, local.left_open(journal, person))
        case "model":
            from . import model

            return model.route(journal, person, question)
