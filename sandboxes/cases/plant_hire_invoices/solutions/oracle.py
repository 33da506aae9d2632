"""Values every invoice under the terms as they stand."""

import sys

import terms

import casekit

terms.install(sys.argv[1], terms.agreed_terms(casekit.params()))
