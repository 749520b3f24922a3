"""Lesson 00: one small exercise, on which to learn check, hint and solution."""

from mnistlab.exercises.definition import Probe, exercise, mistake


@exercise(
    "00_start_here",
    probes=[Probe(51), Probe(0), Probe(255), Probe(200)],
    hints=[
        "A byte of 0 should give 0, and a byte of 255 should give 1. Which division does both?",
        "Divide `byte` by the largest value that a byte can hold, using `/`, and return that.",
    ],
)
def ink_fraction(byte: int) -> float:
    """How much ink a pixel holds, from 0 (none) to 1 (full)."""
    return byte / 255


@mistake(ink_fraction, "divided by 256")
def _(byte: int) -> float:
    """A byte has 256 possible values, but they run from 0 to 255. Dividing by 256 means that
    full ink never quite reaches 1."""
    return byte / 256


@mistake(ink_fraction, "whole-number division")
def _(byte: int) -> float:
    """`//` throws the fraction away, so every grey pixel becomes 0. Use `/`."""
    return byte // 255


@mistake(ink_fraction, "a percentage")
def _(byte: int) -> float:
    """That runs from 0 to 100. The result should run from 0 to 1."""
    return 100 * byte / 255
