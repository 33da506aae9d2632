"""What all REST endpoints share: authentication, roles, idempotency keys, errors and limits."""
