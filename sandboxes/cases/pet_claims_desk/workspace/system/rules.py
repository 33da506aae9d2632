"""Nothing is routed to investigation: handlers used to refer by hand, until that was stopped."""

VET_REVIEW_ABOVE = 1500


def pounds(claim):
    if "amount" in claim:
        return claim["amount"]
    return sum(line["qty"] * line["unit_pence"] for line in claim["lines"]) / 100


def by_amount(fast_pay_limit, day):
    routes = {}
    for claim in day["claims"]:
        if pounds(claim) <= fast_pay_limit:
            routes[claim["id"]] = "fast_pay"
        elif pounds(claim) > VET_REVIEW_ABOVE:
            routes[claim["id"]] = "vet_review"
        else:
            routes[claim["id"]] = "handler"
    return routes
