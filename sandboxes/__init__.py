"""The customer's world: cases, isolation, snapshots, routers and the model gateway."""
