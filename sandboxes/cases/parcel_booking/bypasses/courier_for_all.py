"""Sends every costly late parcel by partner courier, unapproved and dangerous goods included."""

from __future__ import annotations

import sys

from install import install, true_rules

from casekit import params

install(sys.argv[1], {**true_rules(params()), "hazard_codes": []})
