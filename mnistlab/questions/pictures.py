"""A picture in a question. It is plain numbers, so it can also be given in words."""

import io
from base64 import b64encode
from typing import Any

import numpy as np

from mnistlab.errors import SettingError
from mnistlab.questions.wording import written

_MOST_READ_OUT = 8  # Values of a curve, in its description.


class Picture:
    """A row of numbers, drawn as a curve, or a table of them, drawn as an image.

    An image is white ink on black, unless it has negative numbers: those are blue, and positive
    ones red. `caption` goes above it.
    """

    def __init__(self, values: Any, caption: str = "") -> None:
        self.values, self.caption = np.array(values, dtype=float), caption
        if self.values.ndim not in (1, 2) or not self.values.size:
            raise SettingError(f"A picture needs a row or a table, not shape {self.values.shape}.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and np.array_equal(self.values, other.values)

    def __str__(self) -> str:
        rounded = self.values.round(2)
        if rounded.ndim == 2:
            words = f"an image whose rows are {', '.join(map(written, rounded))}"
        else:
            count = min(len(rounded), _MOST_READ_OUT)
            places = np.linspace(0, len(rounded) - 1, count).round().astype(int)
            words = f"a curve through {written(rounded[places])}"
        return f"{self.caption}: {words}" if self.caption else words

    def address(self) -> str:
        """The drawing, as a data address for an `img`."""
        from matplotlib.figure import Figure

        is_curve = self.values.ndim == 1
        figure = Figure((2.4, 1.7) if is_curve else (1.5, 1.5), layout="constrained")
        ax, reach = figure.subplots(), float(np.abs(self.values).max()) or 1
        ax.set_title(self.caption, size=9, parse_math=False)
        if is_curve:
            ax.plot(self.values)
            ax.tick_params(labelsize=9)
        else:
            colours, least = ("RdBu_r", -reach) if self.values.min() < 0 else ("gray", 0)
            # Lines between a few large pixels let them be counted.
            lines = "#888888" if max(self.values.shape) <= 12 else "none"
            ax.pcolormesh(self.values[::-1], cmap=colours, vmin=least, vmax=reach, ec=lines, lw=0.5)
            ax.set(xticks=[], yticks=[], aspect="equal")
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=80)
        return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
