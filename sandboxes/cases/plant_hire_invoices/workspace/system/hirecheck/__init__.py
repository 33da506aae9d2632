"""Plant hire invoice checking for Calderstone Construction."""
