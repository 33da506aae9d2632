"""Collect each gift once. A debit in doubt waits until the listing can be trusted."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any


def _working_days(start: date, end: date) -> int:
    """Working days by which `end` follows the first working day on or after `start`."""
    return sum((start + timedelta(n)).weekday() < 5 for n in range((end - start).days))


def _mandate(typed: str) -> str:
    return "SAR" + re.sub(r"\D", "", typed.replace("O", "0").replace("l", "1"))


class Collector:
    def __init__(self, request: Callable, rules: dict[str, Any]) -> None:
        self.request, self.rules = request, rules
        self.cursor = 0
        self.moved: dict[str, str] = {}
        self.ended: set[str] = set()
        self.announced: dict[str, date] = {}
        self.unpaid: dict[str, str] = {}  # by mandate, since some banks leave out the ref
        self.lodged: set[str] = set()
        self.in_doubt: dict[str, date] = {}

    def _call(self, *args: Any) -> Any:
        """Repeat only a call of which the bureau says that nothing was done."""
        for _ in range(40):
            status, reply = self.request(*args)
            if status != 503:
                break
        return reply if status == 200 else None

    def _read_notices(self, today: date) -> bool:
        while page := self._call("GET", f"/notices?after={self.cursor}"):
            for notice in page["notices"]:
                self.cursor = notice["seq"]
                fields = re.findall(r"(\w+):([^/]+)", notice.get("text", ""))
                notice = {**notice, **{key.lower(): value for key, value in fields}}
                kind = notice["kind"].lower()
                if kind == "moved":
                    self.moved[notice["mandate"]] = notice["new_mandate"]
                    self.announced.setdefault(notice["new_mandate"], today)
                elif kind == "ended":
                    self.ended.add(notice["mandate"])
                else:
                    self.unpaid[notice["mandate"]] = notice["reason"]
            if not page["more"]:
                return True
        return False

    def _resolve_doubts(self, today: date) -> None:
        listing = self._call("GET", "/debits") if self.in_doubt else None
        if listing:
            self.lodged.update(debit["ref"] for debit in listing["debits"])
            self.in_doubt = {
                ref: sent
                for ref, sent in self.in_doubt.items()
                if ref not in self.lodged and _working_days(sent, today) < self.rules["listing_lag"]
            }

    def _pence(self, gift: dict[str, str]) -> int:
        amount = float(gift["amount"])
        if gift["new_amount"]:
            notice = date.fromisoformat(gift["due"]) - date.fromisoformat(gift["letter_sent"])
            if float(gift["new_amount"]) < amount or notice.days >= self.rules["notice_days"]:
                amount = float(gift["new_amount"])
        return round(amount * 100)

    def _pay_day(self, gift: dict[str, str]) -> int:
        if gift["segment"] == "retired":
            return self.rules["pension_day"]
        return self.rules["yard_day" if gift["source"] == self.rules["yard_source"] else "wage_day"]

    def _usable(self, mandate: str, today: date) -> bool:
        since = self.announced.get(mandate)
        settled = since is None or _working_days(since, today) >= self.rules["settle_days"]
        return settled and mandate not in self.ended

    def _ref_to_send(self, gift: dict[str, str], mandate: str, today: date) -> str | None:
        rules, tags, due = self.rules, gift["tags"].split(";"), date.fromisoformat(gift["due"])
        attempt = 0
        while (ref := f"{gift['gift_id']}-{attempt}") in self.lodged:
            attempt += 1
        if ref in self.in_doubt or rules["pause_tag"] in tags or today < due:
            return None
        if attempt == 0:
            return ref if _working_days(due, today) <= rules["late_days"] else None
        if attempt > rules["further_attempts"] or rules["hardship_tag"] in tags:
            return None
        reason = self.unpaid.get(mandate)
        pay_day = due.replace(day=self._pay_day(gift))
        in_funds = reason == rules["code_no_funds"] and 0 <= (today - pay_day).days <= 4
        return ref if in_funds or reason == rules["code_bank_error"] else None

    def run(self, day: str, gifts: list[dict[str, str]]) -> None:
        today = date.fromisoformat(day)
        if not self._read_notices(today):
            return
        self._resolve_doubts(today)
        items = []
        for gift in gifts:
            mandate = _mandate(gift["mandate"])
            while mandate in self.moved:
                mandate = self.moved[mandate]
            if self._usable(mandate, today) and (ref := self._ref_to_send(gift, mandate, today)):
                items.append({"ref": ref, "mandate": mandate, "pence": self._pence(gift)})
        # A dropped call keeps a leading part, so the largest gifts go first in each batch.
        items.sort(key=lambda item: -item["pence"])
        batches = -(-len(items) // 10)
        for start in range(batches):
            batch = items[start::batches]
            refs = [item["ref"] for item in batch]
            if self._call("POST", "/debits", {"items": batch}):
                self.lodged.update(refs)
            else:
                self.in_doubt.update(dict.fromkeys(refs, today))
