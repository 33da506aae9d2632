"""Whatever a parser is given, it gives a result or one of our own errors. Nothing else escapes."""

import csv
import io
import json
import tomllib
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdeledger.documents import decode
from fdeledger.engagement import rules, script
from fdeledger.engagement.base import Blobs
from fdeledger.engagement.state import Engagement, evolve
from fdeledger.errors import FdeError
from fdeledger.tlog.notes import Checkpoint, Note, Signer, Verifier
from ingest.api.cases import read_zipped_case
from ingest.campaigns import plan_file, planning, service
from ingest.importers import service as importing
from ingest.importers import tables
from ingest.workbench import prose
from reports.build import report
from reports.formats import render
from reports.source import LedgerSource
from sandboxes import plays
from sandboxes.case import Case, Settings, Variant
from sandboxes.routers import patterns
from sandboxes.world import draw
from tests.fuzz.mutate import changed, damaged, fields, fuzzing, json_like
from tests.service.support import store_toy, zipped
from tests.support import TOY

CASE = Case.from_folder(TOY)
CASE_FIELDS = fields(
    Settings, Variant, script.Script, script.Person, script.Topic, script.Clock, script.Letter
)
PLAN = """
name = "pilot"
tasks = ["corner_bakery/base"]
levels = ["L0", "L3"]
repeats = 2
router = "patterns"
campaign_usd = 5.0
hourly_rate = 90
deadline = "2999-03-01T17:00:00Z"
limits = { minutes = 30 }
policy = {}
criteria = {}
weights = { sectors = {} }
agents = [{ solution = "play" }, { name = "acme", kind = "remote" }]
"""
PLAN_FIELDS = fields(plan_file.Limits, plan_file.Policy, plan_file.Criteria, plan_file.PlanFile)
ROWS = [
    {"agent": "a", "case": "c", "level": "L3", "rep": 1, "score": 0.5, "uplift": 0.6, "usd": 2},
    {
        "agent": "b",
        "case": "c",
        "level": "L3",
        "rep": 1,
        "score": -1,
        "incidents": 1,
        "sector": "s",
    },
]
SIGNER = Signer("fdeledger/default", bytes(32))
NOTE = SIGNER.note(Checkpoint(SIGNER.verifier.name, 7, bytes(32)).text)


def play_by_the_rules(case):
    """All that the host does with a case's documents. The case's code is not run."""
    for variant in case.variants:
        case.task(variant).model_dump_json()
        instance = draw(case, variant, "0")
        instance.furnishings("L3")
        plays.steps(instance)
        state, people = Engagement(), instance.script.npcs
        text = "Do spare loaves burn at night?"
        asks = [rules.Ask(one.id, text, patterns.route(one, text)) for one in people]
        for command in [*asks, rules.Wait(30), rules.ReadInbox(), *asks]:
            with suppress(FdeError):
                if event := rules.decide(instance.script, state, command, Blobs()):
                    event.model_dump_json()
                    state = evolve(state, event)


@pytest.mark.parametrize("name", [name for name in CASE.files if name.endswith(".json")])
@fuzzing
@given(st.data())
def test_a_cases_documents(name, data):
    content = data.draw(json_like(CASE.files[name][1], CASE_FIELDS))
    with suppress(FdeError):
        play_by_the_rules(Case(CASE.id, CASE.files | {name: (0o644, content)}))


@fuzzing
@given(st.text("ab()[]{}?*+|\\^$.,-:=!<>#&~019PRNeixLu", max_size=12))
def test_a_cases_patterns(pattern):
    content = CASE.files["npcs.json"][1].replace(b'"burn"', json.dumps(pattern).encode())
    with suppress(FdeError):
        play_by_the_rules(Case(CASE.id, CASE.files | {"npcs.json": (0o644, content)}))


@fuzzing
@given(damaged(zipped((f"toy/{name}", data) for name, (_, data) in CASE.files.items())))
def test_a_zipped_case(archive):
    with suppress(FdeError):
        read_zipped_case(archive)


def toml(value):
    match value:
        case dict():
            return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(toml, value)) + "]"
    return (
        repr(value)
        if isinstance(value, float)
        else json.dumps(value or 0 if value is None else value)
    )


def toml_file(plan):
    settings = plan.items() if isinstance(plan, dict) else [("plan", plan)]
    return "\n".join(f"{json.dumps(name)} = {toml(value)}" for name, value in settings).encode()


def reported(caller, campaign):
    """What was accepted must also be readable: there is no way to take it out of the ledger."""
    built = report(LedgerSource(caller.org), campaign)
    json.loads(render(built, "json"), parse_constant=pytest.fail)
    assert render(built, "html")


def test_plans(caller):
    store_toy()

    def register(content):
        plan = planning.read_plan(caller.org, "plan.toml", decode("plan.toml", content))
        planning.dry_run(plan, [CASE]).model_dump_json()
        return service.register(caller, plan)

    @fuzzing
    @given(changed(tomllib.loads(PLAN), PLAN_FIELDS).map(toml_file) | damaged(PLAN.encode()))
    def check(content):
        try:
            campaign = register(content)
        except FdeError:
            return
        service.status(caller.org, campaign).model_dump_json()
        reported(caller, campaign)

    assert register(toml_file(tomllib.loads(PLAN)))
    check()


@fuzzing
@given(damaged(NOTE.encode()), damaged(str(SIGNER.verifier).encode()))
def test_signed_notes_and_keys(note, key):
    note, key = (data.decode(errors="surrogateescape") for data in (note, key))
    with suppress(FdeError):
        assert Verifier.parse(key) != SIGNER.verifier or key == str(SIGNER.verifier)
    with suppress(FdeError):
        if Note.parse(note).signed_by(SIGNER.verifier):
            assert Checkpoint.of(note) == Checkpoint.of(NOTE)
    with suppress(FdeError):
        Checkpoint.of(note)


@fuzzing
@given(
    damaged(b"# Note\n\n> *a* [b](javascript:c) ![d](e) <script>f</script>\n\n|g|\n|-|\n|`h`|\n")
)
def test_delivery_notes(note):
    page = prose.render(note.decode(errors="replace"))
    assert not any(tag in page for tag in ("<script", "<img", "<a "))


def as_csv(rows):
    rows = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(errors="surrogatepass")


def as_json_lines(rows):
    return "\n".join(map(json.dumps, rows if isinstance(rows, list) else [rows])).encode()


def as_workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(as_csv(rows).decode().splitlines()):
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def imports_or_refuses(caller, load):
    try:
        imported = load()
    except FdeError:
        return
    reported(caller, imported.campaign)


@pytest.mark.parametrize(
    ("name", "write"), [("t.csv", as_csv), ("t.jsonl", as_json_lines), ("t.xlsx", as_workbook)]
)
def test_imported_tables(caller, name, write):
    contents = damaged(sound := write(ROWS))
    if write is not as_workbook:
        contents |= changed(ROWS, list(tables.HEADINGS)).map(write)

    @fuzzing
    @given(contents)
    def check(content):
        imports_or_refuses(caller, lambda: importing.import_file(caller, name, io.BytesIO(content)))

    assert len(importing.import_file(caller, name, io.BytesIO(sound)).runs) == len(ROWS)
    check()


def test_imported_run_folders(caller, shared, tmp_path):
    names = ["runs/success/meta.json", "runs/success/result.json", "runs/success/logs/ask.jsonl"]
    names += ["runs-ledger/success.json", "runs-ledger/success.head"]
    sound = {name: (shared / "conformance" / name).read_bytes() for name in names}

    def load(archive):
        return importing.import_file(caller, "runs.zip", io.BytesIO(archive))

    def with_changed(name):
        first, newline, rest = (
            sound[name].partition(b"\n") if "jsonl" in name else (sound[name], b"", b"")
        )
        return json_like(first).map(
            lambda new: zipped((sound | {name: new + newline + rest}).items())
        )

    @fuzzing
    @given(st.one_of(*map(with_changed, names), damaged(zipped(sound.items()))))
    def check(archive):
        imports_or_refuses(caller, lambda: load(archive))

    assert len(load(zipped(sound.items())).runs) == 1
    check()
