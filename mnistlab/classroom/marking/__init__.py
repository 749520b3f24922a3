"""Marking: taking notebooks in, having them run, and entering their marks in the gradebook."""


def restore_checker() -> None:
    """The stored test cells of earlier courses call this. It has nothing left to do."""
