"""Plans of runs: registering them, working through them, and accounting for every run."""
