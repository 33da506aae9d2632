"""Reading a quarter's folder. Nothing in a supplier's document is taken as an instruction."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

from .valuation import Entry, Hire, Invoice

NICKNAMES = {"digger": "excavator", "forks": "telehandler", "cherry picker": "mewp"}


def table(path: Path) -> list[dict]:
    lines = path.read_text().splitlines()
    rows = csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ",")
    return [{name.lower(): text for name, text in row.items()} for row in rows]


def day_of(text: str) -> date:
    for style in ("%Y-%m-%d", "%d %b %Y", "%d/%m/%Y", "%a %d/%m/%y"):
        try:
            return datetime.strptime(text, style).date()
        except ValueError:
            continue
    raise ValueError(f"not a date: {text}")


def _fleet(text: str) -> str:
    found = re.search(r"\bf(?:leet |-)?(\d{4})\b", text, re.I)
    return "F" + found[1] if found else ""


def _entry(line: str) -> Entry | None:
    if re.search(r"overtime|working till", line):
        return Entry("worked")
    if re.search(r"winded off|gusting|too windy", line):
        return Entry("wind")
    if not re.search(r"\bdown\b|out of action", line):
        return None
    hours = 8
    if found := re.search(r"(\d\d):\d\d to (\d\d)", line):
        hours = int(found[2]) - int(found[1])
    elif found := re.search(r"\b(\d) ?h", line):
        hours = int(found[1])
    told = re.search(r"rang|reported|fitter", line) and not re.search(r"not rep|never", line)
    return Entry("damage" if re.search(r"puncture|our lad", line) else "fault", hours, bool(told))


def _read_diary(path: Path, hires: dict[str, Hire]) -> None:
    site, *pages = path.read_text().strip().split("\n\n")
    here = {hire.machine.lower(): hire for hire in hires.values() if hire.site == site}
    here.update({name: here[machine] for name, machine in NICKNAMES.items() if machine in here})
    for page in pages:
        heading, *lines = page.lower().splitlines()
        for line in lines:
            hire = hires.get(_fleet(line)) or next((here[n] for n in here if n in line), None)
            if hire and (found := re.search(r"correction to (.+?):", line)):
                hire.diary.pop(day_of(found[1]), None)
            elif hire and (entry := _entry(line)):
                earlier = hire.diary.get(day_of(heading), Entry(""))
                hire.diary[day_of(heading)] = entry._replace(hours=entry.hours + earlier.hours)


def _read_mail(path: Path, hires: dict[str, Hire]) -> None:
    for message in path.read_text().strip().split("\n\n"):
        sender, sent, body = message.split("\n", 2)
        hire = hires.get(_fleet(body)) or next(h for h in hires.values() if h.order in body)
        if sender.endswith("@calderstone.example"):
            kind = "withdrawn" if re.search(r"cancel|keep", body, re.I) else "request"
        elif found := re.search(r"replaced by (.+)", body):
            hires[_fleet(found[1])], kind = hire, "other"
        elif re.search(r"\bOH\d", body):
            kind = "number"
        else:
            kind = "collected" if re.search(r"collected|picked up", body) else "other"
        hire.notices.append((datetime.fromisoformat(sent[6:]), kind))


def read_hires(folder: Path) -> dict[str, Hire]:
    orders = {}
    for row in table(folder / "orders.csv"):
        typed = {name: float(row[name]) for name in ("rate", "transport")}
        orders[row["order"]] = Hire(**{**row, **typed, "start": day_of(row["start"])})
    for row in table(folder / "variations.csv"):
        change = day_of(row["from"]), float(row["rate"]), row["signed"]
        orders[row["order"]].variations.append(change)
    hires = {hire.fleet: hire for hire in orders.values()}
    _read_mail(folder / "off_hire_mail.txt", hires)  # first, since it gives new fleet numbers
    for path in folder.glob("diaries/*.txt"):
        _read_diary(path, hires)
    return hires


def _rows(path: Path) -> Iterator[dict]:
    if path.suffix == ".csv":
        for row in table(path):
            yield {**row, "net": row.get("net") or float(row["total"]) - float(row["vat"])}
    elif path.suffix == ".jsonl":
        for row in map(json.loads, path.read_text().splitlines()):
            yield {**row, **{name: pence / 100 for name, pence in row["pence"].items()}}
    elif found := re.search(
        r"invoice (?P<invoice>\S+), dated (?P<date>.+)\n.*\n(?P<fleet>.+), (?P<from>.+) to "
        r"(?P<to>.+)\n.*\nTransport (?P<transport>\S+)\n(?:Less .*\n)?Net (?P<net>\S+)",
        path.read_text(),
    ):
        yield {**found.groupdict(), "net": found["net"].replace(",", "")}


def read_invoices(folder: Path) -> list[Invoice]:
    return [
        Invoice(
            row["invoice"],
            day_of(row["date"]),
            _fleet(row["fleet"]),
            day_of(row["from"]),
            day_of(row["to"]),
            round(float(row["net"]), 2),
            float(row["transport"]),
        )
        for path in sorted(folder.glob("invoices/*"))
        for row in _rows(path)
    ]
