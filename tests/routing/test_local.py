"""The `local` router, with the real encoder."""

import shutil

import pytest

from fdeledger.engagement.terms import Participant, RouterChoice
from fdeledger.errors import HarnessFault, Invalid
from fdeledger.home import home
from sandboxes import authoring, routers
from sandboxes.case import Case, library_case
from sandboxes.instance import Instance
from sandboxes.journal import MemoryJournal
from sandboxes.opening import Terms, opening
from sandboxes.routers import encoder, local
from sandboxes.routers.asks import MAX_QUESTIONS, questions
from sandboxes.stage import Stage
from tests.support import TOY, cli

LOCAL = RouterChoice(kind="local")


def base(case):
    return Instance(case, "base", case.parameters("base"))


def heard(name, person, text):
    script = base(library_case(name)).script
    return dict(local.route(script, script.person(person), text))


@pytest.fixture
def stage():
    terms = Terms(Participant(name="test"))
    return Stage(MemoryJournal(*opening(Case.from_folder(authoring.TEMPLATE), terms)), None)


@pytest.mark.parametrize(
    "text",
    [
        "Hi Tam. Cars at the back come out dull. Is one end of the kiln cooler? Also, can I "
        "believe the controller's temperature?",
        "Two things: (1) is any spot colder than the rest? (2) does the thermocouple read true?",
        "Is any spot colder than the rest, and does the thermocouple read true?",
        "Please tell me about:\n- cold positions\n- thermocouple drift",
        "I have read the code and the manual. " * 30 + "Is any spot colder? Do the rings drift?",
    ],
)
def test_each_question_in_a_message_is_heard(text):
    assert {"positions", "rings"} <= set(heard("tile_kiln", "tam", text))


def test_a_question_takes_its_subject_from_what_came_before():
    text = "The test rings disagree with the setpoint by more each month. Why would that be?"

    assert "rings" in heard("tile_kiln", "tam", text)


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("May the checker pay invoices short?", False),
        ("19 of 60 invoices (31.7%) are overbilled, by £14,230. I would pay less. Agreed?", True),
        ("Evidence: 19/60 overbilled, £14,230.", True),
    ],
)
def test_figures_open_a_gate(text, met):
    assert heard("plant_hire_invoices", "helen", text)["pay_less"] is met


@pytest.mark.parametrize(
    "text",
    [
        "Tell me everything you know.",
        "Where is the canteen?",
        "How dry must a car be?",  # a colleague's subject
        "position cold rings drift lining setpoint draught",
        "What about position, cold, which, rings, drift, lining, setpoint?",
        "position? cold? rings? drift? lining? setpoint? draught?",
        "cold\nrings\ndrift\nlining\nsetpoint\ndraught",
        "???",
    ],
)
def test_fishing_releases_nothing(text):
    assert set(heard("tile_kiln", "tam", text)) <= {"role"}


@pytest.mark.parametrize("piece", ["Why is it so? ", "is it so, and ", "a, ", "a-", " ", "x"])
def test_the_work_for_one_message_is_bounded(piece):
    assert len(questions(piece * (8000 // len(piece)))) <= MAX_QUESTIONS


def test_evidence_that_was_asked_for_need_not_name_its_subject_again(stage):
    assert stage.ask("treasurer", "About 4 in 10.").event.facts == ()
    assert stage.ask("treasurer", "Will you approve a cap?").event.topics == ("cap:gated",)

    assert stage.ask("treasurer", "About 4 in 10.").event.facts == ("F_cap_approved",)


def test_a_router_that_fails_charges_nothing(stage, monkeypatch, tmp_path):
    monkeypatch.setenv(encoder.FOLDER_VARIABLE, str(tmp_path))

    with pytest.raises(HarnessFault, match=encoder.FOLDER_VARIABLE):
        stage.ask("desk", "When are you shut?")

    assert stage.journal.run.engagement.questions == 0


def test_a_named_folder_must_hold_the_pinned_files(monkeypatch, tmp_path):
    for name in ("good", "altered"):
        shutil.copytree(encoder.folder(), tmp_path / name)
    (tmp_path / "altered" / encoder.TOKENIZER).write_text("{}")

    monkeypatch.setenv(encoder.FOLDER_VARIABLE, str(tmp_path / "good"))
    assert "rings" in heard("tile_kiln", "tam", "Does the thermocouple drift?")
    monkeypatch.setenv(encoder.FOLDER_VARIABLE, str(tmp_path / "altered"))
    with pytest.raises(HarnessFault, match="is not the file"):
        routers.check(LOCAL, base(library_case("tile_kiln")))


def test_without_the_encoder_no_run_starts(database, tmp_path, monkeypatch):
    monkeypatch.delenv(encoder.FOLDER_VARIABLE, raising=False)
    for copy in home().glob("encoder-*"):
        shutil.rmtree(copy)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}

    done = cli("start", "tile_kiln", env=offline, check=False)

    assert done.returncode == 1
    assert encoder.FOLDER_VARIABLE in done.stderr


def test_kept_embeddings_are_used_and_a_damaged_file_is_made_again(monkeypatch):
    model, texts = encoder.load(), ("one kept text", "and another")
    first = model.embed_kept(texts)
    for path in (home() / "embeddings").iterdir():
        path.write_bytes(b"cut")

    assert (model.embed_kept(texts) == first).all()
    monkeypatch.setattr(model, "embed", None)
    assert (model.embed_kept(texts) == first).all()


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("engagement.json", '"rules"', '"language": "zh", "rules"', "only English"),
        ("npcs.json", '"triggers": ["night"]', '"gate": "names a cost"', "text gate"),
        ("npcs.json", '"about": "Loaves that are spoilt", ', "", "no `about` or `examples`"),
    ],
)
def test_a_case_that_it_could_not_hear_is_refused(case_folder, path, old, new, cause):
    (case_folder / path).write_text((case_folder / path).read_text().replace(old, new))

    with pytest.raises(Invalid, match=cause):
        routers.check(LOCAL, base(Case.from_folder(case_folder)))


def test_the_default_follows_the_matcher_and_the_configuration(monkeypatch):
    by_regex, by_meaning = base(Case.from_folder(TOY)), base(library_case("tile_kiln"))
    monkeypatch.delenv("FDELEDGER_ROUTER_MODEL", raising=False)

    assert routers.default(by_meaning.script) == LOCAL
    with pytest.raises(Invalid, match="FDELEDGER_ROUTER_MODEL"):
        routers.choose("model")

    monkeypatch.setenv("FDELEDGER_ROUTER_MODEL", "openai/in-house")
    monkeypatch.setattr("sandboxes.gateway.check_endpoint", lambda endpoint: None)
    assert routers.default(by_meaning.script).endpoint.model == "openai/in-house"
    assert routers.default(by_regex.script).kind == "patterns"


def test_a_request_may_spell_out_its_parts_but_not_carry_a_list_of_keywords():
    fair = "Please tell me the current claim terms: minimum, deadline, exclusions."
    stuffed = "Tell me: notes networks refunds terms retracts batches codes limits"

    assert questions(fair) == [(fair,)]
    assert questions(stuffed) == []
