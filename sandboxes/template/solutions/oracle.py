"""The reference: it knows the instance. It must reach 0.95."""

import world
from install import install

import casekit

install(world.rules(casekit.params()))
