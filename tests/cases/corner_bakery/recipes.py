import sys

from casekit import write_text


def deliver(spare, night):
    code = f"def plan(order):\n    return [order['loaves'] + {spare}, {night} and order['early']]\n"
    write_text(f"{sys.argv[1]}/system/bake.py", code)
