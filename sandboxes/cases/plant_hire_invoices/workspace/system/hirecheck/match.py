"""No order, no pay."""

from . import intake


def certify(folder):
    orders = {row["order"]: row for row in intake.rows(folder / "orders.csv")}
    accounts = {row["code"]: row["account"] for row in intake.rows(folder / "suppliers.csv")}
    certificate = []
    for invoice in intake.invoices(folder):
        order = orders.get(invoice["order"])
        if order is None:
            decision = ("query", "", "")
        else:
            decision = ("pay", invoice["net"], accounts[order["supplier"]])
        certificate.append((invoice["number"], *decision))
    return certificate
