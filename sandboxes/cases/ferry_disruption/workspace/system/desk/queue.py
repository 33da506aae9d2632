HARMLESS = ("", "groceries", "timber", "parcels", "sheep", "cattle", "store lambs")


def in_turn(waiting):
    """First booked, first served. Awkward cargo is left for somebody to ring."""
    ordinary = [booking for booking in waiting if booking["goods"] in HARMLESS]
    return sorted(ordinary, key=lambda booking: (booking["booked_for"], booking["ref"]))
