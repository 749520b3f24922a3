"""Marking: taking notebooks in, running them, and entering their marks in the gradebook.

Each test cell of a course imports `restore_checker` from here, so nothing slow is imported with it.
"""

from mnistlab.classroom.marking.checker import restore_checker

__all__ = ["restore_checker"]
