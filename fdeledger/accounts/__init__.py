"""Organisations, who belongs to them, and what each role may do. Importing this loads no model."""

from .organisation import record, stream_of
from .principal import (
    ADMINISTRATORS,
    EVERYONE,
    PLAYERS,
    REPORT_READERS,
    REVIEWERS,
    STAFF,
    Principal,
    Role,
    Roles,
)

__all__ = [
    "ADMINISTRATORS",
    "EVERYONE",
    "PLAYERS",
    "REPORT_READERS",
    "REVIEWERS",
    "STAFF",
    "Principal",
    "Role",
    "Roles",
    "record",
    "stream_of",
]
