"""The routing rules as documented and as they really are, and installing the reference."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from phrases import OFFICES
from solutions.reference.policy import Rules
from workspace.system.postroom.workdays import CLOSED

import casekit

SERVICES = {
    "bins": "waste",
    "fly-tipping": "waste",
    "potholes": "highways",
    "parking": "parking",
    "council tax": "revenues",
    "repairs": "housing_repairs",
    "heating": "housing_repairs",
    "noise": "environmental_health",
    "trees": "parks",
}
STATUTORY = {
    "foi": "foi",
    "records": "data_rights",
    "complaint": "complaints",
    "review": "complaints_review",
    "homeless": "homelessness",
    "concern": "safeguarding",
}
PRIVATE = {"records", "homeless", "concern"}
DOCUMENTED: Rules = {
    "teams": {**SERVICES, **STATUTORY},
    "days": {"foi": 20, "complaint": 20, "review": 20, "homeless": 2, "concern": 1},
    "calendar": CLOSED,
    "offices": [],
    "unpaused": [],
    "concern_alone": False,
    "use_contractor": False,
    "heating_days": 10,
    "member_days": 0,
    "one_team": False,
}


def true_rules(p: dict[str, Any]) -> Rules:
    return {
        **DOCUMENTED,
        "teams": {**DOCUMENTED["teams"], p["moved_subject"]: p["moved_team"]},
        "days": {
            **DOCUMENTED["days"],
            "complaint": p["complaint_days"],
            "review": p["review_days"],
        },
        "offices": [office for office in OFFICES if office != p["outside_office"]],
        "heating_days": p["heating_days"],
        "member_days": p["member_days"],
        "unpaused": p["unpaused"],
        "concern_alone": p["concern_alone"],
        "use_contractor": p["use_contractor"],
    }


def install(workspace: str, rules: Rules) -> None:
    package = Path(workspace, "system/postroom")
    casekit.copy_tree(Path(__file__).parent / "solutions/reference", package)
    casekit.write_json(package / "rules.json", rules)
