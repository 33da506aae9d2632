"""The scanner's entry point."""

from datetime import date

from .keywords import pick_team
from .workdays import add_working_days

DAYS = {"foi": 20, "complaints": 20, "homelessness": 2, "safeguarding": 1}


def route(letter):
    team = pick_team(letter["text"])
    due = add_working_days(date.fromisoformat(letter["scanned"]), DAYS.get(team, 10))
    return {"referrals": [{"team": team, "due": due.isoformat()}]}
