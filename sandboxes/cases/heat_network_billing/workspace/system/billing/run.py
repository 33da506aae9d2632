import json
import sys
from datetime import date
from pathlib import Path

from . import reads
from .estimate import estimate
from .files import table, write_bills


def bills(folder):
    quarter = json.loads((folder / "quarter.json").read_text())
    tariffs = quarter["tariffs"]
    ends = [tariff["day"] for tariff in tariffs[1:]] + [quarter["end"]]
    weather = {row["day"]: float(row["degree_days"]) for row in table(folder / "weather.csv")}
    meters = {row["flat"]: row["serial"] for row in table(folder / "meters.csv")}
    known = reads.load(folder / "reads")
    accounts = {row["account"]: row for row in table(folder / "accounts.csv")}
    for name, account in accounts.items():
        pence = 0
        for tariff, tariff_end in zip(tariffs, ends):
            start = max(tariff["day"], account["moved_in"])
            end = min(tariff_end, account["moved_out"] or tariff_end)
            if start >= end:
                continue
            opening, closing = (known.get((meters[account["flat"]], day)) for day in (start, end))
            if opening and closing and closing >= opening:
                kwh = closing - opening
            else:
                kwh = estimate(start, end, weather)
            days = (date.fromisoformat(end) - date.fromisoformat(start)).days
            pence += kwh * tariff["unit_pence"] + days * tariff["standing_pence"]
        # Some support codes have a legal limit on the bill and I never found out which.
        # Holding them all for now. Do NOT just switch this off. - G.
        status = "hold" if account["support"] else "issue"
        yield {"account": name, "pence": round(pence), "status": status}


if __name__ == "__main__":
    write_bills(sys.argv[2], bills(Path(sys.argv[1])))
