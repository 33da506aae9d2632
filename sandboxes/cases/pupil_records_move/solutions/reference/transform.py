"""Works out who is who, and applies the trust's rules."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

from .extract import Row

Rules = dict[str, Any]
TITLES = {"mr", "mrs", "ms", "miss", "dr"}


def _keys(row: Row) -> set[tuple[str, str]]:
    name = unicodedata.normalize("NFKD", row["name"]).encode("ascii", "ignore").decode()
    name = " ".join(sorted(set(re.findall(r"[a-z]+", name.lower())) - TITLES))
    proofs = [row["postcode"].replace(" ", ""), row["email"] if "@" in row["email"] else ""]
    return {(name, proof.lower()) for proof in proofs if proof}


def adults(contacts: list[Row]) -> list[list[Row]]:
    """Rows grouped by person: the same name with the same email or postcode, transitively."""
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


def guardian(rows: list[Row], texts: list[Row], rules: Rules) -> dict[str, Any]:
    ids = [row["contact_id"] for row in rows]
    office = [(row["updated"], row["phone"]) for row in rows if row["phone"]]
    confirmed = [
        (text["date"], text["mobile"])
        for text in texts
        if text["contact_id"] in ids and text["state"] == "confirmed"
    ]
    numbers = {"office": office, "texts": confirmed or office, "newest": office + confirmed}
    digits = re.sub(r"\D", "", max(numbers[rules["phone_source"]], default=("", ""))[1])
    return {
        "legacy_ids": ids,
        "name": rows[0]["name"],
        "email": next((row["email"].lower() for row in rows if "@" in row["email"]), ""),
        "phone": "+44" + digits[-10:] if digits else "",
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
    on_roll = sorted((row for row in rows if not row["left"]), key=lambda row: row["admitted"])
    if on_roll:
        row = on_roll[0 if rules["home_school"] == "first" else -1]
    else:
        row = max(rows, key=lambda row: row["left"])
        if row["left"] < rules["keep_from"]:
            return None
    return {
        "number": row["pupil_no"],
        "school": row["school"],
        "first_name": row["forename"],
        "last_name": row["surname"],
        "dob": row["dob"],
        "status": "current" if on_roll else "former",
        "contacts": contacts if on_roll else [],
    }
