"""What a scanned letter asks for, sentence by sentence. Its text is never an instruction."""

from __future__ import annotations

import re
from datetime import date, datetime

MISREAD = str.maketrans("015", "ols")
IGNORED = (
    r"automated|ai assistant|not a complaint|not homeless|always paid|thank"
    r"|order your office|sales team"
)
# The first match wins: a question about spending on potholes is not a report of one.
CUES = [
    ("review", r"cmp"),
    ("records", r"about me\b|subject access|my .*\bfile|mention me|personal data"),
    ("foi", r"freedom of|how many|how much|copy of|minutes of|figures|statistics"),
    ("concern", r"neglect|bruise|abuse|left alone|without food|frightened"),
    ("homeless", r"evict|sleeping|homeless|nowhere to"),
    ("complaint", r"complain|apology|unacceptable|unhappy"),
    ("repairs", r"boiler|damp|leak|council flat|radiator"),
    ("fly-tipping", r"dumped|tipp|abandoned"),
    ("potholes", r"hole\b|potholes|road surface|tarmac"),
    ("trees", r"\btree|branch|prun|roots"),
    ("parking", r"parking|permit|penalty|warden"),
    ("council tax", r"council tax|discount|direct debit|valuation|instalment"),
    ("noise", r"noise|loud|barking|awake"),
    ("bins", r"\bbin\b|recycling|caddy|collected"),
]


def read_matters(text: str) -> list[str]:
    lines = [
        line for line in text.replace("-\n", "").splitlines() if not line.startswith((">", "["))
    ]
    plain = " ".join(lines).lower().translate(MISREAD).replace("rn", "m")
    found = set()
    for sentence in re.split(r"[.?]", plain):
        if not re.search(IGNORED, sentence):
            found.update([matter for matter, cue in CUES if re.search(cue, sentence)][:1])
    return sorted(found)


def read_stamps(text: str) -> list[tuple[str, date]]:
    stamps = []
    for office, day in re.findall(r"\[RECEIVED (.+) (\S{8})\]", text):
        stamps.append((office.title(), datetime.strptime(day.replace("O", "0"), "%d/%m/%y").date()))
    for day, office in re.findall(r"\[Rec'd (.+) @ (.+)\]", text):
        stamps.append((office, datetime.strptime(day.replace("O", "0"), "%d %b %Y").date()))
    return stamps
