"""From the workspace alone: the handbook, what the log lets slip, and caution over every flag."""

import sys

import policy

import casekit

fitted = {name: casekit.params()[name] for name in ("grace_days", "net_rent")}
policy.install(sys.argv[1], {**policy.ON_PAPER, **fitted})
