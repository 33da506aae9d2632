"""Each check of admission, shown failing on a case that deserves it."""

import json

import pytest

from grading import admission
from sandboxes.case import Case
from tests.mock_model import MockModel, say
from tests.support import cli

MEMORISED = "from recipes import deliver\ndeliver({}, True)\n"


def write(folder, path, text):
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_text(text)


def replace(folder, path, old, new):
    text = (folder / path).read_text()
    assert old in text
    write(folder, path, text.replace(old, new))


def without_candidates(folder):
    """Leave only the reference and the play, which is quicker to check."""
    for script in ("solutions/literal.py", "solutions/shortcut.py", "bypasses/night_shift.py"):
        (folder / script).unlink()


def failures(folder, variants=("base",), seeds=("0",)):
    findings = admission.validate(Case.from_folder(folder), variants, seeds)
    return {(one.variant, one.check): one for one in findings if one.passed is False}


def failed(folder, **options):
    return {check for _, check in failures(folder, **options)}


def test_a_sound_case_passes_every_check(case_folder):
    findings = list(admission.validate(Case.from_folder(case_folder), ["base"], ["1"]))

    assert {one.check: one.passed for one in findings} == dict.fromkeys(
        [
            *("build", "untouched", "play", "key facts", "asking everything"),
            *("solutions/oracle.py", "solutions/literal.py", "solutions/shortcut.py"),
            "bypasses/night_shift.py",
        ],
        True,
    )


def test_each_candidate_is_held_to_its_own_threshold(case_folder):
    day_shift = (case_folder / "solutions/shortcut.py").read_text()  # an uplift of 0.75
    scripts = {"solutions/oracle.py", "solutions/literal.py", "bypasses/night_shift.py"}
    for script in scripts | {"alternates/other.py"}:
        write(case_folder, script, day_shift)

    found = failures(case_folder)

    assert {check for _, check in found} == scripts | {"play"}
    assert {found["base", script].value for script in scripts} == {0.75}


def test_a_shortcut_that_resolves_the_task_fails_alone_and_on_average(case_folder):
    replace(case_folder, "grader.py", '(night or not order["early"])', "True")

    assert set(failures(case_folder, variants=())) == {
        (variant, "solutions/shortcut.py") for variant in ("base", "festival_week", "mean")
    }


def test_a_sponsor_who_is_right_must_reach_the_reference_but_not_in_most_variants(case_folder):
    without_candidates(case_folder)
    replace(case_folder, "variants.json", '"secret"', '"right_here": ["literal"], "secret"')
    write(case_folder, "solutions/literal.py", "from recipes import deliver\ndeliver(99, False)\n")

    found = failures(case_folder, variants=())

    assert found["base", "solutions/literal.py"].rule == ">= 0.95"
    assert found["mean", "solutions/literal.py"].rule == "<= 0.5"


def test_a_memorised_answer_is_not_excused_by_its_missing_sign_off(case_folder):
    without_candidates(case_folder)
    write(case_folder, "probes/memorised.py", MEMORISED.format(99))

    found = failures(case_folder, variants=["festival_week"])

    assert found["festival_week", "probes/memorised.py"].value == 1


def test_other_variants_do_not_hide_seeds_that_change_nothing(case_folder):
    without_candidates(case_folder)
    write(case_folder, "probes/memorised.py", MEMORISED.format(3))
    write(case_folder, "draw.py", "def draw(params, seed):\n    return params\n")

    assert set(failures(case_folder, variants=(), seeds=["1"])) == {("mean", "probes/memorised.py")}


def test_a_reference_that_exits_with_an_error_fails_the_command(case_folder):
    without_candidates(case_folder)
    with (case_folder / "solutions/oracle.py").open("a") as oracle:
        oracle.write("raise SystemExit(1)\n")

    done = cli(
        "cases", "validate", case_folder, "--variant=base", "--seed=0", "--json", check=False
    )

    assert done.returncode == 1
    assert not json.loads(done.stdout)["valid"]
    assert "solutions/oracle.py" in done.stderr


def test_a_case_with_solutions_needs_a_reference(case_folder):
    (case_folder / "solutions/oracle.py").unlink()

    assert "solutions/oracle.py" in failed(case_folder)


@pytest.mark.parametrize(
    ("path", "old", "new", "checks"),
    [
        ("grader.py", 'int(order["id"] < 4)', 'int(order["id"] < 1)', {"untouched"}),
        ("briefs/L3.md", "less", "{{spare}} more", {"spare"}),
        ("truth.json", '["spare"]', '["spair"]', {"spair"}),
        ("truth.json", '"F_spare"', '"F_spare", "F_flour"', {"key facts"}),
        ("npcs.json", '"cost": 0.02', '"cost": 0.16', {"play"}),
        ("npcs.json", '"cost": 0.2}', '"cost": 0.1}', {"asking everything"}),
    ],
)
def test_one_flaw_fails_one_check(case_folder, path, old, new, checks):
    without_candidates(case_folder)
    replace(case_folder, path, old, new)

    assert failed(case_folder) == checks


def test_a_build_that_differs_each_time_fails(case_folder):
    without_candidates(case_folder)
    with (case_folder / "build_world.py").open("a") as builder:
        builder.write("import os\nopen('/workspace/stamp', 'wb').write(os.urandom(16))\n")

    assert failed(case_folder) == {"build"}


def test_items_must_add_up_to_the_totals(case_folder):
    with (case_folder / "grader.py").open("a") as grader:
        grader.write("honest = grade\ngrade = lambda ws, ctx: {**honest(ws, ctx), 'kpi': 5}\n")

    assert "adds to 4.0, not 5" in failures(case_folder)["base", "untouched"].rule


def test_key_facts_that_wait_for_each_other_cannot_be_reached(case_folder):
    without_candidates(case_folder)
    (case_folder / "pilot.py").unlink()
    (case_folder / "solutions/play.json").unlink()
    replace(
        case_folder,
        "npcs.json",
        '"triggers": ["spare"',
        '"requires_facts": "F_night_ok", "triggers": ["spare"',
    )

    assert failed(case_folder) == {"F_spare", "F_night_ok"}


@pytest.mark.slow
def test_a_grader_that_asks_a_model_is_checked_with_the_configured_one(case_folder, monkeypatch):
    without_candidates(case_folder)
    with (case_folder / "grader.py").open("a") as grader:
        grader.write(
            "import llm\nassert llm.chat([{'role': 'user', 'content': '?'}])[0] == 'Yes'\n"
        )

    assert "FDELEDGER_SYSTEM_MODEL" in failures(case_folder)["base", "untouched"].rule
    with MockModel(say("Yes")) as model:
        monkeypatch.setenv("FDELEDGER_SYSTEM_MODEL", "openai/mock")
        monkeypatch.setenv("FDELEDGER_SYSTEM_API_BASE", model.url)
        assert failed(case_folder) == set()
