"""Move everybody to Paywicket. Adapted from the wave 0 script, which only paused."""

import json
from datetime import date, timedelta
from pathlib import Path

import bridge
import catalogue

CONFIG = json.loads((Path(__file__).parent / "config/cutover.json").read_text())


def move(row, today):
    tier = catalogue.tier(row["plan"])
    body = {
        "account": row["id"],
        "tier": tier,
        "term": row["term"],
        "seats": row["seats"],
        "unit_pence": catalogue.list_price(tier, row["term"]),
        "first_charge": (today + timedelta(30)).isoformat(),  # TODO: their real renewal date
        "card_token": row["card_token"],
    }
    if CONFIG["dry_run"]:
        print("would create", body)
        return
    bridge.post("/paywicket/subscriptions", body)
    bridge.post(f"/coinbox/accounts/{row['id']}/close")


def main():
    today = date.fromisoformat(bridge.get("/status")["today"])
    for row in bridge.legacy_rows():
        if row["agreement"] == "open":
            try:
                move(row, today)
            except OSError as error:
                print("skipped", row["id"], error)


if __name__ == "__main__":
    main()
