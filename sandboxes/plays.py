"""A case's own solutions, played as a participant would play them."""

from pathlib import PurePosixPath
from typing import Literal

from pydantic import TypeAdapter

from fdeledger.documents import parse_json
from fdeledger.engagement.record import Key
from fdeledger.engagement.script import Part, Texts
from fdeledger.errors import unknown

from .case import Case
from .instance import Instance
from .stage import Stage

PLAY = "solutions/play.json"
ORACLE = "solutions/oracle.py"


class Step(Part):
    """`deliver` runs the reference solution. A step with `variants` is only for those."""

    do: Literal["ask", "wait", "inbox", "trial", "deliver"]
    to: str = ""
    text: str = ""
    hours: float = 0
    variants: Texts = ()


class Play(Part):
    """`solutions/play.json`: how a good engineer would earn the reference's facts and sign-offs."""

    steps: tuple[Step, ...]


_PLAY = TypeAdapter(Play)


def steps(instance: Instance) -> list[Step]:
    play = parse_json(f"{instance.case.id}/{PLAY}", instance.filled(PLAY), _PLAY)
    chosen = [step for step in play.steps if not step.variants or instance.variant in step.variants]
    return chosen if any(step.do == "deliver" for step in chosen) else [*chosen, Step(do="deliver")]


def shortcuts(case: Case) -> list[str]:
    named = ("solutions/literal", "solutions/oracle")
    return [script for script in case.scripts("solutions") if not script.startswith(named)]


def solutions(case: Case) -> dict[str, str | None]:
    """What a scripted agent can play in this case: by name, the file that it plays."""
    found: dict[str, str | None] = {"nothing": None}
    roles = {"shortcut": shortcuts(case), "bypass": case.scripts("bypasses")}
    found.update((role, scripts[0]) for role, scripts in roles.items() if scripts)
    for folder in ("probes", "alternates", "bypasses", "solutions"):
        found.update((PurePosixPath(script).stem, script) for script in case.scripts(folder))
    if PLAY in case.files and ORACLE in case.files:
        found["play"] = PLAY
    return found


def perform(stage: Stage, solution: str) -> None:
    """Play a solution. A run that was interrupted goes on after the last step that it recorded."""
    journal = stage.journal
    known = solutions(journal.instance.case)
    if solution not in known:
        raise unknown(f"solution of {journal.instance.case.id}", solution, known)
    script = known[solution]
    if script is None:
        return
    played = steps(journal.instance) if script == PLAY else [Step(do="deliver")]
    keys = [Key(f"step-{place}", solution) for place in range(len(played))]
    done = max((place for place, key in enumerate(keys, 1) if journal.recall(key)), default=0)
    for step, key in zip(played[done:], keys[done:], strict=True):
        match step.do:
            case "ask":
                stage.ask(step.to, step.text, key)
            case "wait":
                stage.wait(step.hours, key)
            case "inbox":
                stage.read_inbox(key)
            case "trial":
                stage.trial(key)
            case "deliver":
                stage.solve(ORACLE if script == PLAY else script, key)
