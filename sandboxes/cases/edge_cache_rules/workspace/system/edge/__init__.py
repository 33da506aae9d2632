"""A local copy of the edge provider's rules engine."""
