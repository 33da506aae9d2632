"""The events with which a run begins: what it pins, and the world as it was built."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from fdeledger import __version__
from fdeledger.engagement.base import Blobs, Event, Level
from fdeledger.engagement.events.run import RunStarted
from fdeledger.engagement.events.system import Entry, SystemChanged, Tree
from fdeledger.engagement.terms import Endpoint, Limits, Participant, Policy, RouterChoice
from fdeledger.errors import Invalid

from . import paths, routers
from .backends import backend
from .case import Case
from .instance import Instance
from .site import Site
from .world import World, draw


class Terms(NamedTuple):
    """The conditions of one run. With no router given, the case's default applies."""

    participant: Participant
    variant: str = "base"
    level: Level = "L3"
    seed: str = "0"
    router: RouterChoice | None = None
    policy: Policy = Policy()
    campaign: str | None = None
    repeat: int = 1
    practice: bool = False
    limits: Limits | None = None
    deadline: datetime | None = None
    system_endpoint: Endpoint | None = None


def furnish(tree: Tree, files: Mapping[str, str], blobs: Blobs) -> None:
    """Put the harness's files into a tree, in place of whatever stands in their way."""
    for name, text in files.items():
        path = paths.WORKSPACE + name
        for folder in paths.parents(path):
            if folder not in tree or tree[folder].kind != "folder":
                tree[folder] = Entry("folder", 0o755)
        for below in [other for other in tree if other.startswith(path + "/")]:
            del tree[below]
        mode = 0o755 if name.startswith("bin/") else 0o644
        tree[path] = Entry("file", mode, blobs.add(text), len(text.encode()))


def build(instance: Instance, level: Level) -> tuple[SystemChanged, Blobs]:
    """The world as the participant finds it."""
    furnishings = instance.furnishings(level)
    with Site.temporary() as site:
        World(instance, site).call("build")
        scan = site.scan()
    tree, blobs = scan.tree, scan.blobs
    furnish(tree, furnishings, blobs)
    for path, entry in tree.items():
        if paths.is_read_only(path) and entry.kind != "link":
            tree[path] = entry._replace(mode=entry.mode & ~0o222)
    return SystemChanged(by="world", changes=dict(sorted(tree.items()))), blobs


def opening(case: Case, terms: Terms) -> tuple[list[Event], Blobs]:
    """Draw and build an instance. All that can refuse a run does so here, before any record."""
    if not re.fullmatch(r"0|[1-9][0-9]{0,77}", terms.seed):
        raise Invalid(f"A seed is a whole number from 0, of 78 digits at most: not {terms.seed!r}.")
    instance = draw(case, terms.variant, terms.seed)
    router = terms.router or routers.default(instance.script)
    routers.check(router, instance)
    world, blobs = build(instance, terms.level)
    blobs.update(case.blobs)
    pinned = terms._replace(router=router)._asdict()
    started = RunStarted(
        task=case.task(pinned.pop("variant")),
        parameters=blobs.add(json.dumps(instance.parameters)),
        script=blobs.add(instance.script_text),
        isolation=backend().name,
        python=backend().python(),
        version=__version__,
        **pinned,
    )
    return [started, world], blobs
