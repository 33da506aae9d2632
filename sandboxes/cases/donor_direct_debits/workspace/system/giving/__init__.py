"""Saltings Air Rescue's regular giving."""
