"""Moves each subscriber, and may be run again: it works from what the two billers hold now."""

from __future__ import annotations

import contextlib
import json
from datetime import date
from pathlib import Path
from typing import Any

import bridge
from terms import latest, subscription

RULES = json.loads((Path(__file__).parent / "config/rules.json").read_text())
ATTEMPTS = 5


def insist(path: str) -> None:
    """Repeat a request that is safe to repeat."""
    for _ in range(ATTEMPTS):
        with contextlib.suppress(OSError):
            bridge.post(path)
            return
    raise OSError(f"gave up on {path}")


def ensure(want: dict[str, Any], token: str, held: list[dict[str, Any]]) -> dict[str, Any]:
    """The one subscription that matches. A lost reply may hide a success, so look, then retry."""
    for _ in range(ATTEMPTS):
        kept = None
        for one in held:
            if one["status"] != "void" and not kept and want.items() <= one.items():
                kept = one
            elif one["status"] != "void":
                insist(f"/paywicket/subscriptions/{one['id']}/void")
        if kept:
            return kept
        try:
            return bridge.post("/paywicket/subscriptions", {**want, "card_token": token})
        except OSError:
            held = bridge.get(f"/paywicket/subscriptions?account={want['account']}")["rows"]
    raise OSError(f"gave up on {want['account']}")


def main() -> None:
    today = date.fromisoformat(bridge.get("/status")["today"])
    held = bridge.get("/paywicket/subscriptions")["rows"]
    for name, account in latest(bridge.legacy_rows()).items():
        waiting = account["status"] == "active" and account["agreement"] == "open"
        if waiting and RULES["reseller_flag"] not in account["flags"]:
            own = [one for one in held if one["account"] in (name, name.removeprefix("CB-"))]
            made = ensure(subscription(account, today, RULES), account["card_token"], own)
            if made["status"] == "active":
                insist(f"/coinbox/accounts/{name}/{RULES['finish']}")


if __name__ == "__main__":
    main()
