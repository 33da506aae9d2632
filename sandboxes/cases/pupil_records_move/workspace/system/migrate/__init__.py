"""Moves Quillbook exports into Lanternly."""
