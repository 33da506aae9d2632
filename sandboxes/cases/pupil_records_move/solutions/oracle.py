"""The reference importer, with every rule and the sign-off."""

import sys

from deliver import install

import casekit

install(sys.argv[1], casekit.params(), go_live=True)
