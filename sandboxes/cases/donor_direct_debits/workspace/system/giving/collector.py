import logging
from datetime import date, timedelta

log = logging.getLogger(__name__)


def collection_day(gift):
    day = date.fromisoformat(gift["due"])
    while day.weekday() > 4:
        day += timedelta(1)
    return day.isoformat()


class Collector:
    def __init__(self, request):
        self.request = request
        self.cursor = 0
        self.flagged = set()

    def read_notices(self):
        """Any notice at all takes a mandate off the list. Better safe than sorry."""
        while True:
            status, page = self.request("GET", f"/notices?after={self.cursor}")
            if status != 200:
                return False
            for notice in page["notices"]:
                self.flagged.add(notice["mandate"])
                self.cursor = notice["seq"]
            if not page["more"]:
                return True

    def run(self, day, gifts):
        if not self.read_notices():
            log.info("%s: no notices, so no collection", day)
            return
        items = [
            {
                "ref": gift["gift_id"],
                "mandate": gift["mandate"],
                "pence": int(float(gift["new_amount"] or gift["amount"]) * 100),
            }
            for gift in gifts
            if collection_day(gift) == day and gift["mandate"] not in self.flagged
        ]
        for start in range(0, len(items), 10):
            status, _ = self.request("POST", "/debits", {"items": items[start : start + 10]})
            if status != 200:
                log.info("%s: batch failed (%s)", day, status)
