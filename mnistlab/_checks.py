"""Refusing a setting that cannot work, with its name and what it may be."""

import math
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from mnistlab._limits import limits
from mnistlab.errors import OutOfRangeError, SettingError


def require_whole(name: str, value: Any, *, least: int) -> None:
    """Refuse a setting that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def require_fraction(name: str, value: Any) -> None:
    """Refuse a setting outside 0 <= value < 1."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise SettingError(f"{name} must be at least 0 and below 1, not {value!r}.")


def require_positive(name: str, value: Any) -> None:
    """Refuse a setting that is not a finite number above 0."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise SettingError(f"{name} must be above 0, not {value!r}.")


def require_choice(name: str, value: Any, choices: Any) -> None:
    """Refuse a setting that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def require_network(sizes: Any, dropout: Any, seed: Any, dtype: Any) -> None:
    """Refuse settings that make no network, or one that is over the limits."""
    if np.ndim(sizes) != 1 or len(sizes) < 2:
        raise SettingError(f"sizes must run from inputs to classes, as [784, 10]: {sizes!r}.")
    for size in sizes:
        require_whole("Each layer size", size, least=1)
    require_fraction("dropout", dropout)
    require_whole("seed", seed, least=0)
    require_choice("dtype", dtype, ("float32", "float64"))
    sizes = tuple(map(int, sizes))
    limits.enforce("classes", sizes[-1], "That network")
    weights = sum(inputs * outputs for inputs, outputs in pairwise(sizes))
    limits.enforce("unpacked_bytes", 4 * weights, f"a network of sizes {sizes}")


def require_index(index: Any, length: int, owner: str) -> int:
    """Return `index` counted from the front, or refuse it if `owner` has no such item."""
    if not isinstance(index, Integral):
        raise SettingError(f"An index into {owner} must be a whole number, not {index!r}.")
    if not -length <= int(index) < length:
        advice = f"Use 0 to {length - 1:,}." if length else "It is empty."
        raise OutOfRangeError(f"Index {index} is outside {owner}, of length {length:,}. {advice}")
    return int(index) % length
