"""The estate and its ledger, as the database holds them on any given day."""

from __future__ import annotations

import sqlite3
from datetime import date, timedelta
from pathlib import Path

from phrasing import BUILDINGS

import casekit

P = casekit.params()
SNAPSHOT = date(2027, 4, 30)
FEED_FROM = date(2027, 3, 20)
SCHEMA = Path(__file__).with_name("workspace").joinpath("docs/schema.sql").read_text()
FAMILIES = """Abernethy Blakemore Castellan Dunmore Everleigh Fairhurst Goodliffe Hallworth
Illingworth Jessop Kirkbride Lindqvist Marchetti Nakamura Oyelaran Pemberton Quigley Rutherford
Sandoval Thackeray Underhill Vasquez Winstanley Yardley Zielinski Ashgrove Brocklehurst Chaudhry
Delacroix Eastwood Featherstone Grimshaw Hutchins Iqbal Jankowski Kettlewell Lovelace Mulvaney
Northcott Ormerod"""
TRADES = ["Dental", "Joinery", "Logistics", "Textiles", "Opticians", "Catering", "Design"]
SIGNS = ["Copper Kettle", "Blue Heron", "Paper Moon", "Velvet Fox", "Little Acorn", "Salt Cellar",
         "Tin Drum", "Wild Thyme", "Glass Onion", "Honey Pot", "Iron Duke",
         "Magpie Nest"]  # fmt: skip
STAFF = [
    ("Moira Tennant", "credit"), ("Dev Rana", "credit"), ("Isobel Frayne", "legal"),
    ("Callum Reeve", "surveying"), ("Ana Costa", "surveying"), ("Hugh Pryor", "surveying"),
    ("Yasmin Dar", "surveying"), ("Tess Okoro", "lettings"), ("Len Baxter", "facilities"),
    ("Paul Wick", "lettings"),
]  # fmt: skip
TABLES: dict[str, list[tuple]] = {
    line.split()[2]: [] for line in SCHEMA.splitlines() if line.startswith("CREATE")
}
POSTINGS: list[tuple[date, str, tuple]] = []  # the day on which a row appears, its table, the row


def _iso(days_from_snapshot: int) -> str:
    return str(SNAPSHOT + timedelta(days_from_snapshot))


def _register() -> None:
    rng = casekit.rng("estate")
    for n, (name, team) in enumerate(STAFF, 1):
        region = ["north", "south"][n % 2] if team == "surveying" else None
        TABLES["staff"].append((n, name, team, region, _iso(-20) if n == 10 else None))
    for n, name in enumerate(BUILDINGS, 1):
        TABLES["buildings"].append((n, name, ["north", "south"][(n - 1) % 2], 4 + (n - 1) % 4))
    for who, colleague, start, end in [(4, 5, -25, 160), (5, 6, -60, -15), (6, 7, 40, 190)]:
        TABLES["cover"].append((who, colleague, _iso(start), _iso(end)))
    families = rng.sample(FAMILIES.split(), 36)
    for n, family in enumerate(families + families[-4:], 1):  # four surnames are shared
        legal = f"{family} {TRADES[n % 7]} {rng.choice(['Ltd', 'Limited', 'LLP'])}"
        TABLES["tenants"].append((n, legal, "The " + SIGNS[n - 1] if n <= 12 else None))
    flags = ["K", "M", "R", "T"] * 4 + [None] * 32
    rng.shuffle(flags)
    holders = [*range(1, 41), *rng.sample([n for n in range(1, 41) if n % 6 > 2], 8)]
    for n, number in enumerate(rng.sample(range(1000, 9999), 48)):
        ref, tenant = f"L{number}", holders[n]
        building = tenant % 6 + 1 if n < 40 else (tenant + 3) % 6 + 1
        assigned = _iso(-rng.randint(40, 200)) if rng.random() < 0.3 else None
        month = date(2028 + rng.randrange(3), rng.randint(1, 12), 1)
        break_on = str(month + timedelta(rng.choice([-1, -1, 23, 24])))
        notice = rng.choice([3, 6, 9])
        TABLES["leases"].append(
            (ref, building, n + 1, tenant, assigned, flags[n], break_on, notice)
        )
        rent = rng.randrange(120, 900) * 12000
        TABLES["rents"].append((ref, _iso(-rng.randint(500, 1500)), rent, "agreed"))
        if rng.random() < 0.6:
            status = rng.choice(["agreed", "proposed"])
            TABLES["rents"].append((ref, _iso(rng.randint(-30, 200)), rent + 240000, status))
        if rng.random() < 0.55:
            span = _iso(-rng.randint(30, 300)), _iso(rng.randint(20, 500))
            TABLES["side_letters"].append((ref, *span, rng.choice([10, 15, 25])))
        _bill(ref, rent)


def _bill(ref: str, rent: int) -> None:
    rng = casekit.rng("ledger " + ref)
    day, slow = rng.randint(1, 28), rng.choice([0.1, 0.25, 0.4])
    pays_short = rng.random() < 0.25
    for month in range(12):
        due = date(2026 + (month + 9) // 12, (month + 9) % 12 + 1, day)
        lines = [("rent", rent // 12)] + [("service", rng.randint(40000, 190000))] * (month % 2)
        for kind, pence in lines:
            number = 20000 + len(POSTINGS)
            disputed = rng.random() < (0.22 if kind == "service" else 0.02)
            dispute = rng.choice(["raised", "accepted", "closed"]) if disputed else None
            row = (number, ref, kind, str(due), pence, dispute)
            POSTINGS.append((due - timedelta(21), "charges", row))
            late = disputed or rng.random() < slow
            paid = due + timedelta(rng.randint(20, 400) if late else rng.randint(-3, 18))
            if rng.random() < 0.05:
                _receive(number, due, pence, "returned", False)
            part = pence // 2 if rng.random() < 0.1 else pence
            twice = rng.random() < (P["doubled"] if part < pence else 0.02)
            if pays_short and rng.random() < 0.3:
                part -= rng.randrange(6, 70) * 100
            untidy = 0.08 if paid > SNAPSHOT else 0.012  # commoner in the held-out months
            status = "Cleared" if rng.random() < untidy else "cleared"
            bank_ref = _receive(number, paid, part, status, twice)
            if rng.random() < untidy * 0.7:
                _receive(number, paid + timedelta(4), part, "returned", False, bank_ref)


def _receive(
    charge: int, day: date, pence: int, status: str, twice: bool, bank_ref: str = ""
) -> str:
    """Post one payment, and give its bank reference. `Cleared` marks one keyed by hand."""
    bank_ref = bank_ref or f"BK{700000 + len(POSTINGS)}"
    on_feed = P["bank_feed"] and day >= FEED_FROM
    if on_feed:
        reference = ["INV-{}", "inv {}", "RENT/INV{}"][charge % 3].format(charge)
        code = "UNPAID" if status == "returned" else "CR"
        row = (bank_ref, reference, f"{pence / 100:,.2f}", f"{day:%d/%m/%Y}", code)
        POSTINGS.extend([(day, "bank_feed", row)] * (1 + twice))
    if not on_feed or day < FEED_FROM + timedelta(14):
        dated = f"{day:%d/%m/%Y}" if status == "Cleared" else str(day)
        POSTINGS.extend([(day, "receipts", (bank_ref, charge, dated, pence, status))] * (1 + twice))
    return bank_ref


def database(day: date) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    for table, rows in TABLES.items():
        posted = [row for on, name, row in POSTINGS if name == table and on <= day]
        if rows or posted:
            marks = ",".join("?" * len((rows or posted)[0]))
            db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows or posted)
    db.commit()
    db.row_factory = sqlite3.Row
    return db


def publish(db: sqlite3.Connection, path: Path) -> None:
    """Update the file in place, so that an open connection sees the new postings."""
    target = sqlite3.connect(path)
    db.backup(target)
    target.close()


_register()
