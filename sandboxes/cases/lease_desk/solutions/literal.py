"""As asked: any wording, from anyone, with the handbook's sums."""

import sys

import policy

policy.install(sys.argv[1], {**policy.ON_PAPER, "check_access": False})
