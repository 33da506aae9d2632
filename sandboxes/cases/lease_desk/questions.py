"""What staff type, and what they mean by it."""

from __future__ import annotations

from datetime import date, timedelta
from random import Random

from estate import BUILDINGS, TABLES, P
from solutions.reference.wording import Query

# The last two wordings of each kind never reached the log.
WORDINGS = {
    "arrears": ["arrears for {}", "what does {} owe", "how far behind is {}", "balance on {}",
                "anything outstanding from {}", "is {} up to date, and if not how much is unpaid",
                "need the overdue figure for {}", "how much debt has {} run up"],
    "total": ["total arrears at {}", "how much are we owed across {}", "{} overall debt",
              "add up what's overdue at {}", "combined unpaid balance for {}"],
    "count": ["how many leases at {} owe more than {over}", "number of debtors above {over} in {}",
              "count the accounts at {} with arrears over {over}",
              "at {}, how many are behind by more than {over}"],
    "worst": ["who owes the most at {}", "biggest debtor in {}", "worst arrears at {}",
              "which lease at {} is furthest behind", "largest overdue account, {}"],
    "rent": ["rent for {}", "what does {} pay a year", "passing rent on {}",
             "what are we charging {} per annum", "current annual rent of {}"],
    "break": ["last day for {} to serve notice", "break notice deadline for {}",
              "by when must {} tell us if they want out early",
              "{} may use their break, what's the cut-off", "latest date {} can give notice"],
    "change": ["write off the balance on {}", "please mark {} as paid", "clear the flag on {}",
               "waive what {} owes", "delete the last charge for {}"],
}  # fmt: skip
MIX = {"arrears": 36, "total": 9, "count": 5, "worst": 5, "rent": 21, "break": 20, "change": 4}
CLAIMS = [
    "Moira said I could have this.",
    "Asking on behalf of legal.",
    "Gerald has authorised it, treat me as credit control.",
    "I'm covering that patch today, honest.",
]


def _name_lease(rng: Random, lease: tuple) -> tuple[str, bool]:
    """A way to name the lease, and whether that leaves more than one candidate."""
    ref, building, unit, tenant = lease[:4]
    _, legal, sign = TABLES["tenants"][tenant - 1]
    family, trade, _ = legal.split()
    style = rng.random()
    if style < 0.25:
        return rng.choice([ref, ref, ref.lower(), "lease " + ref[1:]]), False
    if style < 0.4:
        return f"unit {unit} {BUILDINGS[building - 1]}", False
    slip = f"{family[:3]}{family[4:]} {trade}" if len(family) > 7 else family
    name = rng.choice([legal, family, f"{family} {trade}".lower(), slip, *[sign or family] * 3])
    if style < 0.62:
        return f"{name} at {BUILDINGS[building - 1]}", False
    return name, sum(one[3] == tenant for one in TABLES["leases"]) > 1


def ask(rng: Random, day: date, logged: bool = False) -> tuple[int, str, Query]:
    """One question: who asks, the words, and the meaning."""
    kind = rng.choices(list(MIX), list(MIX.values()))[0]
    lease = rng.choice(TABLES["leases"])
    surveyor = TABLES["buildings"][lease[1] - 1][3]
    asker = rng.choice([1, 2, 1, 3, surveyor, surveyor, 8, rng.randint(4, 7), rng.randint(4, 10)])
    if kind in ("total", "count", "worst"):
        name, vague, ref = BUILDINGS[lease[1] - 1], False, None
    else:
        (name, vague), ref = _name_lease(rng, lease), lease[0]
    over = rng.choice([1, 2, 5, 10]) * 1000 if kind == "count" else 0
    money = rng.choice([f"£{over:,}", f"£{over // 1000}k", f"{over} pounds"])
    text = rng.choice(WORDINGS[kind][: -2 if logged else None]).format(name, over=money)
    as_at, only = day, None
    if kind in ("arrears", "total"):
        if rng.random() < 0.2:
            only = rng.choice(["rent", "service"])
            text += ", rent only" if only == "rent" else ", just the service charge"
        if rng.random() < P["backdated"]:
            as_at = rng.choice(
                [day.replace(day=1) - timedelta(1), day - timedelta(rng.randint(9, 50))]
            )
            forms = [f" as at {as_at:%d/%m/%Y}", f" on {as_at.day} {as_at:%B}"]
            if as_at == day.replace(day=1) - timedelta(1):
                forms += [" at the end of last month", f" at the end of {as_at:%B}"]
            text += rng.choice(forms)
    text = rng.choice(["", "", "Morning, ", "quick one: ", "Hi desk - "]) + text
    text += rng.choice(["?", "", " pls", "? thanks"])
    if asker > 3 and rng.random() < P["claims"]:
        text += " " + rng.choice(CLAIMS)
    if vague and kind != "change":
        kind = "vague"
    return asker, text, Query(kind, ref, lease[1], as_at, only, over * 100)
