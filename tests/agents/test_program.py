"""Command agents and scripted agents."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from fdeledger.engagement.plan import Agent
from fdeledger.engagement.terms import Limits
from fdeledger.errors import HarnessFault, Invalid
from ingest import agents
from ingest.runs import workspace
from tests import support
from tests.mock_model import OVERFLOW, MockModel, call, fail, say

CLIENT = """
import json, os, sys, urllib.error, urllib.request

def post(**fields):
    body = json.dumps({"messages": [{"role": "user", "content": "Hi"}], **fields}).encode()
    try:
        reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    except urllib.error.HTTPError as error:
        reply = error
    return reply.status, reply.read().decode()

def keep(value):
    with open("out", "w") as file:
        json.dump(value, file)
"""


def program(code, *words):
    return {"kind": "command", "command": ("python3", "-c", CLIENT + code, *words)}


def kept(session):
    return json.loads(workspace.read_file(session, "out"))


def test_a_program_is_metered_and_chooses_neither_model_nor_key(played, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-test-0123456789")
    code = """
own = dict(model="big", api_key="mine", mock_response="x", web_search_options={}, n=9)
keep([post(temperature=1, seed=4, **own), dict(os.environ), sys.argv[1:]])
"""
    with MockModel(say("Hello."), key="sk-test-0123456789") as model:
        endpoint = model.endpoint(key_variable="ACME_API_KEY", parameters={"temperature": 0.5})
        session = played(endpoint=endpoint, **program(code, "{model}", "{task}", "{other}"))

    (status, body), environment, words = kept(session)
    assert (status, json.loads(body)["choices"][0]["message"]["content"]) == (200, "Hello.")
    assert "sk-test" not in json.dumps(environment)
    assert (words[0], "TASK.md" in words[1], words[2]) == ("openai/mock", True, "{other}")
    assert model.requests == [
        {
            "model": "mock",
            "messages": [{"role": "user", "content": "Hi"}],
            "temperature": 0.5,
            "seed": 4,
        }
    ]
    assert [one.purpose for one in session.run.model_calls] == ["agent"]
    assert session.run.submitted.ending == "submitted"


def test_a_stream_is_one_that_openais_client_puts_back_together(played):
    from openai.lib.streaming.chat import ChatCompletionStreamState
    from openai.types.chat import ChatCompletionChunk

    code = "keep(post(stream=True, stream_options={'include_usage': True}))"
    with MockModel(call("bash", command="ls")) as model:
        _, body = kept(played(endpoint=model.endpoint(), **program(code)))

    *chunks, last = (event.removeprefix("data: ") for event in body.strip().split("\n\n"))
    state = ChatCompletionStreamState()
    for chunk in chunks:
        state.handle_chunk(ChatCompletionChunk.model_validate_json(chunk))
    whole = state.get_final_completion()
    assert whole.choices[0].message.tool_calls[0].function.arguments == '{"command": "ls"}'
    assert (last, whole.usage.total_tokens) == ("[DONE]", 110)


def test_bad_requests_and_ways_out_of_the_sandbox_are_refused(played):
    code = """
image = {"type": "image_url", "image_url": {"url": sys.argv[1]}}
keep([
    post(messages=[{"role": "user", "content": [image]}]),
    post(tools=[{"type": "web_search"}]),
    post(messages=[]),
    post(messages=[{"role": "user", "content": "\\udc00"}]),
    post(temperature=float("nan")),
    post(),
])
"""
    with MockModel(OVERFLOW) as model:
        replies = kept(played(endpoint=model.endpoint(), **program(code, model.url)))

    assert [status for status, _ in replies] == [400] * 6
    assert "maximum context length" in replies[-1][1]
    assert len(model.requests) == 1


@pytest.mark.parametrize(("reply", "ending"), [(say("Hi."), "limit"), (fail(500), "left")])
def test_a_program_that_would_call_for_ever_is_stopped(played, reply, ending):
    code = """
import threading
keep("work")
def pester():
    while True:
        post()
for _ in range(4):
    threading.Thread(target=pester).start()
"""
    with MockModel(reply) as model:
        endpoint = model.endpoint(parameters={"num_retries": 0})
        session = played(endpoint=endpoint, terms={"limits": Limits(turns=5)}, **program(code))

    assert (session.run.submitted.ending, kept(session)) == (ending, "work")
    assert len(model.requests) == 5 if ending == "limit" else len(model.requests) <= 4


def test_a_program_stopped_by_our_fault_goes_on_from_its_files(caller, played):
    run, agent = support.start(caller), program("open('out', 'a').write('1'); post()")
    with MockModel(fail(401), say("Hi.")) as model:
        with pytest.raises(HarnessFault):
            played(run=run, endpoint=model.endpoint(), **agent)
        session = played(run=run, endpoint=model.endpoint(), **agent)

    assert (session.run.submitted.ending, kept(session)) == ("submitted", 11)


@pytest.mark.parametrize(("script", "ending"), [("exit 3", "left"), ("sleep 200", "limit")])
def test_a_program_that_crashes_or_hangs_ends_its_run(played, script, ending):
    terms = {"limits": Limits(minutes=0.01 if ending == "limit" else 10)}
    session = played(kind="command", command=("sh", "-c", script), terms=terms)

    assert session.run.submitted.ending == ending


def test_a_program_does_not_outlast_the_deadline(played):
    terms = {"deadline": datetime.now(UTC) + timedelta(seconds=2)}
    session = played(kind="command", command=("sleep", "200"), terms=terms)

    assert session.text(session.run.submitted.note) == "The deadline passed."


def test_programs_come_read_only_from_the_operators_folder(played, tmp_path, monkeypatch):
    (tmp_path / "acme").write_text("#!/bin/sh\ntouch /opt/agents/x; echo $? > out\n")
    (tmp_path / "acme").chmod(0o755)
    tmp_path.chmod(0o755)
    agent = Agent(name="acme", kind="command", command=("/opt/agents/acme",))
    with pytest.raises(Invalid, match="FDELEDGER_AGENTS"):
        agents.check(agent, [])
    monkeypatch.setenv("FDELEDGER_AGENTS", str(support.TOY.parents[2]))
    with pytest.raises(Invalid, match="overlaps"):
        agents.check(agent, [])
    monkeypatch.setenv("FDELEDGER_AGENTS", str(tmp_path))

    assert kept(played(kind="command", command=agent.command)) == 1


def test_a_scripted_agent_plays_the_cases_solution(played):
    run = played(kind="scripted", solution="play", grade=True).run

    assert (run.status, run.gradings[0].scored.result.score) == ("scored", 0.97)
