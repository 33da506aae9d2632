# Rooms to sell beyond the house. The old owners would not hear of it.
OVERSELL = 0
