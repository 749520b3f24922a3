"""How large an input may be. The limits sit above every real dataset, and can be raised."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mnistlab.errors import LimitError, SettingError


@dataclass(slots=True)
class Limits:
    """Raise one with `mnistlab.limits.unpacked_bytes = ...`, or in the environment.

    The variable for a limit is its name in capitals after `MNISTLAB_MAX_`, and it wins.
    """

    unpacked_bytes: int = 16 * 2**30
    compression_layers: int = 3
    archive_members: int = 1_000_000
    picture_pixels: int = 250_000_000
    classes: int = 65_536

    def _allowed(self, name: str) -> int:
        variable = f"MNISTLAB_MAX_{name.upper()}"
        try:
            return int(os.environ.get(variable, getattr(self, name)))
        except ValueError:
            raise SettingError(f"{variable} must be a whole number.") from None

    def enforce(self, name: str, amount: int, owner: str) -> None:
        """Refuse `owner` if `amount` is over the limit called `name`."""
        allowed = self._allowed(name)
        if amount > allowed:
            raise LimitError(
                f"{owner} needs {amount:,} {name.replace('_', ' ')}, and the limit is "
                f"{allowed:,}. If you trust it, raise mnistlab.limits.{name} or set the "
                f"environment variable MNISTLAB_MAX_{name.upper()}."
            )


limits = Limits()


@contextmanager
def enough_memory(owner: str, remedy: str = "use less data") -> Iterator[None]:
    """Turn running out of memory into an error that says who needed it."""
    try:
        yield
    except MemoryError as error:
        if type(error).__module__.startswith("cupy"):
            remedy += ". It is the GPU that is full, so the numpy backend (--backend numpy) may do"
        raise LimitError(
            f"There is not enough memory for {owner}. Close other programs, or {remedy}."
        ) from None
