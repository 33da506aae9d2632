import json

import pytest

from fdeledger.engagement.plan import Agent
from ingest import agents
from ingest.runs import lifecycle
from ingest.runs.session import holding
from sandboxes.gateway import line
from tests import support


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(line, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def played(caller):
    """Start a run, have an agent play it, and give its session."""

    def play(should_stop=lambda: None, *, terms=None, run=None, grade=False, **agent):
        run = run or support.start(caller, **(terms or {}))
        with holding(caller, run) as session:
            agents.play(session, Agent(**{"name": "a", "kind": "model", **agent}), should_stop)
            if grade:
                lifecycle.grade(session)
        return session

    return play


@pytest.fixture
def amend(case_folder):
    """Change fields of one of the case's JSON files, and give the case's folder."""

    def change(name, **fields):
        file = case_folder / name
        file.write_text(json.dumps({**json.loads(file.read_text()), **fields}))
        return case_folder

    return change
