"""Every kind of event. Each module here holds the events of one concern."""
