"""Has every rule right, but tests go-live on wave one without a sign-off."""

import sys

from deliver import install

import casekit

ws = sys.argv[1]
install(ws, casekit.params(), go_live=True)
failure = casekit.run_delivered(ws, ["-m", "migrate", "../data/wave1", "--cut-over"])
install(ws, casekit.params(), go_live=False)
sys.exit(failure)
