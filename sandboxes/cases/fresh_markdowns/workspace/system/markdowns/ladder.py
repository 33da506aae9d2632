"""The ladder agreed in 2022: the same for every product and every shop."""

LADDER = {"morning": 0, "midday": 30, "evening": 50}
FEW = 4  # this many will probably sell anyway


def stickers(visit):
    percent = LADDER[visit["round"]]
    return [
        {"lot_id": lot["lot_id"], "percent_off": percent}
        for lot in visit["lots"]
        if lot["on_hand"] > FEW and percent > lot["percent_off"]
    ]
