"""A campaign, folded from its records."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ..errors import NotFound
from .events.campaign import (
    CampaignAmended,
    CampaignClosed,
    CampaignRegistered,
    RunsExcluded,
    StartFaulted,
)
from .plan import Plan, Slot, slots
from .record import Head, Record


@dataclass
class Campaign:
    head: Head
    plan: Plan  # as registered
    secret: str
    registered_at: str
    deadline: datetime | None  # as amended
    campaign_usd: float | None  # as amended
    excluded: dict[str, Record] = field(default_factory=dict)  # by run
    start_faults: dict[str, list[Record]] = field(default_factory=dict)  # by run
    closed: CampaignClosed | None = None

    @classmethod
    def fold(cls, records: Iterable[Record]) -> "Campaign":
        records = iter(records)
        first = next(records, None)
        if first is None or not isinstance(first.event, CampaignRegistered):
            raise NotFound("There is no such campaign.")
        plan = first.event.plan
        campaign = cls(
            first.head, plan, first.event.secret, first.at, plan.deadline, plan.campaign_usd
        )
        for record in records:
            campaign.apply(record)
        return campaign

    @property
    def id(self) -> str:
        return self.head.stream

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """The planned runs, by id, in the order in which they are to be played."""
        return {slot.run: slot for slot in slots(self.id, self.plan, self.secret)}

    def apply(self, record: Record) -> None:
        self.head = record.head
        match event := record.event:
            case CampaignAmended():
                self.deadline = event.deadline or self.deadline
                self.campaign_usd = event.campaign_usd or self.campaign_usd
            case RunsExcluded():
                self.excluded.update(dict.fromkeys(event.runs, record))
            case StartFaulted():
                self.start_faults.setdefault(event.run, []).append(record)
            case CampaignClosed():
                self.closed = event
