"""Appointments for the Larch Day Unit."""
