import re

# Add words as people complain. - RK
KEYWORDS = [
    ("arrears", ("arrears", "balance", "owe")),
    ("deadline", ("notice",)),
    ("rent", ("rent",)),
]


def understand(text):
    """The intent and the lease reference, either of which may be None."""
    ref = re.search(r"\bL\d{4}\b", text)
    for intent, words in KEYWORDS:
        if any(word in text.lower() for word in words):
            return intent, ref and ref[0]
    return None, None
