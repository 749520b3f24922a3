"""The errors raised for bad input. Each says what is wrong, where, and what to do."""

from numbers import Integral, Real
from typing import Any


class MnistlabError(Exception):
    """The base of every error that mnistlab raises for bad input."""


class DataError(MnistlabError, ValueError):
    """A file or an array does not hold what it must."""


class SettingError(MnistlabError, ValueError):
    """An argument has a value that cannot work."""


class OutOfRangeError(MnistlabError, IndexError):
    """An index points outside the data."""


class FileError(MnistlabError, OSError):
    """A file cannot be found, opened, written or downloaded."""


class LimitError(MnistlabError):
    """The input is larger than a stated limit, or than this computer's memory."""


class BackendError(MnistlabError):
    """The backend that was asked for cannot run here."""


class DivergedError(MnistlabError):
    """Training blew up instead of settling down."""


def require_whole(name: str, value: Any, *, least: int) -> None:
    """Refuse a setting that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def require_fraction(name: str, value: Any) -> None:
    """Refuse a setting outside 0 <= value < 1."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise SettingError(f"{name} must be at least 0 and below 1, not {value!r}.")


def require_choice(name: str, value: Any, choices: Any) -> None:
    """Refuse a setting that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def require_index(index: Any, length: int, owner: str) -> int:
    """Return `index` counted from the front, or refuse it if `owner` has no such item."""
    if not isinstance(index, Integral):
        raise SettingError(f"An index into {owner} must be a whole number, not {index!r}.")
    if not -length <= int(index) < length:
        advice = f"Use 0 to {length - 1:,}." if length else "It is empty."
        raise OutOfRangeError(f"Index {index} is outside {owner}, of length {length:,}. {advice}")
    return int(index) % length
