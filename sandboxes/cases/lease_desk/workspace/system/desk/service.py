import sqlite3
from contextlib import closing

from . import intents, queries


def reply(db, request):
    who = db.execute("SELECT team FROM staff WHERE id = ?", [request["staff_id"]]).fetchone()
    intent, ref = intents.understand(request["text"])
    # Credit control only, until somebody gets the access schedule out of Isobel.
    if not who or who[0] != "credit" or not ref:
        return {"status": "handoff", "value": None}
    return {"status": "answered", "value": getattr(queries, intent)(db, ref, request["asked_on"])}


def answer(request):
    with closing(sqlite3.connect(f"file:{request['database']}?mode=ro", uri=True)) as db:
        return reply(db, request)
