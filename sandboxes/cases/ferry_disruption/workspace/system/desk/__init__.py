"""Skerrow Isles Ferries' disruption desk."""
