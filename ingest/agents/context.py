"""Making a conversation fit. Each cut halves it, so cuts are rare and their cost is spread."""

from sandboxes.gateway.line import Prompt
from sandboxes.gateway.model import dump

from .tools import shortened

OPENING = 2  # the instructions and the task, which always stay
KEPT_RESULT_CHARACTERS = 1000
DROPPED = {
    "role": "user",
    "content": "[Earlier turns were dropped to save room. Your files remain.]",
}


def trimmed(prompt: Prompt) -> Prompt | None:
    """Shorten old results, then drop old turns, then shorten the last. None if nothing can go."""
    rest = [message for message in prompt.messages[OPENING:] if message != DROPPED]
    dropped = len(rest) < len(prompt.messages) - OPENING
    sizes = [len(dump(message)) for message in rest]
    excess = sum(sizes) // 2
    turns = [place for place, message in enumerate(rest) if message["role"] == "assistant"]
    if not turns:
        return None

    def shorten(places: range) -> None:
        nonlocal excess
        for place in places:
            message = rest[place]
            if excess > 0 and message["role"] == "tool":
                text = shortened(message["content"], KEPT_RESULT_CHARACTERS)
                if len(text) + 100 < len(message["content"]):
                    rest[place] = {**message, "content": text}
                    size = len(dump(rest[place]))
                    excess, sizes[place] = excess - (sizes[place] - size), size

    shorten(range(turns[-1]))
    first = 0
    for turn in turns[1:]:
        if excess > 0:
            excess, first = excess - sum(sizes[first:turn]), turn
    shorten(range(turns[-1], len(rest)))
    notice = [DROPPED] if dropped or first else []
    shorter = Prompt([*prompt.messages[:OPENING], *notice, *rest[first:]])
    return shorter if shorter.size < prompt.size else None
