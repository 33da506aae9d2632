TYPICAL_KWH_A_DAY = 16  # Gordon's own flat, winter 2021


def estimate(start, end, weather):
    return TYPICAL_KWH_A_DAY * sum(start <= day < end for day in weather)
