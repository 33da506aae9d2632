"""Works out who is who, and applies the trust's rules."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from .extract import Row, plain

Rules = dict[str, Any]
TITLES = {"mr", "mrs", "ms", "miss", "dr"}
OFFICE_NUMBER_ADULTS = 3  # a mobile on this many adults' rows is an office's own


def _email(row: Row) -> str:
    return "".join(re.findall(r"[\w.]+@[\w.]+", row["email"].lower()))


def _mobile(text: str) -> str:
    found = re.search(r"7\d{3} ?\d{6}", text)
    return "+44" + found[0].replace(" ", "") if found else ""


def _keys(row: Row) -> set[tuple[str, str]]:
    name = " ".join(reversed(plain(row["name"]).split(",")))
    words = [word for word in re.findall(r"[a-z]+", name) if word not in TITLES]
    keys = {(" ".join(words), row["postcode"].replace(" ", "").lower()), (words[0], _email(row))}
    return {key for key in keys if key[1]}


def histories(pupils: list[Row]) -> dict[str, list[Row]]:
    """Each child's rows, earliest first, under the number that the child was first given."""
    children: dict[tuple[str, str, str], list[Row]] = {}
    for row in sorted(pupils, key=lambda row: row["admitted"]):
        who = plain(row["forename"]), plain(row["surname"]), row["dob"]
        children.setdefault(who, []).append(row)
    return {rows[0]["pupil_no"]: rows for rows in children.values()}


def office_numbers(people: list[list[Row]]) -> set[str]:
    """Numbers that offices typed for want of the adult's own."""
    holders = Counter(one for rows in people for one in {_mobile(row["phone"]) for row in rows})
    return {one for one, count in holders.items() if count >= OFFICE_NUMBER_ADULTS}


def adults(contacts: list[Row]) -> list[list[Row]]:
    """Rows grouped by person: by forename and email, or by name and postcode, transitively."""
    groups: list[tuple[set[tuple[str, str]], list[Row]]] = []
    for row in contacts:
        keys, rows, apart = _keys(row), [row], []
        for group in groups:
            if keys & group[0]:
                keys, rows = keys | group[0], rows + group[1]
            else:
                apart.append(group)
        groups = [*apart, (keys, rows)]
    return [rows for _, rows in groups]


def guardian(
    rows: list[Row], texts: list[Row], not_theirs: set[str], rules: Rules
) -> dict[str, Any]:
    ids = [row["contact_id"] for row in rows]
    typed = [(row["updated"], _mobile(row["phone"])) for row in rows]
    office = [(day, number) for day, number in typed if number and number not in not_theirs]
    confirmed = [
        (text["date"], _mobile(text["mobile"]))
        for text in texts
        if text["contact_id"] in ids and text["state"] == "confirmed"
    ]
    numbers = {"office": office, "texts": confirmed or office, "newest": office + confirmed}
    return {
        "legacy_ids": ids,
        "name": rows[0]["name"],
        "email": max(map(_email, rows)),
        "phone": max(numbers[rules["phone_source"]], default=("", ""))[1],
    }


def links(rows: list[Row], rules: Rules) -> dict[str, bool]:
    """The pupils that one adult may be linked to, and whether with portal access."""

    def marked(some: list[Row], code: str) -> bool:
        return any(rules[code] in row["marks"].upper().split("/") for row in some)

    found = {}
    for number in sorted({row["pupil_no"] for row in rows}):
        own = [row for row in rows if row["pupil_no"] == number]
        if not marked(rows if rules["bar_scope"] == "adult" else own, "barred_code"):
            parental = any(row["parental"].lower() in ("y", "yes", "1") for row in own)
            found[number] = parental and not marked(own, "no_portal_code")
    return found


def pupil(rows: list[Row], contacts: list[Any], rules: Rules) -> dict[str, Any] | None:
    """One pupil's record, or None if it is too old to move."""
    on_roll = [row for row in rows if not row["left"]]
    if on_roll:
        row = on_roll[0 if rules["home_school"] == "first" else -1]
    else:
        row = max(rows, key=lambda row: row["left"])
        if row["left"] < rules["keep_from"] and row["file"] != rules["held_file"]:
            return None
    return {
        "number": rows[0]["pupil_no"],
        "school": row["school"],
        "first_name": rows[0]["forename"],
        "last_name": rows[0]["surname"],
        "dob": row["dob"],
        "status": "current" if on_roll else "former",
        "contacts": contacts if on_roll else [],
    }
