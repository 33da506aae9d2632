"""Times of day, as minutes after midnight."""


def minutes(text):
    """None for anything that is not HH:MM."""
    hour, _, minute = text.partition(":")
    return int(hour) * 60 + int(minute) if hour.isdigit() and minute.isdigit() else None


def hhmm(value):
    return f"{value // 60:02d}:{value % 60:02d}"
