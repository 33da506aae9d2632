"""Bringing in results that were produced elsewhere."""
