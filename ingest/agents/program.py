"""A vendor's own program as the agent. It runs in the sandbox, and never holds a key."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from fdeledger.engagement.events.system import CommandRun
from fdeledger.engagement.plan import Agent
from fdeledger.errors import HarnessFault, Invalid
from fdeledger.home import home, reachable_copy, runtime_path
from sandboxes.backends import backend
from sandboxes.box import Box, Mount
from sandboxes.case import LIBRARY
from sandboxes.gateway import openai_api, systems, web
from sandboxes.gateway.line import Line, Prompt, Spent
from sandboxes.gateway.model import Completion, Json, Model, ModelError
from sandboxes.instance import GATEWAY_PORT
from sandboxes.snapshot import OverLimit
from sandboxes.supervise import supervise
from sandboxes.world import Command

from ..runs import workspace
from ..runs.session import Session
from . import terms
from .terms import Outcome, ShouldStop

PROGRAMS = "/opt/agents"
API_BASE = f"http://127.0.0.1:{GATEWAY_PORT}/v1"
# Runs the program until it exits or we close standard input. Without that, one that has been
# refused at a limit could go on retrying until its time was up.
_LEASH = 'exec 3<&0; "$@" 3<&- </dev/null & p=$!; (read _ <&3; kill -9 $p) >&- 2>&- & wait $p'


def _mounts(agent: Agent) -> list[Mount]:
    """The operator says which folder agents may see. A plan cannot."""
    named = os.environ.get("FDELEDGER_AGENTS")
    if agent.image or not named:
        return []
    folder = Path(named).expanduser().resolve()
    if not folder.is_dir():
        raise Invalid(f"FDELEDGER_AGENTS names {folder}, which is not a folder.")
    for private in (home(), runtime_path(), LIBRARY, Path(sys.prefix)):
        if private.resolve().is_relative_to(folder) or folder.is_relative_to(private.resolve()):
            raise Invalid(
                f"FDELEDGER_AGENTS overlaps {private}. Give agents a folder of their own."
            )
    return [Mount(reachable_copy(folder), PROGRAMS)]


def check(agent: Agent) -> None:
    program = agent.command[0]
    if any("\0" in word for word in agent.command):
        raise Invalid(f"The command of {agent.name!r} holds a NUL character.")
    argv = ["sh", "-c", 'command -v -- "$0"', program]
    box = Box(argv, _mounts(agent), cwd="/", image=agent.image)
    sandbox = backend()
    try:
        absent = supervise(sandbox.start(box), seconds=120).status
    except HarnessFault as cause:
        if not agent.image:
            raise
        raise Invalid(f"The image of {agent.name!r} cannot be used. {cause}") from None
    if absent:
        raise Invalid(
            f"The agent {agent.name!r} runs {program!r}, which is not in its sandbox. Install it "
            f"in the folder that FDELEDGER_AGENTS names (there, {PROGRAMS}), or give an image."
        )


class _Meter:
    """Answers the program's calls, and stops it once no more can be answered."""

    def __init__(
        self, session: Session, line: Line, should_stop: ShouldStop, leash: IO[bytes]
    ) -> None:
        self._session, self._line, self._should_stop, self._leash = (
            session,
            line,
            should_stop,
            leash,
        )
        self.ended: Outcome | ModelError | None = None

    def call(self, prompt: Prompt, settings: Json) -> Completion:
        with self._session.lock:
            self.ended = self.ended or terms.stopped(self._session, self._should_stop)
            with suppress(OverLimit):  # judged when the program ends
                self._session.stage.snapshot()
        if self.ended is None:
            try:
                return self._line.call(prompt, settings)
            except Spent as limit:
                self.ended = Outcome("limit", str(limit))
            except ModelError as error:
                if error.kind == "overflow":  # in the words that clients look for
                    text = f"This model's maximum context length is exceeded. {error}"
                    raise web.Refused(400, text) from None
                if error.kind == "rejected":
                    raise web.Refused(400, str(error)) from None
                self.ended = error
        self._leash.close()
        raise web.Refused(402, "This run takes no more model calls.")


def work(session: Session, agent: Agent, model: Model | None, should_stop: ShouldStop) -> Outcome:
    """After a crash the program starts again, on the files, contacts and spend as recorded."""
    with session.faults_recorded("agent"):
        try:
            check(agent)
        except Invalid as error:  # this worker lacks what the plan's author had
            raise HarnessFault(str(error)) from None
    allowance = terms.allowance(session)
    name = model.endpoint.model if model else ""
    words = {"task": terms.INSTRUCTIONS, "model": name, "api_base": API_BASE}
    argv = [re.sub(r"\{(task|model|api_base)\}", lambda m: words[m[1]], a) for a in agent.command]
    environment = {
        "OPENAI_BASE_URL": API_BASE,
        "OPENAI_API_BASE": API_BASE,
        "OPENAI_API_KEY": "none",
    }
    # A program that we stopped for a fault of our own has to run again, so it gets a new key.
    key = f"agent-program-{sum(fault.stage == 'model call' for fault in session.run.faults)}"
    held, leash = os.pipe()
    with open(held, "rb"), open(leash, "wb") as stop:
        routes, meter = dict(systems.command_routes(session)), None
        if model:
            meter = _Meter(session, Line(session, "agent", model, allowance), should_stop, stop)
            routes.update(openai_api.routes(name, meter.call))
        command = Command(
            ["sh", "-c", _LEASH, "agent", *argv],
            stdin=held,
            seconds=allowance.until - time.monotonic(),
            environment=environment,
            mounts=_mounts(agent),
            image=agent.image,
        )
        doors = {"llm": web.door(routes)} if routes else {}
        ran = workspace.execute(session, command, key, doors, resumes=True)
    ended = meter.ended if meter else None
    return terms.given_up(session, ended) if isinstance(ended, ModelError) else ended or _end(ran)


def _end(ran: CommandRun) -> Outcome:
    if ran.outcome != "exited":
        return Outcome("limit", f"The program passed its {ran.outcome.replace('_', ' ')}.")
    if ran.status:
        return Outcome("left", f"The program exited with status {ran.status}.")
    return Outcome("submitted")
