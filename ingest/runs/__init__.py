"""The services behind every door to a run."""
