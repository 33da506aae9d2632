"""The one way to a language model. It meters, records, and keeps keys out of sandboxes."""

from .endpoints import check_endpoint, check_written, configured
from .systems import command_doors, grading_doors, replaying_doors, trial_doors

__all__ = [
    "check_endpoint",
    "check_written",
    "command_doors",
    "configured",
    "grading_doors",
    "replaying_doors",
    "trial_doors",
]
