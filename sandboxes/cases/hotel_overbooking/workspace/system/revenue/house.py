def sellable(night):
    return night["rooms"] - len(night["out_of_order"])


def held(night):
    return sum(row["status"] == "confirmed" for row in night["bookings"])


def empty_rooms(night):
    return sellable(night) - held(night)
