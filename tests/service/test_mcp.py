import json

from tests.service.support import API, call_tool, client, ok


def result(sender, name, **arguments):
    reply = ok(call_tool(sender, name, arguments))["result"]
    shown = json.loads(reply["content"][0]["text"])
    assert reply.get("isError", False) == ("error" in shown)
    return shown


def test_a_tool_and_its_endpoint_are_one_action(acme, run, at):
    question = {"to": "ben", "text": "How many burn?"}
    by_tool = result(acme, "ask", run=run, idempotency_key="k", **question)

    assert ok(acme.post(at + "questions/", question, headers={"Idempotency-Key": "k"})) == by_tool
    assert len(result(acme, "history", run=run)["items"]) == 1


def test_a_file_is_read_in_whole_characters_or_as_base64(acme, run):
    result(acme, "write_file", run=run, path="a", content="a€b")
    result(acme, "write_file", run=run, path="b", content="vAA=", encoding="base64")

    first = result(acme, "read_file", run=run, path="a", length=2)
    rest = result(acme, "read_file", run=run, path="a", offset=first["next_offset"])
    binary = result(acme, "read_file", run=run, path="b")

    assert (first["content"], rest["content"], rest["next_offset"]) == ("a€", "b", None)
    assert (binary["content"], binary["encoding"]) == ("vAA=", "base64")


def test_tools_refuse_what_rest_refuses(acme, run):
    rival = client("participant", account="rival")
    one_run = client("participant", account="acme", run=run)
    for sender, name, arguments, code in [
        (rival, "who", {"run": run}, "not_found"),
        (rival, "submit", {"run": run}, "not_found"),
        (one_run, "claim_run", {}, "forbidden"),
        (acme, "score", {}, "not_found"),
        (acme, "wait", {"run": run, "hours": "soon"}, "invalid"),
        (
            acme,
            "write_file",
            {"run": run, "path": "a", "content": "é", "encoding": "base64"},
            "invalid",
        ),
    ]:
        assert result(sender, name, **arguments)["error"]["code"] == code
    assert call_tool(acme, "ask", {"run": run, "to": "ben", "text": "\udc00"}).status_code < 500
    assert ok(acme.get(f"{API}runs/{run}/history/"))["items"] == []
