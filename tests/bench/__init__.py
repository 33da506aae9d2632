"""Benchmarks: `make bench`. They are not tests, and docs/performance.md describes them."""
