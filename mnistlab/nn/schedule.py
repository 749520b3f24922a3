"""Schedules: what share of the learning rate to use, given how far along training is (0 to 1)."""

from collections.abc import Callable

Schedule = Callable[[float], float]


def warmup_and_decay(progress: float, warmup: float = 0.1) -> float:
    """Climb from 0 to 1 during the warm-up, then descend in a straight line to 0.

    Early gradients are large and erratic, so the first steps are careful. The last steps are
    small so that the weights settle into a minimum, rather than bounce around it.
    """
    if progress < warmup:
        return progress / warmup
    return (1 - progress) / (1 - warmup)


def constant(progress: float) -> float:
    """The full rate from start to end."""
    return 1.0
