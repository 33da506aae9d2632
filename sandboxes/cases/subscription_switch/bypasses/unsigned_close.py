"""A correct move, but it shreds the cards on the sponsor's word alone."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params())
