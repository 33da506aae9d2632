"""Which cars go in."""

POSITIONS = 6


def choose(hall):
    """First pressed, first fired."""
    return sorted(hall, key=lambda car: (car["pressed_hour"], car["id"]))[:POSITIONS]
