"""Alternate days where allowed, with the lanes, premiums, coolers and tanks all respected."""

import sys

import candidates

import casekit

candidates.install(sys.argv[1], candidates.informed(casekit.params()))
