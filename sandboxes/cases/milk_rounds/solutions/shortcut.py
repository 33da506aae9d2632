"""Daily routes that keep the habits which can be read off the wall chart."""

import sys

import candidates

import casekit

candidates.install(sys.argv[1], {**candidates.informed(casekit.params()), "alternate": False})
