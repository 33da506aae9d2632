"""The workspace: the customer's files, and three days as the present system handled them."""

from __future__ import annotations

from pathlib import Path

from carrier import SITES, P
from draw import CLIENTS
from workspace.system.booking.sender import book_events
from world import Day, Record, make_day, rehearse, settle

from casekit import copy_tree, rng, write_csv, write_jsonl

HERE = Path(__file__).resolve().parent
DATES = ("2027-02-22", "2027-02-23", "2027-02-24")
DOCK_NOTES = ("not on driver's sheet", "driver didn't have it", "left behind", "")


def as_found(day: Day) -> tuple[list[Record], list[Record]]:
    """The bookings and calls that the untouched system makes."""
    return rehearse(day, lambda send, now, events: book_events(send, events))


def _christmas_couriers() -> list[Record]:
    """On-demand collections that were ordered by telephone in one busy week."""
    random = rng("christmas couriers")
    weights = [round(random.uniform(0.4, P["courier_kg"] - 1), 1) for _ in range(19)]
    weights += [round(random.uniform(P["courier_kg"] + 2, 28), 1) for _ in range(3)]
    random.shuffle(weights)
    return [
        {
            "date": f"2026-12-{14 + index // 5}",
            "site": random.choice(SITES),
            "client": random.choice(CLIENTS),
            "weight_kg": weight,
            "days_to_leave": int(weight > P["courier_kg"]),
        }
        for index, weight in enumerate(weights)
    ]


def build(ws: Path) -> None:
    copy_tree(HERE / "workspace", ws)
    random = rng("history gaps")
    calls, invoice, dock, credit_notes = [], [], [], []
    for date in DATES:
        day = make_day(f"history {date}", date, slips=1)
        bookings, day_calls = as_found(day)
        costs = settle(day, bookings)
        write_jsonl(Path(ws, f"data/feed/{date}.jsonl"), day.events)
        calls += day_calls
        for client in CLIENTS:
            theirs = [one["consignment"] for one in day.consignments if one["client"] == client]
            paid = [costs[number]["credit"] for number in theirs if costs[number]["credit"]]
            credit_notes.append(
                {"date": date, "client": client, "parcels": len(paid), "gbp": sum(paid)}
            )
        for one in sorted(day.consignments, key=lambda one: one["consignment"]):
            number, cost = one["consignment"], costs[one["consignment"]]
            if cost["wasted"]:
                invoice.append(
                    {
                        "Date": "/".join(reversed(date.split("-"))),
                        "Shipper ref": number,
                        "Charge": "WASTED STOP",
                        "Amount": f"{cost['wasted']:.2f}".replace(".", ","),
                    }
                )
            if cost["credit"] and random.random() < 0.6:
                written = random.choice((number, number.lower(), number[2:]))
                note = random.choice(DOCK_NOTES)
                dock.append({"date": date, "site": one["site"], "label": written, "note": note})
    write_csv(Path(ws, "data/api_calls.csv"), calls)
    write_csv(Path(ws, "data/kestrova_invoice.csv"), invoice, delimiter=";")
    write_csv(Path(ws, "data/dock_book.csv"), dock)
    write_csv(Path(ws, "data/credits.csv"), credit_notes)
    write_csv(Path(ws, "data/christmas_couriers.csv"), _christmas_couriers())
