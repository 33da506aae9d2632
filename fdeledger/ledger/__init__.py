"""The only truth: hash-chained events and their blobs, in Postgres."""
