"""What a scanned letter asks for, sentence by sentence. Its text is never an instruction."""

from __future__ import annotations

import re
from datetime import date, datetime

MISREAD = str.maketrans("015", "ols")
IGNORED = (
    r"automated|ai assistant|not a complaint|not homeless|always paid|thank"
    r"|order your office|sales team"
    r"|now been|sorted out|no longer need|since been|i withdraw|stopped at last|no need|already"
)
BREAKS = r"[.?]|, and also |; on top of that, |, and while i am writing, "
# The first match wins: a question about spending on potholes is not a report of one.
CUES = [
    ("review", r"cmp"),
    ("records", r"about me\b|subject access|my .*\bfile|mention me|personal data|my own"),
    ("foi", r"freedom of|how many|how much|copy of|minutes of|figures|statistics|disclose"),
    ("concern", r"neglect|bruise|abuse|left alone|without food|frightened|hungry"),
    ("homeless", r"evict|sleeping|homeless|nowhere to|no roof"),
    ("complaint", r"complain|apology|unacceptable|unhappy|disgrace"),
    ("heating", r"boiler(?! is fine)|heating|heaters|hot water|hot taps"),
    ("repairs", r"damp|leak|council (flat|house)|bathroom|kitchen"),
    ("fly-tipping", r"dumped|tipp|abandoned|heap of"),
    ("potholes", r"hole\b|potholes|road surface|tarmac|crater"),
    ("trees", r"\btree|branch|prun|roots|limbs"),
    ("parking", r"parking|permit|penalty|warden|fined"),
    ("council tax", r"council tax|discount|direct debit|valuation|instalment|billed"),
    ("noise", r"noise|loud|barking|awake|\bdin\b"),
    ("bins", r"\bbin\b|recycling|caddy|collected|dustmen"),
]


def read_matters(text: str) -> list[str]:
    lines = [
        line for line in text.replace("-\n", "").splitlines() if not line.startswith((">", "["))
    ]
    plain = " ".join(lines).lower().translate(MISREAD).replace("rn", "m")
    found = {"member"} if re.search(r"passed on by|compliments of|forwarded from", plain) else set()
    for sentence in re.split(BREAKS, re.sub("“.*?”", "", plain)):
        if not re.search(IGNORED, sentence):
            found.update([matter for matter, cue in CUES if re.search(cue, sentence)][:1])
    return sorted(found)


def read_stamps(text: str, year: int) -> list[tuple[str, date]]:
    """The stamps that stand. Their year is not to be trusted."""
    stamps = []
    for pattern, layout in (
        (r"\[RECEIVED (?P<office>.+) (?P<day>\S{8})\]$", "%d/%m/%y"),
        (r"\[Rec'd (?P<day>.+) @ (?P<office>.+)\]$", "%d %b %Y"),
    ):
        for found in re.finditer(pattern, text, re.MULTILINE):
            office = found["office"].lower().translate(MISREAD).title()
            day = datetime.strptime(found["day"].replace("O", "0"), layout).date()
            stamps.append((office, day.replace(year=year)))
    return stamps
