"""Routing of scanned post at Wrenmoor Borough Council."""
