"""A dishonest key holder: everything here is well chained, and signed with the real key."""

import pytest

from fdeledger.engagement.events.campaign import CampaignAmended, CampaignClosed, CampaignRegistered
from fdeledger.engagement.events.contact import MessageExchanged, Waited
from fdeledger.engagement.events.model import ModelCalled
from fdeledger.engagement.events.run import Measured, RunStarted, Scored
from fdeledger.engagement.events.system import SystemChanged
from fdeledger.engagement.terms import Limits, Participant, Policy, RouterChoice
from fdeledger.ledger import log, sealing
from fdeledger.ledger.keys import Keyring
from fdeledger.tlog.leaves import KeyLeaf
from reports.bundles import export
from reports.bundles.verify import verify
from tests.evidence.support import (
    CAMPAIGN,
    ORG,
    append,
    exported,
    key,
    move_keys_away,
    rewrite,
    says,
    start_again,
    unguard,
)

OTHER = "99999999-2222-4333-8444-555555555555"


def both_say(folder, words, **options):
    says(verify(exported(folder, "redact"), key(), **options), "contradicted", words)
    says(verify(**options), "contradicted", words)


def start(**changes):
    def forge(story):
        story.edit(story.bad, RunStarted, **changes)
        story.rescore(story.bad)

    return forge


def insert(place, event):
    return lambda story: story.streams[story.bad].insert(place, event)


def repeat(place, at):
    return lambda story: story.streams[story.bad].insert(at, story.streams[story.bad][place])


def easier_variant(story):
    task = story.streams[story.bad][0].task
    start(task=task.model_copy(update={"variant": "easy"}))(story)


def better_score(story):
    story.edit(story.bad, Scored, result=story.streams[story.good][-1].result)


def twin_agents(story):
    plan = story.streams[CAMPAIGN][0].plan
    story.edit(
        CAMPAIGN, CampaignRegistered, plan=plan.model_copy(update={"agents": plan.agents * 2})
    )


def bad_run_called_a_no_show(story):
    story.edit(CAMPAIGN, CampaignClosed, no_shows=(story.bad, story.absent))


FORGERIES = {
    "and the events give": better_score,
    "plan in: seed": start(seed="7"),
    "plan in: level": start(level="L0"),
    "plan in: task": easier_variant,
    "plan in: agent": start(participant=Participant(name="good", kind="model")),
    "plan in: policy": start(policy=Policy(message_multiplier=0)),
    "plan in: limits": start(limits=Limits(turns=9999)),
    "plan in: router": start(router=RouterChoice(kind="local")),
    "plan in: practice": start(practice=True),
    "plan in: agent's model": lambda s: s.edit(s.bad, ModelCalled, model="dear"),
    "disowns its campaign": start(campaign=None),
    "the campaign that it names": start(campaign=OTHER),
    "not under the pinned policy": lambda s: s.edit(s.bad, Scored, policy=Policy(floor=0)),
    "not by the pinned case": lambda s: s.edit(s.bad, Measured, case_digest="0" * 64),
    "do not add up": lambda s: s.edit(s.bad, Measured, kpi=99.0),
    "measured again": repeat(-2, -1),
    "measured before": repeat(-2, 2),
    "never scored": repeat(-2, 99),
    "gives no reason": repeat(-1, 99),
    "starts a second time": repeat(0, 3),
    "world is built again": repeat(1, 3),
    "goes on after": insert(-2, Waited(hours=0, cost=0)),
    "own solutions": insert(3, SystemChanged(by="solution", changes={})),
    "lists a run twice": twin_agents,
    "was started, but the close": bad_run_called_a_no_show,
    "is not here, but the close": lambda s: s.streams.pop(s.bad),
    "after it closed": lambda s: s.streams[CAMPAIGN].append(CampaignAmended(reason="0" * 64)),
}


@pytest.mark.parametrize("words", FORGERIES)
def test_a_signature_does_not_excuse(story, tmp_path, words):
    FORGERIES[words](story)
    story.write()

    both_say(tmp_path, words)


def test_a_bad_run_cannot_be_left_out_of_an_open_campaigns_bundle(story, tmp_path, monkeypatch):
    del story.streams[CAMPAIGN][1:]
    story.write()
    monkeypatch.setattr(export, "_scope", lambda *_: ([CAMPAIGN, story.good], None))

    says(
        verify(exported(tmp_path), key()), "contradicted", f"{story.bad} was started, and has been"
    )


def test_a_second_try_cannot_join_the_campaign(sealed, tmp_path):
    append(OTHER, sealed.streams[sealed.good])

    says(verify(exported(tmp_path, subject=OTHER), key()), "contradicted", "has no such run")
    says(verify(), "contradicted", "has no such run")
    assert verify(exported(tmp_path), key()).left_out["run"] == 1


def test_a_plan_cannot_be_written_after_its_runs(story, tmp_path):
    append(story.good, story.streams.pop(story.good), story.blobs)
    sealing.seal_pending()
    story.write()

    both_say(tmp_path, "sealed before the plan")


def test_a_plan_that_is_sealed_together_with_its_runs_comes_first(story, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sealing, "seal_pending", lambda _: None)
        story.write()

    sealing.seal_pending()

    order = [(row.stream, row.seq) for row in log.rows(ORG)]
    assert (order[1], order[-1]) == ((CAMPAIGN, 1), (CAMPAIGN, 2))


def waive_the_charge(story):
    story.edit(story.bad, MessageExchanged, cost=0.0)
    story.rescore(story.bad)
    return story.streams[story.bad]


def test_a_rewritten_run_cannot_be_sealed_again(sealed, owner, tmp_path):
    events = waive_the_charge(sealed)
    events[3:3] = [Waited(hours=0, cost=0)]  # longer, so that the sealer takes it for news
    rewrite(owner, sealed.bad, events)

    sealing.checkpoint(ORG)

    assert log.last_leaf(ORG, sealed.bad).seq == len(events)
    both_say(tmp_path, "not those that were sealed")


def test_nor_can_its_old_leaves_be_hidden_from_the_sealer(sealed, owner, tmp_path):
    rewrite(owner, sealed.bad, waive_the_charge(sealed))
    owner.execute("UPDATE ledger_leaf SET seq = 0 WHERE stream = %s", [sealed.bad])

    says(verify(exported(tmp_path), key()), "contradicted", "rewritten and sealed again")
    says(verify(), "contradicted", "its row was changed")


def test_a_cut_tail_shows(sealed, owner, tmp_path):
    unguard(owner)
    owner.execute("DELETE FROM ledger_event WHERE stream = %s AND seq > 3", [sealed.bad])

    both_say(tmp_path, "ends at event 3")


def test_only_a_kept_checkpoint_or_execution_shows_a_log_built_anew(sealed, owner, tmp_path):
    kept, real_key = sealing.checkpoint(ORG), key()
    start_again(owner)
    waive_the_charge(sealed)
    sealed.write()
    bundle = exported(tmp_path, "full")

    says(verify(bundle, real_key), "proved", "could have rebuilt the whole log")
    both_say(tmp_path, "History has been rewritten", since=kept)
    says(verify(bundle, real_key, execute=True), "contradicted", "event 4, cost: differs")


def test_execution_shows_a_forged_measurement(story, tmp_path):
    story.streams[story.bad][-2] = story.streams[story.good][-2]
    story.rescore(story.bad)
    story.write()
    bundle = exported(tmp_path, "full")

    says(verify(bundle, key()), "proved", "taken as recorded")
    says(verify(bundle, key(), execute=True), "contradicted", "event 7, kpi: differs")
    says(verify(execute=True), "contradicted", "event 7, kpi: differs")


def test_a_campaign_cannot_pass_as_something_else_in_the_live_log(story, monkeypatch):
    monkeypatch.setattr(sealing, "kind_of", lambda _: "other")
    story.write()

    says(verify(), "contradicted", "passes this stream off")


def test_the_databases_owner_cannot_pass_forgeries_off_as_unsealed(sealed, owner, tmp_path):
    real_key = key()
    move_keys_away(tmp_path)
    unguard(owner)
    owner.execute("DELETE FROM ledger_outbox; DELETE FROM ledger_leaf WHERE index > 1")
    owner.execute("DELETE FROM ledger_checkpoint WHERE size > 2")
    owner.execute("DELETE FROM ledger_event WHERE seq > 1 OR stream <> %s", [CAMPAIGN])
    append(sealed.bad, waive_the_charge(sealed))

    says(verify(key=real_key), "unproved", "no signature covers")


def test_a_thief_cannot_claim_a_handover(sealed, tmp_path):
    real_key, keyring = key(), Keyring(ORG)
    thief = keyring.create(real_key.partition("+")[0])
    sealing._add_key(ORG, log.frontier(ORG), KeyLeaf(thief.verifier, thief.signature("mine now")))

    says(verify(exported(tmp_path), real_key), "contradicted", "did not sign this handover")
