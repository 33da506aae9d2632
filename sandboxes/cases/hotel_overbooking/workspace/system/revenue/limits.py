from . import settings
from .house import empty_rooms


def late_sales(night):
    return max(0, empty_rooms(night) + settings.OVERSELL)
