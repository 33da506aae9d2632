import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.test import Client, override_settings

from fdeledger.accounts import grants, stream_of
from fdeledger.ledger import store
from tests.service.support import API, JsonClient, browser, client, grant, ok, refused
from tests.support import cli, cli_json

PASSWORD = "a long enough password"
pytestmark = pytest.mark.usefixtures("database")


def visitor(**options):
    return Client(SERVER_NAME="localhost", **options)


def me(secret):
    return visitor().get(f"{API}me/", headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_stored_hashed_and_its_grant_and_revocation_are_events(owner):
    auditor, key = client("auditor"), {"Idempotency-Key": "k"}
    issued = ok(auditor.post(f"{API}tokens/", {"account": "acme"}, headers=key))
    again = ok(auditor.post(f"{API}tokens/", {"account": "acme"}, headers=key))
    assert again == issued | {"secret": None}
    assert ok(me(issued["secret"]))["account"] == "acme"

    ok(auditor.delete(f"{API}tokens/{issued['id']}/"))
    ok(auditor.delete(f"{API}tokens/{issued['id']}/"))

    refused(me(issued["secret"]), 401)
    events = auditor.get(f"{API}organisation/events/")
    own = [one["type"] for one in ok(events)["items"] if one["event"].get("grant") == issued["id"]]
    assert own == ["access.granted.v1", "access.revoked.v1"]
    stored = str(owner.execute("SELECT * FROM accounts_grant").fetchall())
    assert issued["secret"] not in stored + events.text + auditor.get(f"{API}tokens/").text


def test_an_expired_token_and_an_invitation_open_nothing():
    refused(me(grant("auditor", days=1e-12).secret), 401)
    refused(me(grant("auditor", credential="invitation").secret), 401)
    assert visitor().get(f"/join/{grant('auditor').secret}/").status_code == 404


def test_an_auditor_cannot_raise_or_end_anyones_rank():
    auditor, chief = client("auditor"), grant("administrator")
    signed_in = browser("administrator", account="chief")

    refused(auditor.post(f"{API}tokens/", {"account": "me", "role": "administrator"}), 403)
    refused(auditor.delete(f"{API}tokens/{chief.id}/"), 403)
    invited = ok(auditor.post(f"{API}tokens/", {"account": "chief", "credential": "invitation"}))
    assert "taken" in visitor().post(f"/join/{invited['secret']}/", {"password": PASSWORD}).text
    assert ok(signed_in.get(f"{API}me/"))["role"] == "administrator"


def test_the_first_administrators_link_works_once():
    stale = grants.invite_first_administrator("default", "test").secret
    link = f"/join/{grants.invite_first_administrator('default', 'test').secret}/"
    first = visitor()

    assert first.get(f"/join/{stale}/").status_code == 404
    assert "too short" in first.post(link, {"name": "ana", "password": "short"}).text
    assert first.post(link, {"name": "<b>ana", "password": PASSWORD}).status_code == 302

    assert ok(first.get(f"{API}me/"))["role"] == "administrator"
    assert "&lt;b&gt;ana" in first.get("/", follow=True).text
    assert visitor().post(link, {"name": "bo", "password": PASSWORD}).status_code == 404
    assert grants.invite_first_administrator("default", "test") is None
    assert list(store.read("default", stream_of("default")))[-1].event.account == "<b>ana"


def test_a_name_in_another_organisation_is_not_taken_over():
    browser("auditor", "other", "ana")
    link = f"/join/{grant('auditor', account='ana', credential='invitation').secret}/"

    assert "taken" in visitor().post(link, {"password": PASSWORD}).text


def test_sessions_need_a_csrf_token_and_end_with_sign_out_or_revocation():
    elsewhere, person = browser("auditor", account="ana"), visitor(enforce_csrf_checks=True)
    form = {"username": "ana", "password": PASSWORD}
    page = person.get("/", follow=True)
    assert "script-src 'self';" in page["Content-Security-Policy"]
    assert person.post("/sign-in/", form).status_code == 403

    def csrf():
        return {"X-CSRFToken": person.cookies["csrftoken"].value}

    assert person.post("/sign-in/", form, headers=csrf()).status_code == 302
    issue = (f"{API}tokens/", {"account": "acme"}, "application/json")
    assert "CSRF" in refused(person.post(*issue), 403)
    ok(person.post(*issue, headers=csrf()))
    table = (f"{API}imports/", b"agent,case,score\na,x,1\n", "application/octet-stream")
    assert "CSRF" in refused(person.post(*table), 403)
    ok(person.post(*table, headers=csrf()))
    person.post("/sign-out/", headers=csrf())
    refused(person.get(f"{API}me/"), 401)

    [membership] = (one for one in grants.listing("default") if one.credential == "password")
    ok(elsewhere.get(f"{API}me/"))
    ok(client("administrator").delete(f"{API}tokens/{membership.id}/"))
    refused(elsewhere.get(f"{API}me/"), 401)


def test_guessing_a_password_is_slowed():
    with override_settings(SIGN_INS_A_MINUTE=1):
        tries = [visitor().post("/sign-in/", {"username": name}) for name in ("ana", " ana")]

    assert [one.status_code for one in tries] == [200, 429]


def test_health_is_open_and_metrics_need_the_operators_token():
    assert [visitor().get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    refused(client("administrator").get("/metrics"), 401)
    refused(JsonClient(SERVER_NAME="elsewhere.example").get("/healthz"), 400)
    with override_settings(METRICS_TOKEN="secret"):
        text = visitor().get("/metrics", headers={"Authorization": "Bearer secret"}).text

    assert re.search(r'request_seconds_count\{method="GET",route="/readyz",status="200"\}', text)
    assert 'fdeledger_backlog{consumer="seal"} 2.0' in text


def test_without_its_database_the_service_is_alive_but_not_ready(owner, database):
    auditor = client("auditor")
    others = "FROM pg_stat_activity WHERE datname = %s AND pid <> pg_backend_pid()"
    owner.execute(f"REVOKE CONNECT ON DATABASE {database} FROM PUBLIC")
    owner.execute(f"SELECT pg_terminate_backend(pid, 10000) {others}", [database])

    ok(visitor().get("/healthz"))
    refused(visitor().get("/readyz"), 503)
    assert database not in refused(auditor.get(f"{API}me/"), 503)

    owner.execute(f"GRANT CONNECT ON DATABASE {database} TO PUBLIC")
    ok(auditor.get(f"{API}me/"))


@pytest.mark.slow
def test_tokens_at_the_command_line():
    issued = cli_json("tokens", "issue", "pipeline", "--role", "reports")
    assert ok(me(issued["secret"]))["role"] == "reports"
    assert issued["id"] in cli("tokens", "list").stdout
    assert cli_json("tokens", "list", env={"FDELEDGER_ORG": "other"}) == []
    link = cli("tokens", "invite", "ana").stdout.strip()
    assert visitor().get(link.removeprefix("http://127.0.0.1:8000")).status_code == 200

    cli("tokens", "revoke", issued["id"])

    refused(me(issued["secret"]), 401)


@pytest.mark.slow
def test_production_settings_pass_djangos_checks_and_have_no_default_secret():
    production = {"FDELEDGER_URL": "https://eval.example.com"}
    check = ["check", "--deploy", "--fail-level", "WARNING"]
    checked = subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "manage.py", *check],
        env={**os.environ, **production, "FDELEDGER_SECRET_KEY": os.urandom(32).hex()},
        capture_output=True,
        text=True,
    )

    assert "no issues (0 silenced)" in checked.stdout, checked.stderr
    assert "FDELEDGER_SECRET_KEY" in cli("serve", "--port", 0, env=production, check=False).stderr
    assert "HTTPS proxy" in cli("serve", "--host", "0.0.0.0", check=False).stderr
