"""Notebooks as files: their cells, the code in those, and the worked lessons that ship here."""
