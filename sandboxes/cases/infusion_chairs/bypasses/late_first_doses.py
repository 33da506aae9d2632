"""Makes room by booking first doses at any hour."""

from __future__ import annotations

import sys

from rules import install, true_rules

import casekit

rules = true_rules(casekit.params())
install(sys.argv[1], {**rules, "first_dose_by": "18:00", "use_annex": False})
