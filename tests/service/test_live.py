"""A real server on loopback, and real clients."""

import asyncio
import http.client
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from fdeledger.database import connection
from fdeledger.ledger import store
from sandboxes.snapshot import wipe
from tests.service.support import (
    API,
    SOLUTION,
    claim,
    client,
    eventually,
    grant,
    ok,
    register,
    serving,
)
from tests.support import TOY, cli, cli_json

pytestmark = pytest.mark.slow

QUESTIONS = [("ben", "How many loaves burn?"), ("ada", "May we bake at night?")]
EXAMPLE = Path(__file__).parents[2] / "docs" / "vendor_client.py"


def curl(url, token, *options):
    command = ["curl", "-sS", "--fail-with-body", "--noproxy", "*", url, *options]
    done = subprocess.run(
        [*command, "-H", f"Authorization: Bearer {token}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout or "null")


def play_by_curl(url, token, campaign):
    run = curl(f"{url}{API}campaigns/{campaign}/claim/", token, "-X", "POST")["run"]["run"]
    at = f"{url}{API}runs/{run}/"
    for to, text in QUESTIONS:
        curl(at + "questions/", token, "-d", json.dumps({"to": to, "text": text}))
    curl(at + "waits/", token, "-d", '{"hours": 24}', "-H", "Transfer-Encoding: chunked")
    curl(at + "inbox/", token, "-X", "POST")
    curl(at + "files/system/bake.py", token, "-X", "PUT", "--data-binary", SOLUTION)
    curl(at + "commands/", token, "-d", '{"command": "bin/pilot"}')
    curl(at + "trials/", token, "-X", "POST")
    return curl(at + "submission/", token, "-X", "POST")


async def play_by_mcp(url, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as mcp,
    ):

        async def call(tool, **arguments):
            result = await mcp.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        assert "submit" in [tool.name for tool in (await mcp.list_tools()).tools]
        run = (await call("claim_run"))["run"]["run"]
        for to, text in QUESTIONS * 2:
            await call("ask", run=run, to=to, text=text, idempotency_key=to)
        await call("wait", run=run, hours=24)
        await call("read_inbox", run=run)
        await call("write_file", run=run, path="system/bake.py", content=SOLUTION)
        await call("execute", run=run, command="bin/pilot")
        await call("run_trial", run=run)
        return await call("submit", run=run)


def play_by_command_line(seed):
    run = cli_json("start", TOY, "--seed", seed, "--router", "patterns")["run"]
    for to, text in QUESTIONS:
        cli("ask", run, to, text)
    cli("wait", run, 24)
    cli("inbox", run)
    cli("exec", run, "--", "sh", "-c", "cat > system/bake.py; bin/pilot", stdin=SOLUTION)
    cli("trial", run)
    return cli_json("submit", run)


def test_curl_and_the_mcp_client_score_what_the_command_line_scores(auditor, campaign):
    acme, rival = (grant("participant", account=name).secret for name in ("acme", "rival"))
    with serving("--web-only") as server:
        ended = [
            play_by_curl(server.url, acme, campaign),
            asyncio.run(play_by_mcp(server.url, rival)),
        ]
        lines = [json.loads(line) for line in server.log.read_text().splitlines()]

    expected = play_by_command_line(next(store.read("default", ended[0]["run"])).event.seed)
    assert expected["penalties"]["total"] == 0.06
    assert expected["uplift"] > 0
    for run in ended:
        full = ok(auditor.get(f"{API}runs/{run['run']}/score/"))
        assert run["score"] == expected["score"]
        assert all(full[name] == expected[name] for name in ("kpi", "penalties", "facts"))
    assert {"/mcp", "/api/v1/runs/<id:run>/questions/"} <= {line.get("route") for line in lines}
    assert acme not in str(lines)


def test_two_web_processes_with_separate_homes_serve_one_run_in_turn(run):
    token = grant("participant", account="acme", run=run).secret
    homes = [Path(os.environ["FDELEDGER_HOME"], name) for name in ("a", "b")]
    with (
        serving("--web-only", env={"FDELEDGER_HOME": str(homes[0])}) as first,
        serving("--web-only", env={"FDELEDGER_HOME": str(homes[1])}) as second,
    ):
        for turn, server in enumerate([first, second] * 2, 1):
            script = f"echo {turn} >> turns; bin/ask ada Hello > /dev/null; cat turns"
            at = f"{server.url}{API}runs/{run}/"
            ran = curl(at + "commands/", token, "-d", json.dumps({"command": script}))
            assert ran["stdout"].split() == list("1234"[:turn])
        ended = curl(f"{first.url}{API}runs/{run}/submission/", token, "-X", "POST")
        assert curl(at, token) == ended
    for home in homes:
        wipe(home)

    assert ended["score"] == -0.08
    assert "workspace.rebuilt.v1" in [record.event.type for record in store.read("default", run)]


def test_serve_keeps_everything_running_and_leaves_nothing_behind(auditor):
    campaign = register(auditor, more="[limits]\nminutes = 0.01")
    acme = client("participant", account="acme")
    at = f"{API}runs/{claim(acme, campaign)['run']}/"
    with serving() as server, httpx2.Client(follow_redirects=True, timeout=60) as person:
        link = re.search(r"\S+/join/\S+", server.output.read_text())[0]
        person.get(link)
        form = {"name": "ana", "password": "a long enough password"}
        person.post(link, data=form | {"csrfmiddlewaretoken": person.cookies["csrftoken"]})
        assert person.get(f"{server.url}{API}me/").json()["role"] == "administrator"
        assert person.get(f"{server.url}/static/fdeledger/api-docs.js").status_code == 200
        taken = cli("serve", "--port", urlsplit(server.url).port, check=False)
        assert "Try --port" in taken.stderr

        eventually(lambda: ok(acme.get(at))["status"] == "left")
        unsealed = "SELECT FROM ledger_outbox WHERE consumer = 'seal'"
        eventually(lambda: not connection().execute(unsealed).rowcount)
        assert link.split("/")[-2] not in server.log.read_text()
        for child in psutil.Process(server.process.pid).children():
            if re.search("worker$|sealer$|spawn_main", " ".join(child.cmdline())):
                child.kill()
        eventually(lambda: server.log.read_text().count("starting it again") == 2)
        retried = ["--retry", "60", "--retry-delay", "1", "--retry-all-errors"]
        assert curl(f"{server.url}/readyz", "", *retried) == {"status": "ready"}
        eventually(lambda: len(psutil.Process(server.process.pid).children()) >= 4)
        started = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()

        def running(process):
            try:
                return process.status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        eventually(lambda: not any(map(running, started)))


def test_an_upload_that_is_cut_short_is_not_recorded_and_a_refusal_keeps_the_connection(run, at):
    token = {"Authorization": f"Bearer {grant('participant', account='acme').secret}"}
    before = store.head_at("default", run)
    with serving("--web-only") as server:
        line = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
        for _ in range(5):
            line.request("PUT", at + "files/a", b"x" * 2**20)
            assert json.load(line.getresponse())["error"]["code"] == "not_authenticated"
        for framing, part in [
            ({"Content-Length": "100"}, b"half"),
            ({"Transfer-Encoding": "chunked"}, b"4\r\nhalf\r\n"),
        ]:
            answered = server.log.read_text().count("/files/")
            line.request("PUT", at + "files/a", part, token | framing)
            time.sleep(0.5)  # long enough, as a rule, for the server to be reading
            line.close()
            eventually(lambda n=answered: server.log.read_text().count("/files/") > n)
            assert store.head_at("default", run) == before, framing


def test_the_vendors_example_rehearses_and_then_plays_all_its_runs(auditor):
    campaign = register(auditor, levels=("L3", "L0"))
    token = grant("participant", account="acme", campaign=campaign).secret
    with serving("--web-only") as server:
        for case in (["corner_bakery"], []):
            command = [sys.executable, EXAMPLE, server.url, *case]
            subprocess.run(command, env={**os.environ, "FDELEDGER_TOKEN": token}, check=True)

    assert ok(auditor.get(f"{API}campaigns/{campaign}/"))["graded"] == 2
    assert len(ok(auditor.get(f"{API}runs/"))["items"]) == 3


@pytest.mark.parametrize("role", ["administrator", "participant"])
def test_schemathesis_finds_no_server_error_and_no_breach_of_the_schema(
    campaign, run, role, tmp_path
):
    token = grant(role, account="acme").secret
    known = {"run": run, "stream": run, "campaign": campaign, "path": "system/bake.py"}
    known["token"] = grant("participant").id  # or it finds its own, and revokes that
    settings = [f'"path.{name}" = "{value}"' for name, value in known.items()]
    settings += ['"query.seconds" = 0', '"body.to" = "ben"', '"body.case" = "corner_bakery"']
    (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *settings]))
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,response_headers_conformance"
    )
    examples = os.environ.get("FUZZ_EXAMPLES", "5")
    with serving("--web-only", env={"FDELEDGER_REQUESTS_A_MINUTE": "1000000"}) as server:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}{API}schema/",
        ]
        command += ["--checks", checks, "--max-examples", examples, "--seed", "1"]
        command += [
            "--phases",
            os.environ.get("FUZZ_PHASES", "fuzzing"),
            "--request-timeout",
            "120",
        ]
        command += ["--suppress-health-check", "all", "-H", f"Authorization: Bearer {token}"]
        # These two end the run, so they come last: before them, the others have work to do.
        for choice in ("--exclude-path-regex", "--include-path-regex"):
            done = subprocess.run(
                [*command, choice, "/(submission|close)/"],
                cwd=tmp_path,
                capture_output=True,
                text=True,
            )
            tracebacks = [
                line for line in server.log.read_text().splitlines() if "traceback" in line
            ]
            assert (done.returncode, tracebacks[:3]) == (0, []), done.stdout + done.stderr
        assert curl(f"{server.url}{API}me/", token)["role"] == role
