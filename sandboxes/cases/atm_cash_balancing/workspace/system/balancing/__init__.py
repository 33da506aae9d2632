"""Cash-machine balancing for Wendmoor Savings Bank."""
