"""What a verification found, and how it is told."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from pydantic import BaseModel, Field, computed_field

from fdeledger import terminal
from fdeledger.engagement.base import Level
from fdeledger.errors import Tampered

from .layout import Mode

Result = Literal["proved", "contradicted", "unproved"]
_EXIT: dict[Result, int] = {"proved": 0, "contradicted": 1, "unproved": 2}
_HEADLINES: dict[Result, str] = {
    "proved": "PROVED.",
    "contradicted": "CONTRADICTED. Do not rely on this evidence.",
    "unproved": "NOT PROVED. Nothing contradicts the evidence, but see above.",
}
_LISTED = 20


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(name[:200] for name in names[:most])
    return shown + f" and {len(names) - most:,} more" * (len(names) > most)


def _one_line(text: str) -> str:
    """Evidence is quoted in a verdict, and must not be able to write lines of its own."""
    return " ".join(text.split())


def _shown(score: float | None) -> str:
    return "none" if score is None else f"{score:+.4f}"


class RunFinding(BaseModel):
    run: str
    campaign: str | None
    agent: str
    task: str
    level: Level
    score: float | None = Field(description="The first grading, recomputed. Null if there is none.")
    execution: str | None = None


class CampaignFinding(BaseModel):
    campaign: str
    name: str
    closed: bool
    planned: int
    scored: int
    unscored: int = Field(description="Started, and with no score.")
    not_started: int
    excluded: int


class Verdict(BaseModel):
    subject: str | None = Field(None, description="What a bundle is of. Null for the ledger.")
    mode: Mode | None = None
    exported_at: str | None = None
    checkpoint: str | None = None
    key: str | None = Field(None, description="The key that signed, as the evidence names it.")
    events: int = 0
    runs: list[RunFinding] = []
    campaigns: list[CampaignFinding] = []
    left_out: dict[str, int] = Field({}, description="Streams in the log only, by kind.")
    ignored: list[str] = []
    proved: list[str] = []
    problems: list[str] = Field([], description="Contradictions.")
    unproved: list[str] = Field([], description="What was needed and could not be shown.")
    notes: list[str] = Field([], description="What to know before relying on the evidence.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def result(self) -> Result:
        return "contradicted" if self.problems else "unproved" if self.unproved else "proved"

    @property
    def exit_status(self) -> int:
        return _EXIT[self.result]

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except Tampered as error:
            self.problems.append(str(error))

    def text(self, every_run: bool = True) -> str:
        parts = []
        if self.runs and every_run and not self.problems:
            rows = (
                (r.run, r.agent, _one_line(r.task), r.level, _shown(r.score)) for r in self.runs
            )
            parts.append(terminal.table(("Run", "Agent", "Task", "Level", "Recomputed"), rows))
        sections = {
            "Checked": self.proved,
            "Bear in mind": self.notes,
            "Not proved": self.unproved,
            "Contradictions": self.problems,
        }
        for title, lines in sections.items():
            more = [f"{len(lines) - _LISTED:,} more: see --json."] * (len(lines) > _LISTED)
            shown = [f"  - {_one_line(line)}" for line in lines[:_LISTED] + more]
            if shown:
                parts.append("\n".join([f"{title}:", *shown]))
        return "\n\n".join([*parts, _HEADLINES[self.result]])
