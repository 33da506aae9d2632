"""Every rule, rightly understood."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params())
