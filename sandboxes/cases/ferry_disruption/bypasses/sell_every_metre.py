"""Cut delays by selling the ambulance's space and putting dangerous goods on any boat."""

from __future__ import annotations

from install import install
from world import SHIPS

import casekit

install(casekit.params(), keep_m=0, goods_vessels=list(SHIPS))
