"""Tanker rounds for Six Dales Dairy."""
