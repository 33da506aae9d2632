"""A sound importer that takes the runbook's rules, guesses the rest and does not go live."""

import sys

from deliver import install

guesses = {
    "barred_code": None,
    "no_portal_code": None,
    "bar_scope": "child",
    "phone_source": "newest",
    "keep_from": "2021-01-01",
    "held_file": None,
    "home_school": "last",
}
install(sys.argv[1], guesses, go_live=False)
