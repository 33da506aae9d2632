"""Every address in the URL map, by every role, from its own organisation and from another."""

import re
from typing import NamedTuple

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from fdeledger.accounts import EVERYONE
from fdeledger.database import connection
from fdeledger.ledger import store
from ingest.mcp.tools import TOOLS
from tests.service.support import API, browser, call_tool, claim, client, grant, ok, plan, register
from tests.support import MARKER

PUBLIC = {
    "/api/v1/schema/",
    "/api/v1/docs/",
    "/healthz",
    "/readyz",
    "/metrics",  # it has a token of its own
    "/sign-in/",
    "/sign-out/",
    "/join/<slug:secret>/",
}
# Sound values for required fields, so that a request gets as far as the question of ownership.
FIELDS = {
    "to": "ben",
    "text": "How many burn?",
    "command": "env; cat TASK.md; ls -R",
    "case": "corner_bakery",
    "path": "system/bake.py",
    "old_text": "def plan",
    "new_text": "def  plan",
}
ENDS_SOMETHING = re.compile("submi|close|hand")


class Endpoint(NamedTuple):
    route: str
    method: str
    roles: frozenset
    operation: object  # None for a page


def routes(patterns=None, prefix="/"):
    for pattern in patterns if patterns is not None else get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern.callback


def endpoints():
    found = {}
    for route, view in routes():
        if hasattr(view, "roles"):
            own = [Endpoint(route, method, view.roles, None) for method in ("get", "post")]
        elif route not in PUBLIC:
            assert hasattr(view, "cls"), f"{route} is neither an ApiView nor a @page"
            methods = (name for name in view.cls.http_method_names if hasattr(view.cls, name))
            operations = {name: getattr(view.cls, name).operation for name in methods}
            own = [Endpoint(route, name, one.roles, one) for name, one in operations.items()]
        else:
            own = []
        for endpoint in own:
            found.setdefault(endpoint[:2], endpoint)
    return sorted(
        found.values(), key=lambda e: (bool(ENDS_SOMETHING.search(e.route)), e.method == "delete")
    )


def example(model, ids):
    schema = model.model_json_schema()
    by_type = {"string": "x", "number": 1, "integer": 1, "boolean": True, "array": [ids["run"]]}
    return {
        name: (FIELDS | ids).get(name, by_type.get(schema["properties"][name].get("type"), "x"))
        for name in schema.get("required", ())
    }


def send(sender, endpoint, ids):
    def value(match):
        return (FIELDS | ids).get(match[2], {"id": ids["campaign"], "int": "1"}.get(match[1], "x"))

    path, operation = re.sub(r"<(?:(\w+):)?(\w+)>", value, endpoint.route), endpoint.operation
    if operation is None:
        return getattr(sender, endpoint.method)(path)
    query = example(operation.query, ids) if operation.query else {}
    if operation.query and "seconds" in operation.query.model_fields:
        query["seconds"] = 0
    if endpoint.method == "get":
        return sender.get(path, query)
    body = {}
    if operation.body:
        body = plan() if operation.body is bytes else example(operation.body, ids)
    return getattr(sender, endpoint.method)(path, body, "application/json", query_params=query)


def text(response):
    return response.getvalue().decode(errors="replace") + str(response.headers)


def recorded():
    return (
        connection().execute("SELECT count(*) FROM ledger_event WHERE org = 'default'").fetchone()
    )


@pytest.fixture
def ids(auditor):
    campaign = register(auditor, purpose="acceptance", variant="festival_week")
    run = claim(client("participant", account="acme"), campaign)["run"]
    script = next(store.read("default", run)).event.script
    token = grant("participant").id
    return {"campaign": campaign, "run": run, "stream": run, "digest": script, "token": token}


def senders(role, org="default", account=None):
    """A token for the API and a session for pages, by whether the endpoint is a page."""
    return {False: client(role, org, account), True: browser(role, org, account)}


def test_nothing_is_open_by_default(ids):
    for endpoint in endpoints():
        reply = send(Client(SERVER_NAME="localhost"), endpoint, ids)
        if endpoint.operation:
            assert reply.status_code == 401, endpoint
        else:
            assert reply["Location"].startswith("/sign-in/"), endpoint


@pytest.mark.parametrize("role", sorted(EVERYONE))
def test_each_role_reaches_what_it_is_given_in_its_own_organisation_alone(ids, role):
    insider, outsider = senders(role, account="acme"), senders(role, "other")
    outsider[False] = client(role, "other", "acme")
    for endpoint in endpoints():
        is_page, before = endpoint.operation is None, recorded()
        names_ours = re.search(r"<id:|:token>", endpoint.route)
        foreign = send(outsider[is_page], endpoint, ids)
        assert recorded() == before, endpoint
        own = send(insider[is_page], endpoint, ids)

        if role not in endpoint.roles:
            assert (own.status_code, foreign.status_code) == (403, 403), endpoint
            assert recorded() == before, endpoint
            continue
        assert own.status_code < 500, (endpoint, text(own))
        assert is_page or own.status_code not in (401, 403), (endpoint, text(own))
        if names_ours:
            unread = {own.status_code} & {400, 405}  # the made-up request was itself refused
            assert foreign.status_code in {404, *unread}, (endpoint, text(foreign))
        elif foreign.status_code < 300:
            assert not [one for one in ids.values() if one in text(foreign)], endpoint
        else:
            assert foreign.status_code < 500, (endpoint, text(foreign))


def test_reviewers_and_pipelines_cannot_read_or_change_the_record():
    for endpoint in endpoints():
        if endpoint.operation and re.search("streams|tokens|files|bundle", endpoint.route):
            assert not endpoint.roles & {"reviewer", "reports"}, endpoint
        if endpoint.operation and endpoint.method != "get":
            assert "reports" not in endpoint.roles, endpoint


def test_another_participant_gets_nothing_of_a_run(ids):
    rival, before = senders("participant", account="rival"), recorded()
    for endpoint in endpoints():
        if re.search("<id:(run|stream)>", endpoint.route):
            reply = send(rival[endpoint.operation is None], endpoint, ids)
            assert reply.status_code in (403, 404, 405), endpoint
    assert recorded() == before


@pytest.mark.parametrize("door", ["http", "mcp"])
def test_nothing_hidden_is_in_any_reply_to_a_participant(ids, auditor, door):
    acme, replies = senders("participant", account="acme"), []
    tools = sorted(TOOLS, key=lambda name: (name == "submit", name == "delete_file"))
    for stage in ("working", "submitted", "closed"):
        if stage == "closed":
            ok(auditor.post(f"{API}campaigns/{ids['campaign']}/close/", {"reason": "Done"}))
        if door == "http":
            replies += (send(acme[one.operation is None], one, ids) for one in endpoints())
        else:
            for name in tools:
                reply = call_tool(acme[False], name, example(TOOLS[name].arguments, ids))
                works = stage == "working" and name != "rehearse"  # not while this run is open
                assert not (ok(reply)["result"].get("isError") and works), reply.text
                replies.append(reply)

    seen = "\n".join(map(text, replies))
    first = next(store.read("default", ids["run"])).event
    secret = next(store.read("default", ids["campaign"])).event.secret
    record = auditor.get(f"{API}streams/{ids['run']}/events/").text
    record += auditor.get(f"{API}streams/{ids['run']}/blobs/{first.parameters}/").text
    assert "spare loaves" in seen
    assert secret not in seen
    for hidden in (MARKER, first.seed, "festival_week", "F_spare", '"cost"', '"topics"', '"kpi"'):
        assert hidden in record
        assert hidden not in seen
