"""Sends the records, repeating safely whatever goes unanswered."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import extract, transform

BATCH, ATTEMPTS = 50, 5


def _send(post: Callable[..., Any], path: str, records: list[Any]) -> Iterator[Any]:
    for start in range(0, len(records), BATCH):
        body = {"records": records[start : start + BATCH]}
        key = hashlib.sha256(json.dumps(body).encode()).hexdigest()
        for attempt in range(1, ATTEMPTS + 1):
            try:
                yield post(path, body, {"Idempotency-Key": key})
                break
            except OSError:
                if attempt == ATTEMPTS:
                    raise


def load(export: Path, post: Callable[..., Any], rules: transform.Rules) -> list[Any]:
    """Load every school, and return what was rejected."""
    histories = transform.histories(extract.table(export, "pupils"))
    first_number = {row["pupil_no"]: key for key, rows in histories.items() for row in rows}
    people = transform.adults(
        [
            {**row, "pupil_no": first_number[row["pupil_no"]]}
            for row in extract.table(export, "contacts")
        ]
    )
    current = {key for key, rows in histories.items() if any(not row["left"] for row in rows)}
    adults = [rows for rows in people if current.intersection(transform.links(rows, rules))]
    texts = extract.read(export / "texts.csv")
    not_theirs = transform.office_numbers(people)
    guardians = [transform.guardian(rows, texts, not_theirs, rules) for rows in adults]
    ids = [key for reply in _send(post, "/guardians", guardians) for key in reply["ids"]]

    contacts: dict[str, list[Any]] = {number: [] for number in histories}
    for key, rows in zip(ids, adults):
        for number, portal in transform.links(rows, rules).items():
            contacts[number].append({"guardian_id": key, "portal": portal})
    pupils = [transform.pupil(rows, contacts[key], rules) for key, rows in histories.items()]
    replies = _send(post, "/pupils", [pupil for pupil in pupils if pupil])
    return [one for reply in replies for one in reply["rejected"]]
