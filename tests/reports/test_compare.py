import json

import pytest

from fdeledger.errors import Invalid, NotFound
from tests.reports.ledgers import play, played, register, reported, task, tasks_named

CASES = tasks_named("012345")
NOISE = [0.03, -0.02, 0.01, -0.04, 0.02, 0.0]


def result(gaps):
    """Cases differ far more than agents do, so only pairing can tell the agents apart."""

    def uplift(slot):
        case, gap = int(slot.task.case), gaps[slot.agent.name]
        return case / 8 + gap + (NOISE[case] if gap else 0)

    return uplift


def compared(command, *args, status=0):
    return json.loads(command("compare", *args, "--json", status=status))


def test_pairing_finds_a_small_difference_and_names_no_winner_inside_the_noise(command):
    gaps = {"base": 0, "better": 0.1, "alike": 0.005}
    campaign = played(result(gaps), gaps, CASES, compares="models")

    clear = compared(command, campaign.id, "base", "better")
    close = compared(command, campaign.id[:8], "alike", "base")

    assert (clear["difference"], clear["pairs"], clear["winner"]) == (-0.1, 6, "better")
    assert clear["compares"] == "models"
    assert close["winner"] is None
    assert close["interval"][0] < 0 < close["difference"] < close["detectable"]


def test_a_difference_that_stands_alone_may_not_survive_correction(command):
    gaps = {"base": 0, "b": 0.03, "c": 0, "d": 0}
    campaign = played(result(gaps), gaps, CASES)

    assert compared(command, campaign.id, "b", "base")["winner"] == "b"
    family = compared(command, campaign.id)["comparisons"]
    assert [one["winner"] for one in family] == [None] * 6


def test_an_incomplete_campaign_has_no_winner(command):
    campaign = register(["base", "better"], CASES)
    for slot in list(campaign.slots.values())[1:]:
        play(campaign, slot, result({"base": 0, "better": 0.3})(slot))

    found = compared(command, campaign.id, "better", "base")

    assert (found["pairs"], found["complete"], found["winner"]) == (6, False, None)
    assert found["interval"][0] > 0


def test_unshared_tasks_are_listed_and_left_out(command, tmp_path):
    table = tmp_path / "results.csv"
    table.write_text("agent,case,score\nA,t1,0.5\nA,t2,0.7\nA,t3,-1\nB,t1,0.4\nB,t2,0.4\n")
    campaign = json.loads(command("import", table, "--json"))["campaign"]

    found = compared(command, campaign, "A", "B")

    assert (found["difference"], found["pairs"], found["provenance"]) == (0.2, 2, "claimed")
    assert found["unmatched"] == {"a": ["t3/base at L3"], "b": []}
    with pytest.raises(NotFound, match="Choose from: A, B"):
        command("compare", campaign, "A", "C")
    with pytest.raises(Invalid, match="different agents"):
        command("compare", campaign, "A", "A")


def test_differing_conditions_are_flagged(command):
    campaign = register(["a", "b"], [task("x")])
    a, b = campaign.slots.values()
    play(campaign, a, 1.0)
    play(campaign, b, 0.0, isolation="docker", seed="7")

    found = compared(command, campaign.id, "a", "b")

    assert found["differing_conditions"] == [
        "isolation: bubblewrap against docker",
        "seeds: none in common on 1 of the shared tasks",
    ]
    assert found["winner"] is None


def test_each_step_down_the_levels_is_paired(database):
    scores = {"L0": 0.9, "L1": 0.6, "L2": 0.5, "L3": 0.1}
    campaign = played(lambda slot: scores[slot.level], ["a"], CASES[:2], levels=list(scores))

    drops = reported(campaign).level_drops

    assert [(one.cause, one.drop, one.pairs) for one in drops] == [
        ("hidden constraints", 0.3, 2),
        ("vagueness", 0.1, 2),
        ("misdirection", 0.4, 2),
    ]


@pytest.mark.parametrize(
    ("gap", "options", "status"),
    [(-0.2, [], 1), (-0.2, ["--tolerance", "0.3"], 0), (-0.01, [], 0), (0.2, [], 0)],
)
def test_the_gate_fails_only_on_a_fall_beyond_noise_and_tolerance(command, gap, options, status):
    earlier = played(result({"a": 0}), ["a"], CASES)
    later = played(result({"a": gap}), ["a"], CASES)

    gate = compared(command, later.id, "--baseline", earlier.id, *options, status=status)

    assert gate["comparisons"][0]["difference"] == gap


def test_the_gate_does_not_pass_what_it_cannot_judge(command):
    earlier = played(result({"old": 0}), ["old"], CASES)
    unplayed = register(["new"], CASES)

    with pytest.raises(Invalid, match="NEW=OLD"):
        command("compare", unplayed.id, "--baseline", earlier.id)
    gate = compared(command, unplayed.id, "new=old", "--baseline", earlier.id, status=2)

    assert gate["outcome"] == "undecided"
