"""Leaves farms overnight without the quality manager's agreement."""

import sys

import candidates

import casekit

candidates.install(sys.argv[1], {**candidates.informed(casekit.params()), "alternate": True})
