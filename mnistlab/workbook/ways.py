"""The three ways through the course."""

from typing import NamedTuple

from mnistlab.exercises.lessons import AFTERNOON


class Way(NamedTuple):
    """A way, a beginner's hours for it, and what it gives. No `lessons` means 0 to 12, in full."""

    name: str
    hours: float
    reward: str
    lessons: tuple[str, ...] = ()


WAYS = [
    Way("The afternoon", 4.5, "a network of your own that reads your drawing", (AFTERNOON,)),
    Way(
        "The derivation",
        15,
        "the reason for every step, with no calculus assumed",
        ("00_start_here", "02b_arrays", "04_scores_and_loss", "05_gradients", "06_backpropagation"),
    ),
    Way("Everything", 53, "file formats, debugging, GPUs, convolution and a project"),
]
