"""End-of-life reductions for fresh food."""
