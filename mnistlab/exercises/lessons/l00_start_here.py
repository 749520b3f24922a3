"""Lesson 00: one small exercise, on which to learn check, hint and solution."""

import numpy as np

from mnistlab.exercises.definition import Probe, exercise, mistake


@exercise(
    "00_start_here",
    probes=[
        *map(Probe, (51, 0, 255, 200)),
        Probe(np.array([0, 51, 255]), edge=True, note="several pixels at once"),
        Probe(1),
        Probe(np.array([[3, 254]], dtype=np.uint8), edge=True, note="an image of bytes"),
    ],
    hints=[
        "A byte of 0 should give 0, and a byte of 255 should give 1. Which division does both?",
        "Divide `byte` by the largest value that a byte can hold, using `/`, and return that.",
    ],
)
def ink_fraction(byte: int) -> float:
    """How much ink a pixel holds, from 0 (none) to 1 (full)."""
    return byte / 255


@mistake(ink_fraction, "one pixel only")
def _(byte: int) -> float:
    """That is right for one byte, but we are about to give it a whole image, on which `if`,
    `float` and `/=` all fail. Plain division, with `/`, works for both."""
    return float(byte) / 255


@mistake(ink_fraction, "a percentage")
def _(byte: int) -> float:
    """That runs from 0 to 100. The result should run from 0 to 1."""
    return 100 * byte / 255
