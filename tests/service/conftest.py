import pytest

from fdeledger.api import limits
from tests.service.support import API, claim, client, register, store_toy


@pytest.fixture(autouse=True)
def fresh_rates(monkeypatch):
    for rate in (limits.requests, limits.sign_ins, limits.practice_runs):
        monkeypatch.setattr(rate, "_buckets", {})


@pytest.fixture
def auditor(database):
    store_toy()
    return client("auditor")


@pytest.fixture
def campaign(auditor):
    return register(auditor)


@pytest.fixture
def acme(campaign):
    return client("participant", account="acme", campaign=campaign)


@pytest.fixture
def run(acme, campaign):
    return claim(acme, campaign)["run"]


@pytest.fixture
def at(run):
    return f"{API}runs/{run}/"
