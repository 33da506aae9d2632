"""From work to events: runs, agents, campaigns, and the doors that participants use."""
