"""Organisations, members and tokens."""
