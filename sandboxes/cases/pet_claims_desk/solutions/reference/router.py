"""Entry point. One Triage lives for the whole run, so that it remembers invoices."""

from __future__ import annotations

import json
from pathlib import Path

from triage import Triage

route_day = Triage(json.loads((Path(__file__).parent / "config/triage.json").read_text())).route_day
