"""What is refused before anything is registered or spent."""

import pytest

from fdeledger.engagement.plan import Agent
from fdeledger.engagement.terms import Endpoint
from fdeledger.errors import FdeError, Invalid
from ingest import agents
from sandboxes.case import Case
from sandboxes.gateway import check_endpoint, configured
from tests import support
from tests.mock_model import MockModel


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "ACME_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"model": "nonsense"}, "PROVIDER/NAME"),
        ({"model": "openai/gpt-4oo"}, "Did you mean gpt-4o"),
        ({}, "Set OPENAI_API_KEY"),
        ({"key_variable": "ACME_API_KEY"}, "Set ACME_API_KEY"),
        ({"key_variable": "sk-secret"}, "must name an environment variable"),
        ({"key_variable": "DATABASE_URL"}, "must name an environment variable"),
        ({"parameters": {"api_key": "sk-secret"}}, "api_key: there is no such setting"),
        ({"parameters": {"timeout": -1}}, "timeout"),
        ({"api_base": "localhost:8080"}, "http or https"),
        ({"api_base": "http://me:sk-secret@localhost/v1"}, "no password"),
    ],
)
def test_a_wrong_endpoint_is_refused_with_its_cause(fields, cause):
    with pytest.raises(Invalid, match=cause) as refusal:
        check_endpoint(Endpoint(**{"model": "gpt-4o", **fields}))

    assert "sk-secret" not in str(refusal.value)


def test_a_hosted_model_with_its_key_is_accepted(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-test-0123456789")

    assert check_endpoint(Endpoint(model="gpt-4o", key_variable="ACME_API_KEY")) is None


def test_an_in_house_endpoint_is_asked_for_its_models_and_never_for_a_reply(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789")
    with MockModel(key="sk-test-0123456789") as model:
        check_endpoint(model.endpoint(key_variable="OPENAI_API_KEY"))
        with pytest.raises(Invalid, match="It serves: mock"):
            check_endpoint(model.endpoint(model="openai/mok", key_variable="OPENAI_API_KEY"))
        with pytest.raises(Invalid, match="refused the key"):  # it is sent no key unasked
            check_endpoint(model.endpoint())
    with pytest.raises(Invalid, match="Cannot reach"):
        check_endpoint(model.endpoint())

    assert model.requests == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kind": "model"}, "needs a model"),
        ({"kind": "command"}, "needs a command"),
        ({"kind": "scripted", "solution": "orcale"}, "Choose from: .*oracle"),
        ({"kind": "command", "command": ["true"], "image": "absent"}, "image of 'a'"),
        ({"kind": "remote", "solution": "oracle"}, "takes no solution"),
    ],
)
def test_an_agent_that_could_not_play_is_refused(fields, cause):
    with pytest.raises(FdeError, match=cause):
        agents.check(Agent(name="a", **fields), [Case.from_folder(support.TOY)])


def test_the_environment_names_a_roles_model(monkeypatch):
    monkeypatch.setenv("FDELEDGER_ROUTER_MODEL", "openai/small")
    monkeypatch.setenv("FDELEDGER_ROUTER_KEY_VARIABLE", "ACME_API_KEY")
    monkeypatch.setenv("FDELEDGER_SYSTEM_MODEL", "")

    assert configured("router") == Endpoint(model="openai/small", key_variable="ACME_API_KEY")
    assert configured("system") is None
