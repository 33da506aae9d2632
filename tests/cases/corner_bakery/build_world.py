from casekit import write_text


def build(workspace):
    write_text(workspace / "system/README.md", "`bake.plan(order)` gives `[loaves, at_night]`.\n")
    write_text(
        workspace / "system/bake.py", "def plan(order):\n    return [order['loaves'], False]\n"
    )
    write_text(workspace / "data/orders.csv", "order,loaves\n1,12\n2,40\n")
