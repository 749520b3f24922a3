"""A batch as it was handed in: its files, what their names say, and which notebook counts."""
