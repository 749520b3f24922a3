"""Numbers as a question writes them."""

from collections.abc import Iterable


def written(value: float | Iterable[float]) -> str:
    """A number with a true minus sign and no needless digits, or several in brackets."""
    if isinstance(value, Iterable):
        return f"({', '.join(map(written, value))})"
    return f"{round(value, 6) + 0:.12g}".replace("-", "−")


def term(value: float) -> str:
    """A number inside a sum or a product, where a negative one needs brackets."""
    return f"({written(value)})" if value < 0 else written(value)


def table(rows: Iterable[Iterable[float]]) -> str:
    """Rows of numbers in columns, indented so that a question keeps their layout."""
    cells = [[written(value) for value in row] for row in rows]
    width = max(len(cell) for row in cells for cell in row)
    return "\n".join("  " + "".join(cell.rjust(width + 2) for cell in row) for row in cells)
