"""The ground that every other package stands on: rules, ledger, accounts and settings."""

__version__ = "0.1.0"
