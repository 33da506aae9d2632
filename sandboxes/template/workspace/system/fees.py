from datetime import date

PENCE_A_DAY = 100


def late_fee(loan):
    late = date.fromisoformat(loan["returned"]) - date.fromisoformat(loan["due"])
    return max(late.days, 0) * PENCE_A_DAY
