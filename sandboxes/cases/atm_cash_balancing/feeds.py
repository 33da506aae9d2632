"""Writing a period as the bank receives it: journals, carrier counts and the switch extract."""

from __future__ import annotations

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

from world import Row

import casekit

MINUTE = "%Y-%m-%d %H:%M"


def _events(machine: Row) -> list[Row]:
    events: list[Row] = []

    def visit(at: datetime) -> None:
        events.append({"at": at - timedelta(minutes=3), "door": "SAFE", "key": "CIT"})
        events.append({"at": at, "load": True})

    for cycle in machine["cycles"]:
        visit(cycle["start"])
        slots = machine["cassettes"][:: -1 if cycle.get("swapped") else 1]
        events += [{**one, "slots": slots} for one in cycle["withdrawals"] if one["journalled"]]
        if cycle["engineer"]:
            at = cycle["start"] + timedelta(days=1, minutes=2)
            events.append({"at": at, "door": cycle["engineer"], "key": "ENG"})
    visit(machine["cycles"][-1]["end"])
    return sorted(events, key=lambda event: event["at"])


def _notes(amount: int, cassettes: tuple[int, int]) -> list[int]:
    large, rest = divmod(amount, max(cassettes))
    return [rest // 10 if value == 10 else large for value in cassettes]


def _norvend(at: datetime, event: Row, notes: list[int]) -> str:
    stamp = f"{at:%d/%m/%y %H:%M:%S}"
    if "load" in event:
        return f"{stamp} SUPERVISOR CASH ADDED"
    if "door" in event:
        return f"{stamp} {event['door']} OPEN KEY={event['key']}"
    head = f"{stamp} TXN {event['seq']:04} CARD *{event['card']} REQ {event['amount']}.00"
    if event["end"] == "DECLINED":
        return f"{head}\n  DECLINED"
    end = f"FAULT {event['end']}" if event["end"].startswith("E") else event["end"]
    return f"{head}\n  PICKED C1={notes[0]} C2={notes[1]}\n  {end}"


def _castell(at: datetime, event: Row, notes: list[int]) -> str:
    if "load" in event:
        return f"{at.isoformat()}|LOAD"
    if "door" in event:
        return f"{at.isoformat()}|DOOR|{event['door']}|{event['key']}"
    end = {"TAKEN": "OK", "RETRACTED": "RT", "DECLINED": "NO"}.get(event["end"], event["end"])
    return f"{at.isoformat()}|WD|{event['seq']}|{event['amount']}00|{notes[0]},{notes[1]}|{end}"


def _castell_5(at: datetime, event: Row, notes: list[int]) -> str:
    if "load" in event:
        body: Row = {"ev": "replenish"}
    elif "door" in event:
        body = {"ev": "door", "door": event["door"].lower(), "key": event["key"].lower()}
    else:
        body = {
            "ev": "cash",
            "seq": f"{event['seq']:04X}",
            "pickedMinor": event["picked"] * 100,
            "result": event["end"].lower(),
        }
    return json.dumps({"t": at.isoformat(), **body}, separators=(",", ":"))


def _journal(rng: random.Random, machine: Row, upgraded: bool) -> str:
    events = _events(machine)
    upgrade_at = rng.randrange(len(events) // 2) if upgraded else len(events)
    entries = []
    for index, event in enumerate(events):
        castell = _castell if index < upgrade_at else _castell_5
        write = _norvend if machine["make"] == "Norvend" else castell
        notes = _notes(event.get("picked", 0), event.get("slots", machine["cassettes"]))
        entries.append(write(event["at"] + machine["clock"], event, notes))
        if rng.random() < 0.012:
            entries += ["# upload resumed", *entries[-rng.randint(2, 9) :]]
    return "\n".join(entries) + "\n"


def _switch(rng: random.Random, p: Row, machines: list[Row]) -> list[Row]:
    rows = []
    for machine in machines:
        for one in (w for cycle in machine["cycles"] for w in cycle["withdrawals"]):
            messages = [("WDL", one["amount"], 0)]
            if one.get("in_parts"):
                messages += [("REV", 10, 1), ("REV", one["reversed"] - 10, rng.choice([2, 1500]))]
            elif one["reversed"]:
                messages.append(("REV", one["reversed"], rng.choice([1, 2, 1500])))
            for kind, amount, delay in messages:
                repeated = rng.random() < (0.3 if kind == "REV" else p["repeat_rate"])
                for late in [0, rng.choice([1, 4, 900])] if repeated else [0]:
                    rows.append(
                        {
                            "ref": f"{rng.getrandbits(32):08x}",
                            "received": f"{one['at'] + timedelta(minutes=delay + late):{MINUTE}}",
                            "terminal": machine["terminal"],
                            "seq": f"{one['seq']:04}",
                            "type": kind,
                            "amount": amount,
                            "network": one["network"],
                            "card": one["card"],
                            "response": "51" if one["end"] == "DECLINED" else "00",
                        }
                    )
    return sorted(rows, key=lambda row: (row["received"], row["ref"]))


def _counts(rng: random.Random, cycle: Row) -> list[Row]:
    reject = 10 * rng.randint(0, 12)
    first = {
        "cycle": cycle.get("booked_to", cycle["id"]),
        "bag": f"B{rng.randrange(10**6):06}",
        "counted_at": cycle["end"] + timedelta(hours=15),
        "cassettes": cycle["left"] - reject,
        "reject": reject,
        "retract": cycle["in_bin"],
    }
    rows = [first]
    if rng.random() < 0.1:
        first["cassettes"] -= 1000
        bag = f"B{rng.randrange(10**6):06}"
        rows.append({**first, "bag": bag, "cassettes": 1000, "reject": 0, "retract": 0})
    if rng.random() < 0.14:
        wrong = first["cassettes"] + rng.choice([-200, -40, 20, 100])
        earlier = first["counted_at"] - timedelta(hours=9)
        rows.append({**first, "counted_at": earlier, "cassettes": wrong})
    return rows + [dict(row) for row in rows if rng.random() < 0.06]


def _by_denomination(count: Row) -> list[Row]:
    return [
        {
            "Order": count["cycle"][2:],
            "Seal": count["bag"],
            "Stamp": f"{count['counted_at']:%d.%m.%Y %H:%M}",
            "Compartment": code,
            "Denom": value,
            "Notes": notes,
        }
        for code, name in (("CAS", "cassettes"), ("DIV", "reject"), ("CAP", "retract"))
        for value, notes in zip((10, 20), _notes(count[name], (10, 20)))
        if notes
    ]


def write_batch(folder: Path, period: Row, purpose: str, changed: int) -> None:
    """`changed` machines have the variant's new firmware or new carrier."""
    p, rng = casekit.params(), casekit.rng(f"{purpose} feeds")
    machines = period["machines"]
    ordered = sorted(machines, key=lambda machine: machine["make"])
    moved = {machine["terminal"] for machine in ordered[:changed]}
    terminals, cycles, old_counts, new_counts = [], [], [], []
    for machine in machines:
        name = machine["terminal"]
        change = p["change"] if name in moved else "none"
        journal = _journal(rng, machine, change == "firmware")
        casekit.write_text(folder / "journals" / f"{name}.log", journal)
        terminals.append(
            {key: machine[key] for key in ("terminal", "make", "site")}
            | dict(zip(("c1", "c2"), machine["cassettes"]))
        )
        for cycle in machine["cycles"]:
            cycles.append(
                {
                    "cycle": cycle["id"],
                    "terminal": name,
                    "loaded_at": f"{cycle['sheet'][0]:{MINUTE}}",
                    "collected_at": f"{cycle['sheet'][1]:{MINUTE}}",
                    "loaded": cycle["loaded"],
                }
            )
            for count in _counts(rng, cycle) if cycle["counted"] else []:
                if change == "carrier":
                    new_counts += _by_denomination(count)
                else:
                    old_counts.append({**count, "counted_at": f"{count['counted_at']:{MINUTE}}"})
    rng.shuffle(old_counts)
    casekit.write_json(folder / "batch.json", {"as_of": f"{period['as_of']:%Y-%m-%d}"})
    casekit.write_csv(folder / "terminals.csv", terminals)
    casekit.write_csv(folder / "cycles.csv", sorted(cycles, key=lambda row: row["cycle"]))
    casekit.write_csv(folder / "switch.csv", _switch(rng, p, machines))
    casekit.write_csv(folder / "counts_ironvale.csv", old_counts)
    if new_counts:
        casekit.write_csv(folder / "counts_pellham.csv", new_counts, ";")
