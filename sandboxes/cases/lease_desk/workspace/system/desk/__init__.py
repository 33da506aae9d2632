"""The lease desk."""
