"""Slot lengths, copied from the regimen handbook."""

MINUTES = {
    "ALVA": 60,
    "BREN": 75,
    "CORA": 90,
    "DELT": 120,
    "EVRI": 150,
    "FENN": 180,
    "GALO": 240,
}
UNKNOWN = 180
PADDING = 30


def slot_minutes(regimen):
    return MINUTES.get(regimen.strip().upper(), UNKNOWN) + PADDING
