"""The pages on which a person plays a run. They act through the REST endpoints that agents use."""
