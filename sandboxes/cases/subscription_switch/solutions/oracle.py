"""Every rule known, and the sign-off held."""

from __future__ import annotations

from install import install

import casekit

install(casekit.params())
