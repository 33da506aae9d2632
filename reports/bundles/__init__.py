"""Bundles of evidence, and the verifier. docs/bundle-format.md is the specification.

Verifying a bundle must work on any platform, so only `export`, `live` and `api` touch a database.
"""
