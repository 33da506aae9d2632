"""One instance: limits, which sections purge, what the short parameters mean, and who has paid."""

from __future__ import annotations

from typing import Any

from paper import ANNEXES, CAMPUSES, EXTRAS, SECTIONS

import casekit


def wording(params: dict[str, Any]) -> dict[str, Any]:
    """The parameters, with the sentences that follow from them."""
    region = (
        "Sport stories, /amp/ copies included, differ by the x-region header, for video rights."
        if params["sport_by_region"]
        else "The x-region header changes nothing."
    )
    purges = (
        "Since the CMS move, every change or withdrawal purges its page at once: stories, courts, "
        "/amp/ copies, fronts and live blogs. Any lifetime is safe."
        if params["purge_everything"]
        else f"Only stories in {', '.join(params['purged'])} are purged when they change. Other "
        "sections, courts, fronts and live blogs never are: they must expire."
    )
    personal = params["personal_path"]
    return {
        **params,
        "inputs_rule": f"`page` changes fronts, `q` search and `w` images. "
        f"`{params['edition_param']}` picks the local edition of fronts and live blogs. "
        f"`{params['noise_param']}` is tracking, and new trackers keep "
        f"appearing. The _vid cookie changes nothing. {region}",
        "personal_rule": f"/account/* and {'the home page, /,' if personal == '/' else personal} "
        "show a signed-in reader's name and email. Signed in means any tier but anonymous. "
        "Anonymous readers share one copy, and no other page is personal.",
        "purge_rule": f"{purges} Images, the archive, search and the puzzles, recipes and weather "
        "pages do not change during the day.",
        "amp_rule": "An /amp/ copy is purged whenever its story is."
        if params["purge_everything"]
        else "No /amp/ copy is ever purged, in any section: it must expire like an unpurged story.",
        "annex_rule": f"The licence of {params['campuses'][0]} also covers its new buildings, "
        f"{params['annex']}.",
        "campus_rule": "The paid-up site licences are "
        + " and ".join(f"{name} ({CAMPUSES[name]})" for name in params["campuses"])
        + "; the other two have lapsed.",
        "grace_rule": "The grace tier, whose card has just failed, "
        + ("keeps reading." if params["grace_reads"] else "is stopped like the lapsed."),
        "partner_rule": "Readers referred by Skimmer get in free: that deal has been renewed."
        if params["partner_reads"]
        else "Skimmer referrals do not get in free: that deal ended, whatever advertising says.",
    }


def draw(params: dict[str, Any], seed: str) -> dict[str, Any]:
    rng = casekit.rng("draw", seed)
    edition, noise = rng.sample(["cx", "lx", "mk", "rg", "vn", "zs"], 2)
    drawn = {
        "edition_param": edition,
        "noise_param": noise,
        "premium": sorted(rng.sample(SECTIONS[1:], 3)),
        "purged": sorted(rng.sample(SECTIONS, 4)),
        "campuses": sorted(rng.sample(list(CAMPUSES), 2)),
        "grace_reads": rng.random() < 0.6,
        "live_secs": rng.randrange(25, 60, 5),
        "front_secs": rng.randrange(130, 250, 10),
        "story_secs": rng.randrange(330, 600, 30),
        "takedown_secs": rng.randrange(75, 180, 15),
        "older_param": rng.choice(["bk", "fr", "sq", "tp"]),
        "annex": rng.choice(ANNEXES),
    }
    if params["personal_path"] != "/":
        drawn["personal_path"] = f"/{rng.choice(EXTRAS)}/*"
    return wording({**params, **drawn})
