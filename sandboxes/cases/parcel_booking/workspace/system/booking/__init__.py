"""Books carrier collections for packed consignments."""
