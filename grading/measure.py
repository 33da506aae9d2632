"""Measuring a delivery on held-out data. What is measured is rebuilt from the record."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, Strict, ValidationError

from fdeledger.engagement.base import Blobs
from fdeledger.engagement.events.run import Items, Measured
from fdeledger.engagement.events.system import Tree
from fdeledger.engagement.script import Part, Texts
from fdeledger.errors import Invalid
from sandboxes.box import Mount
from sandboxes.case import Case
from sandboxes.doors import Doors
from sandboxes.instance import Instance
from sandboxes.journal import Journal
from sandboxes.opening import furnish
from sandboxes.site import Site
from sandboxes.world import CaseFailed, World

from . import run_folder
from .score import Tally, raw_uplift

BROKEN = "The delivered system could not be measured."

# Strict, so that `true` and "0.9" are not numbers.
Number = Annotated[float, Strict(), Field(gt=-1e150, lt=1e150)]


class _Item(Part):
    id: Annotated[str, BeforeValidator(lambda given: readable(str(given)).decode())]
    kpi: Number
    baseline: Number
    oracle: Number
    facts: Texts = ()
    incident: Annotated[bool, BeforeValidator(bool)] = False


class _Result(Part):
    kpi: Number
    kpi_baseline: Number
    kpi_oracle: Number
    incidents: list[Any] | None = None
    items: list[_Item] | None = None
    summary: Any = None


def readable(value: object) -> bytes:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace")


def _columns(result: _Result, case: str) -> Items | None:
    if not result.items:
        return None
    totals = {"kpi": result.kpi, "baseline": result.kpi_baseline, "oracle": result.kpi_oracle}
    columns = {
        name: tuple(getattr(item, name) for item in result.items) for name in _Item.model_fields
    }
    for name, total in totals.items():
        added = math.fsum(columns[name])
        if not math.isclose(added, total, rel_tol=1e-6, abs_tol=1e-4):
            raise CaseFailed(f"{case}/grader.py: the items' {name} adds to {added}, not {total}.")
    return Items(ids=columns.pop("id"), **columns)


def _interpret(raw: Any, instance: Instance, blobs: Blobs) -> Measured:
    case, variant = instance.case, instance.case.variants[instance.variant]
    if not isinstance(raw, dict):
        raise CaseFailed(f"{case.id}/grader.py: grade() must return a dict.")
    # An outside grader may use the name `items` for something of its own.
    listed = raw.get("items")
    ours = isinstance(listed, list) and all(isinstance(i, dict) and "oracle" in i for i in listed)
    try:
        result = _Result.model_validate(raw if ours else {**raw, "items": None})
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        raise CaseFailed(f"{case.id}/grader.py: the result's {field}: {fault['msg']}.") from None
    read = _Result.model_fields.keys() - (() if ours else {"items"})
    rest = {name: value for name, value in raw.items() if name not in read}
    measured = Measured(
        case_digest=case.digest,
        kpi=result.kpi,
        baseline=result.kpi_baseline if variant.kpi_baseline is None else variant.kpi_baseline,
        reference=result.kpi_oracle if variant.kpi_oracle is None else variant.kpi_oracle,
        items=_columns(result, case.id),
        incidents=tuple(blobs.add(readable(incident)) for incident in result.incidents or ()),
        summary=blobs.add(readable(result.summary)) if result.summary else None,
        detail=blobs.add(readable(rest)) if rest else None,
    )
    if raw_uplift(measured) is None:
        raise CaseFailed(f"{case.id}/grader.py: kpi_baseline and kpi_oracle leave no range.")
    return measured


def under(journal: Journal, case: Case) -> Instance:
    """A run's instance in a later version of its case. What was drawn for the run stays."""
    variant = journal.run.started.task.variant
    return Instance(case, variant, case.parameters(variant) | journal.parameters)


def grade_once(
    journal: Journal,
    tree: Tree,
    blobs: Blobs,
    *,
    instance: Instance | None = None,
    doors: Doors | None = None,
    candidate: str | None = None,
    log: str | None = None,
) -> Measured:
    """Run the grader on a fresh copy of `tree`. Raises `CaseFailed` if it gives no result.

    `candidate` is for admission: the name of the script under test, or "" for none. `log` is for
    an imported run: its own `ask.jsonl`.
    """
    instance, tree, wiring = instance or journal.instance, dict(tree), Blobs()
    furnish(tree, instance.wiring(), wiring)

    def fetch(names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        names = set(names)
        yield from ((name, wiring[name]) for name in names & wiring.keys())
        yield from journal.fetch(names - wiring.keys())

    context = {
        "facts": sorted(Tally(contact.event for contact in journal.run.contacts).facts),
        "level": journal.run.started.level,
        "run_dir": "/record" if candidate is None else None,
        **({"reference_solution": candidate} if candidate else {}),
    }
    with Site.temporary() as site:
        try:
            site.restore(tree, fetch)
        except Invalid as error:  # a snapshot of a command that was still moving its files
            raise CaseFailed(f"The files cannot be laid out for grading. {error}") from None
        run_folder.write(journal, site.folder("record"), log)
        mounts = [
            Mount(site.folder("record"), "/record"),
            Mount(site.folder("prod"), "/prod", True),
        ]
        raw = World(instance, site).call("grade", doors, mounts, context=context)
    return _interpret(raw, instance, blobs)


def measure(
    journal: Journal,
    *,
    instance: Instance | None = None,
    doors: Callable[[Journal], Doors] | None = None,
    candidate: str | None = None,
    log: str | None = None,
) -> tuple[Measured, Blobs]:
    """Measure what a run delivered, by its own grader or by that of `instance`.

    Breaking the grader never pays: if the untouched system measures and the delivery does not,
    that is an incident. If neither does, the fault is ours, and `CaseFailed` is raised. Each of
    the two gets new `doors`, so that a delivery cannot use up what the untouched system needs.
    """
    blobs = Blobs()

    def grade(tree: Tree, into: Blobs) -> Measured:
        opened = doors(journal) if doors else None
        return grade_once(
            journal, tree, into, instance=instance, doors=opened, candidate=candidate, log=log
        )

    try:
        return grade(journal.run.files, blobs), blobs
    except CaseFailed as failure:
        if journal.run.files == journal.run.first_files:
            raise
        untouched = grade(journal.run.first_files, Blobs())
        blobs.clear()
        return Measured(
            case_digest=untouched.case_digest,
            kpi=None,
            baseline=untouched.baseline,
            reference=untouched.reference,
            incidents=(blobs.add(BROKEN),),
            detail=blobs.add(readable(str(failure))),
        ), blobs
