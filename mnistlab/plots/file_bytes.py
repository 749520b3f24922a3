"""A file's first bytes, with the header's fields coloured."""

import math
from collections.abc import Collection
from contextlib import suppress

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, Rectangle

from mnistlab._checks import require_whole
from mnistlab.errors import DataError
from mnistlab.idx import Field, read_header
from mnistlab.idx.streams import Source, unwrap
from mnistlab.plots.style import COLOURS, axes

_PER_ROW = 16


def annotated_bytes(
    source: Source, count: int = 48, *, highlight: Collection[int] = (), ax: Axes | None = None
) -> Axes:
    """Show the first `count` unpacked bytes in hexadecimal, outlining the `highlight` offsets."""
    require_whole("count", count, least=1)
    with unwrap(source) as stream:
        head, data = stream.head, stream.read(count)
    fields: list[Field] = []
    with suppress(DataError):  # A file with no sound header is still worth looking at.
        fields = read_header(head).fields()

    rows = max(1, math.ceil(len(data) / _PER_ROW))
    ax = axes(ax, 8, 0.75 + 0.36 * rows + 0.24 * math.ceil(len(fields) / 2))
    shades: dict[int, tuple[float, float, float, float]] = {}
    legend = []
    for number, field in enumerate(fields):
        shade = to_rgba(COLOURS[number % 6], 0.45)
        shades |= dict.fromkeys(range(field.offset, field.offset + len(field.data)), shade)
        legend.append(Patch(color=shade, label=f"{field.name}: {field.meaning}"))
    for offset, byte in enumerate(data):
        row, column = divmod(offset, _PER_ROW)
        edge = "black" if offset in highlight else "none"
        colour = shades.get(offset, "#f0f0f0")
        ax.add_patch(Rectangle((column - 0.46, row - 0.44), 0.92, 0.88, fc=colour, ec=edge, lw=2))
        ax.text(column, row, f"{byte:02x}", ha="center", va="center", family="monospace")

    ax.set(xlim=(-0.55, _PER_ROW - 0.45), ylim=(rows - 0.45, -0.55), ylabel="offset")
    ax.set_xticks(range(_PER_ROW), [f"+{column}" for column in range(_PER_ROW)])
    ax.set_yticks(range(rows), [str(row * _PER_ROW) for row in range(rows)])
    ax.set_xlabel("bytes after the row's offset")
    ax.xaxis.set_label_position("top")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    if legend:
        ax.legend(handles=legend, loc="upper left", bbox_to_anchor=(0, 0), ncols=2, frameon=False)
    return ax
