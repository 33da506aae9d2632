"""The model loop, through litellm, against a model that misbehaves."""

import json

import pytest

from fdeledger.engagement.terms import Endpoint, Limits, Prices
from fdeledger.errors import HarnessFault
from ingest.agents import loop
from ingest.runs import workspace
from ingest.runs.session import holding, reading
from sandboxes.gateway.model import Completion, Model
from tests import support
from tests.mock_model import HANG, OVERFLOW, USD_A_CALL, MockModel, call, calls, fail, say

KEY = "sk-test-0123456789abcdef"
FIX = call("edit_file", path="system/bake.py", old_text="['loaves']", new_text="['loaves'] + 3")
LIST = call("list_files")


def results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def note(session):
    return session.text(session.run.submitted.note)


def test_a_model_works_with_the_five_tools_and_is_scored(played):
    with MockModel(
        calls(("list_files", {}), ("read_file", {"path": "data/orders.csv", "offset": 3})),
        call("run_command", command="../bin/ask ben 'Do loaves burn?'", cwd="system"),
        FIX,
        call("write_file", path="deliverables/delivery_note.md", content="Three spares. €"),
        say("All done."),
    ) as model:
        session = played(endpoint=model.endpoint(), grade=True)

    listing, lines, answer, *_ = results(model.requests[-1])
    assert "system/bake.py" in listing
    assert lines == "2,40\n[1 of 3 lines, from line 3]"
    assert "3 spare loaves" in answer
    assert (session.run.status, note(session)) == ("scored", "All done.")
    assert session.run.gradings[0].scored.result.score == 0.74
    assert [one.usd for one in session.run.model_calls] == [pytest.approx(USD_A_CALL)] * 5
    assert support.MARKER not in json.dumps(model.requests)


def test_rate_limits_errors_and_time_outs_are_retried_and_recorded(played):
    with MockModel(fail(429), fail(500), HANG, LIST, say("Done.")) as model:
        run = played(endpoint=model.endpoint(parameters={"timeout": 3})).run

    assert run.submitted.ending == "submitted"
    assert [one.failed for one in run.model_calls] == [True, True, True, False, False]
    assert [one.usd for one in run.model_calls[:3]] == [0, 0, None]
    assert len(model.requests) == 5


def test_a_run_whose_endpoint_never_comes_back_is_graded_as_left(played):
    with MockModel(FIX, fail(503)) as model:
        run = played(endpoint=model.endpoint(parameters={"num_retries": 2}), grade=True).run

    assert (run.status, run.gradings[0].scored.result.score) == ("left", 0.75)
    assert len(model.requests) == 4


def test_malformed_calls_are_answered_and_leave_a_history_that_providers_accept(played):
    bad = calls(
        ("run_command", '{"command": "ls'),
        ("fly away", {}),
        ("read_file", {"path": 3}),
        ("write_file", {"path": "TASK.md", "content": ""}),
        ("write_file", '{"path": "a", "content": "\\udc00"}'),
        ("run_command", {"command": "a\0b"}),
    )
    for one in bad.body["choices"][0]["message"]["tool_calls"]:
        one["id"] = "same"
    with MockModel(bad, say("Done.")) as model:
        played(endpoint=model.endpoint())

    _, _, said, *answers = model.requests[1]["messages"]
    assert [answer["content"][:6] for answer in answers] == ["Error:"] * 6
    assert "Invalid JSON" in answers[0]["content"]
    assert "run_command, read_file" in answers[1]["content"]
    assert [one["id"] for one in said["tool_calls"]] == [one["tool_call_id"] for one in answers]
    assert len({one["id"] for one in said["tool_calls"]}) == 6
    assert said["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize("reply", [say(None), say("I would", "length"), say("Nothing to do.")])
def test_an_empty_cut_or_idle_reply_is_nudged_twice_and_then_ends_the_run(played, reply):
    with MockModel(reply) as model:
        run = played(endpoint=model.endpoint()).run

    assert (len(model.requests), run.submitted.ending) == (3, "submitted")


def test_an_overflowing_conversation_is_trimmed_and_keeps_its_task(played):
    def small_window(request):
        if len(json.dumps(request["messages"])) > 30_000:
            return OVERFLOW
        return say("Done.") if len(model.requests) > 30 else call("read_file", path="big")

    with MockModel(call("write_file", path="big", content="x" * 7000), small_window) as model:
        run = played(endpoint=model.endpoint()).run

    assert run.submitted.ending == "submitted"
    assert any(one.failed for one in run.model_calls)
    last = model.requests[-1]["messages"]
    assert last[:2] == model.requests[0]["messages"]
    assert last[-1]["content"] == "x" * 7000
    asked = [one["id"] for message in last for one in message.get("tool_calls", ())]
    assert asked == [message["tool_call_id"] for message in last if message["role"] == "tool"]


def test_a_task_that_cannot_fit_ends_at_a_limit(played):
    with MockModel(LIST, OVERFLOW) as model:
        session = played(endpoint=model.endpoint())

    assert session.run.submitted.ending == "limit"
    assert "context" in note(session)


def test_a_run_out_of_turns_keeps_its_improvement(played):
    with MockModel(LIST, FIX) as model:
        run = played(endpoint=model.endpoint(), terms={"limits": Limits(turns=2)}, grade=True).run

    assert (run.status, run.gradings[0].scored.result.score) == ("limit", 0.75)
    assert len(model.requests) == 2


def test_replies_are_held_to_what_the_money_left_can_pay_for(played):
    with MockModel(LIST) as model:
        endpoint = model.endpoint(prices=Prices(input=0, output=1000))
        session = played(endpoint=endpoint, terms={"limits": Limits(usd=0.0305)})

    assert [request["max_tokens"] for request in model.requests] == [30, 20, 10]
    assert note(session) == "The limit of USD 0.0305 has been reached."


@pytest.mark.parametrize("counted", [True, False])
def test_a_cost_that_is_unknown_is_held_by_the_token_cap(played, counted):
    reply = LIST if counted else LIST._replace(body={**LIST.body, "usage": None})
    with MockModel(reply) as model:
        endpoint = model.endpoint(prices=None) if counted else model.endpoint()
        session = played(endpoint=endpoint, terms={"limits": Limits(tokens=1500)})

    assert {one.usd for one in session.run.model_calls} == {None}
    assert "1500 tokens" in note(session)


def test_a_command_cannot_outlast_the_run(played):
    with MockModel(call("run_command", command="sleep 200")) as model:
        session = played(endpoint=model.endpoint(), terms={"limits": Limits(minutes=0.02)})

    assert (session.run.submitted.ending, note(session)) == (
        "limit",
        "The limit of time has been reached.",
    )


@pytest.mark.parametrize(
    ("fields", "usd"),
    [
        ({"prices": Prices(input=10, cached_input=1, output=100)}, 0.00128),
        ({"model": "openai/gpt-4o", "prices": None}, (20 * 2.5 + 80 * 1.25 + 10 * 10) / 1e6),
    ],
)
def test_cached_tokens_count_once_at_their_own_price(played, fields, usd):
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 10,
        "prompt_tokens_details": {"cached_tokens": 80},
    }
    with MockModel(say("Hello.", usage=usage)) as model:
        made = played(endpoint=model.endpoint(**fields)).run.model_calls[0]

    assert (made.input_tokens + made.output_tokens, made.cached_tokens) == (110, 80)
    assert made.usd == pytest.approx(usd)


def test_a_run_resumes_its_conversation_and_repeats_nothing(caller, played):
    class Killed(Exception):
        pass

    def die_after_two_turns():
        if len(model.requests) == 2:
            raise Killed

    append = call("run_command", command="echo x >> count; cat count")
    run = support.start(caller, limits=Limits(turns=3))
    with MockModel(append) as model:
        with pytest.raises(Killed):
            played(die_after_two_turns, run=run, endpoint=model.endpoint())
        session = played(run=run, endpoint=model.endpoint())

    assert workspace.read_file(session, "count") == b"x\n" * 3
    assert model.requests[2]["messages"][:4] == model.requests[1]["messages"]
    assert [result.count("x\n") for result in results(model.requests[2])] == [1, 2]
    assert sum(one.input_tokens for one in session.run.model_calls) == 300


def test_a_reason_to_stop_ends_the_run(played):
    with MockModel(LIST) as model:
        session = played(lambda: model.requests and "Budget spent.", endpoint=model.endpoint())

    assert (len(model.requests), note(session)) == (1, "Budget spent.")


def test_a_refused_key_is_our_fault_and_is_kept_nowhere(caller, played, owner, monkeypatch, capfd):
    monkeypatch.setenv("ACME", KEY)
    run = support.start(caller)
    with MockModel(LIST, say(f"Your key is {KEY}."), key="sk-another-key") as model:
        endpoint = model.endpoint(key_variable="ACME")
        with pytest.raises(HarnessFault, match=r"Bearer \[key\]"):
            played(run=run, endpoint=endpoint)
        with reading(caller.org, run) as journal:
            assert (journal.run.status, len(journal.run.faults)) == ("running", 1)
        model.key = KEY
        assert played(run=run, endpoint=endpoint).run.submitted

    stored = owner.execute("SELECT data FROM ledger_blob UNION ALL SELECT body FROM ledger_event")
    assert not any(KEY.encode() in data for (data,) in stored)
    assert KEY not in "".join(capfd.readouterr())


def test_a_late_step_stores_no_more_than_an_early_one(caller):
    read = {"id": "a", "function": {"name": "read_file", "arguments": '{"path": "TASK.md"}'}}
    model = Model(Endpoint(model="scripted"), lambda *_: Completion({"tool_calls": [read]}))

    with holding(caller, support.start(caller)) as session:
        assert loop.work(session, model).ending == "limit"

    made = session.run.model_calls
    assert [(one.shared, len(one.messages)) for one in made] == [(2 * n, 2) for n in range(200)]
