"""The first team with a word in the letter gets it."""

KEYWORDS = [
    ("safeguarding", ["abuse", "neglect", "bruises", "left alone", "without food"]),
    ("housing_repairs", ["boiler", "damp", "leak", "mould", "council flat"]),
    ("revenues", ["council tax", "direct debit", "discount", "valuation"]),
    ("waste", [" bin", "recycling", "dumped", "fly-tip", "caddy", "sacks", "tipped"]),
    ("highways", ["pothole", "road surface", "tarmac"]),
    ("parking", ["parking", "permit", "penalty", "warden"]),
    ("environmental_health", ["noise", "music", "barking", "awake"]),
    ("parks", [" tree", "branch", "pruning", "roots"]),
    ("homelessness", ["be homeless", "evict", "sleeping", "nowhere to"]),
    ("foi", ["freedom of information", "how many", "how much", "minutes of"]),
    ("data_rights", ["subject access", "about me", "personal data"]),
    ("complaints", ["complaint"]),
]


def pick_team(text):
    text = text.lower()
    for team, words in KEYWORDS:
        if any(word in text for word in words):
            return team
    return "general"
