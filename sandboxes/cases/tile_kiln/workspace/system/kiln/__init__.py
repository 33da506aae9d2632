"""Loading and firing the shuttle kiln at Marlcombe Tile Works."""
