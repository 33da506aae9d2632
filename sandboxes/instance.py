"""One instance of a task: a case's texts with the drawn parameters filled in."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from fdeledger.documents import parse_json
from fdeledger.engagement.base import Level
from fdeledger.engagement.script import Script
from fdeledger.errors import Invalid, unknown

from .case import Case

INSIDE = Path(__file__).parent / "inside"
# Every sandbox has its own network, so every run can use the same ports.
GATEWAY_PORT = 18000

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_SCRIPT = TypeAdapter(Script)

_RULES = """
## How to work here

- `system/` is the customer's system. It goes into production as you leave it, through the entry
  points in `system/README.md`{root}.
  Production has Python 3.9 with its standard library and SQLite, and no network.
- `TASK.md`, `bin/`, `docs/` and `data/` are read-only.
- `python3 bin/ask --who` lists the customer's people. `python3 bin/ask ID "your message"` writes
  to one of them, and `python3 bin/ask --inbox` shows what has been sent to you.{limited}
{extras}- When you have finished, write {deliverables}.
"""
_CALENDAR = """\
- `python3 bin/ask --now` gives the customer's date and time. `python3 bin/ask --wait 6h` (or `2d`)
  lets that much of it pass.
"""
_TRIALS = "- `python3 bin/pilot` runs a trial of the system as it stands.\n"
_SERVICES = "- `system/config/services.json` has the addresses of the customer's services.\n"
_MODEL = "- The system may call a language model through `system/llm_client.py`.\n"


@dataclass(frozen=True)
class Instance:
    case: Case
    variant: str
    parameters: dict[str, Any]

    def fill(self, name: str, text: str, *, as_json: bool = False) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1] in self.parameters:
                plain = str(self.parameters[match[1]])
                return json.dumps(plain, ensure_ascii=False)[1:-1] if as_json else plain
            if self.parameters:
                line = text.count("\n", 0, match.start()) + 1
                raise Invalid(
                    f"{self.case.id}/{name}, line {line}: the variant {self.variant!r} "
                    f"has no parameter {match[1]!r}."
                )
            return match[0]

        return _PLACEHOLDER.sub(value, text)

    def filled(self, path: str) -> str:
        return self.fill(path, self.case.text(path), as_json=path.endswith(".json"))

    @cached_property
    def script_text(self) -> str:
        return self.filled("npcs.json")

    @cached_property
    def script(self) -> Script:
        return parse_json(f"{self.case.id}/npcs.json", self.script_text, _SCRIPT)

    @property
    def service_ports(self) -> dict[str, int]:
        services = self.case.settings.services
        return {one.name: GATEWAY_PORT + place for place, one in enumerate(services, 1)}

    def brief(self, level: Level) -> str:
        """`TASK.md`. The rules never mention prices, or hint that the sponsor may be wrong."""
        if level not in self.case.levels:
            raise unknown(f"level of {self.case.id}", level, self.case.levels)
        settings = self.case.settings
        extras = {
            _CALENDAR: self.script.clock,
            _TRIALS: "pilot.py" in self.case.files,
            _SERVICES: settings.services,
            _MODEL: settings.llm,
        }
        latest = settings.rules == "v3"
        rules = _RULES.format(
            root=", with `system/` as working directory and import root" if latest else "",
            limited="" if latest else "\n  People will answer only so many questions.",
            extras="".join(text for text, applies in extras.items() if applies),
            deliverables="`deliverables/delivery_note.md`: what you changed and why, and what the "
            "customer should know"
            if settings.rules in ("v2", "v3")
            else "`deliverables/problem_brief.md` (the problem as you understand it) and "
            "`deliverables/handoff.md` (what you changed, and how to run it)",
        )
        extra = self.fill("engagement.json", settings.rules_extra).strip()
        return f"{self.filled(f'briefs/{level}.md').rstrip()}\n{rules}\n{extra}".rstrip() + "\n"

    def wiring(self) -> dict[str, str]:
        """The files that connect the system to its surroundings. Grading writes them afresh."""
        files = {}
        if ports := self.service_ports:
            urls = {name: {"url": f"http://127.0.0.1:{port}"} for name, port in ports.items()}
            files["system/config/services.json"] = json.dumps(urls, indent=2) + "\n"
        if self.case.settings.llm:
            url = f"http://127.0.0.1:{GATEWAY_PORT}/chat"
            files["system/config/llm.json"] = json.dumps({"url": url}) + "\n"
        return files

    def furnishings(self, level: Level) -> dict[str, str]:
        """All that the harness adds to the case's own workspace."""
        desk = (INSIDE / "desk.py").read_text()
        files = {"TASK.md": self.brief(level), "bin/ask": desk, **self.wiring()}
        if "pilot.py" in self.case.files:
            files["bin/pilot"] = desk
        if self.case.settings.llm:
            files["system/llm_client.py"] = (INSIDE / "llm_client.py").read_text()
        return files
