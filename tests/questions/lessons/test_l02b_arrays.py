import re
from textwrap import dedent

import numpy as np

from tests.questions.support import Solvers, numbers_in, option_with

solvers = Solvers("02b_arrays")


def laid_out(seen):
    """The paragraphs that are indented: code, or tables of numbers."""
    return [dedent(it) for it in seen.text.split("\n\n") if it.startswith("  ")]


def tables_in(seen):
    return [[numbers_in(line) for line in it.splitlines()] for it in laid_out(seen)]


def code_in(seen):
    return re.findall("`(.*?)`", seen.text)


def blank_arrays(seen):
    return [np.zeros(numbers_in(it)) for it in re.findall(r"shape (\(.*?\))", seen.text)]


@solvers.of("shape_after_reshaping")
def _(seen):
    return eval(code_in(seen)[-1], {"a": blank_arrays(seen)[0]}).shape


@solvers.of("which_block_is_filled")
def _(seen):
    page = np.zeros(numbers_in(seen.text)[:2])
    exec(laid_out(seen)[0], {"page": page})
    return next(it for it in seen.options if np.array_equal(it.values, page))


@solvers.of("writing_through_a_view")
def _(seen):
    exec(laid_out(seen)[0], names := {"np": np})
    return tuple(names["a"])


@solvers.of("totals_along_an_axis")
def _(seen):
    [rows] = tables_in(seen)
    return tuple(map(sum, zip(*rows, strict=True) if "axis=0" in seen.text else rows))


@solvers.of("where_each_row_peaks")
def _(seen):
    return tuple(row.index(max(row)) for row in tables_in(seen)[0])


@solvers.of("mean_of_a_mask")
def _(seen):
    _, ink, asked = code_in(seen)
    return eval(asked, {"ink": eval(ink)})


@solvers.of("picked_in_pairs")
def _(seen):
    [rows], indices = tables_in(seen), numbers_in(seen.text)
    return tuple(rows[row][column] for row, column in zip(indices[:3], indices[3:6], strict=True))


@solvers.of("do_the_shapes_fit")
def _(seen):
    a, b = blank_arrays(seen)
    try:
        total = a + np.arange(b.size).reshape(b.shape)
    except ValueError:
        return option_with(seen, "error")
    return option_with(seen, "Each row" if total[1, 0] != total[0, 0] else "Each column")


@solvers.of("each_row_by_its_own")
def _(seen):
    rows = dict(zip(["top", "middle", "bottom"], tables_in(seen)[0], strict=True))
    row = rows[re.search(r"(\w+) row of", seen.text)[1]]
    return tuple(value - max(row) for value in row)


@solvers.of("one_entry_of_a_product")
def _(seen):
    _, row, column = numbers_in(seen.text)[:3]
    return np.einsum("ik,kj", *tables_in(seen))[row, column]


@solvers.of("shape_with_a_transpose")
def _(seen):
    a, b = blank_arrays(seen)
    return eval(code_in(seen)[-1], {"a": a, "b": b}).shape


@solvers.of("which_example_overlaps_most")
def _(seen):
    return max(seen.options, key=lambda it: np.vdot(it.values, seen.picture.values))


TestQuestions = solvers.tests()
