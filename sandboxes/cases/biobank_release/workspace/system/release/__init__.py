"""The Harrowmere Cohort's release pipeline."""
