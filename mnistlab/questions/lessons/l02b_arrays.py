"""Lesson 02b: what a line of numpy does, to arrays small enough for a pencil."""

from random import Random

import numpy as np

from mnistlab.backend import Array
from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import table, written

LESSON = "02b_arrays"


def _all_different(random: Random, rows: int, columns: int, below: int = 10) -> Array:
    return np.reshape(random.sample(range(1, below), rows * columns), (rows, columns))


def _typed(values: Array) -> tuple[float, ...]:
    return tuple(values.tolist())


@question(LESSON)
def shape_after_reshaping(random: Random) -> Question:
    width, pieces, rows = random.randint(2, 5), random.randint(2, 4), random.randint(2, 6)
    columns = width * pieces
    count = rows * columns
    return Question(
        f"`a` has the shape ({rows}, {columns}). What is the shape of `a.reshape(-1, {width})`? "
        "Type its sizes, with a comma between them.",
        (count // width, width),
        f"There are {rows} × {columns} = {count} numbers. Cut into rows of {width}, they make "
        f"{count} / {width} = {count // width} rows.",
        [
            Misconception(
                "-1 keeps the old size",
                (rows, width),
                f"That has room for only {rows * width} of the {count} numbers. -1 stands for "
                "whatever size uses them all.",
            ),
            Misconception(
                "sizes swapped",
                (width, count // width),
                f"The sizes stay in the order that you gave, so {width} is the number of columns.",
            ),
            Misconception(
                "only one row cut",
                (pieces, width),
                f"One old row makes {pieces} new ones, but `a` has {rows} rows to cut.",
            ),
            Misconception(
                "-1 as a size", (-1, width), "No size is negative. numpy works out what -1 must be."
            ),
        ],
    )


@question(LESSON)
def which_block_is_filled(random: Random) -> Question:
    top, left = random.sample([1, 2, 3], 2)
    bottom, right = random.randint(top + 1, 4), random.randint(left + 1, 4)

    def filled(rows: slice, columns: slice) -> Picture:
        page = np.zeros((5, 5))
        page[rows, columns] = 1
        return Picture(page)

    return Question(
        "`page` is 5 rows by 5 columns of zeros, which are drawn black. Which picture shows it "
        f"after this line? A 1 is drawn white.\n\n  page[{top}:{bottom}, {left}:{right}] = 1",
        filled(slice(top, bottom), slice(left, right)),
        f"Count from 0 at the top left. The rows start at {top} and stop before {bottom}, and the "
        f"columns start at {left} and stop before {right}.",
        [
            Misconception(
                "columns first",
                filled(slice(left, right), slice(top, bottom)),
                "The rows come before the comma. It is down and then across, unlike x and y.",
            ),
            Misconception(
                "stop included",
                filled(slice(top, bottom + 1), slice(left, right + 1)),
                "A slice stops just before its second number.",
            ),
            Misconception(
                "counted from 1",
                filled(slice(top - 1, bottom - 1), slice(left - 1, right - 1)),
                "The top row is row 0, and the first column is column 0.",
            ),
        ],
    )


@question(LESSON)
def writing_through_a_view(random: Random) -> Question:
    values = random.sample(range(1, 10), 4)
    viewed, copied = random.sample([1, 2, 3], 2)
    first, second = random.sample([20, 30, 40, 50], 2)

    def after(changes: dict[int, int]) -> tuple[float, ...]:
        return tuple(changes.get(place, value) for place, value in enumerate(values))

    return Question(
        "What four numbers does `a` hold after these lines? Type them with commas between.\n\n"
        f"  a = np.array({values})\n  b = a[{viewed}:]\n  c = a[{copied}:].copy()\n"
        f"  b[0] = {first}\n  c[0] = {second}",
        after({viewed: first}),
        f"`b` is a view that starts at position {viewed}, so `b[0]` is `a[{viewed}]` itself. `c` "
        f"has values of its own. That leaves {written(after({viewed: first}))}.",
        [
            Misconception(
                "a slice taken for a copy",
                after({}),
                "That is true of a list. A slice of an array is a view of the same values.",
            ),
            Misconception(
                "a copy taken for a view",
                after({viewed: first, copied: second}),
                "`c` was copied, so nothing that is done to it can reach `a`.",
            ),
            Misconception(
                "the view's start forgotten",
                after({0: first}),
                f"`b` counts from its own start, which is position {viewed} of `a`.",
            ),
        ],
    )


@question(LESSON)
def totals_along_an_axis(random: Random) -> Question:
    values, axis = _all_different(random, *random.choice([(2, 3), (3, 2)])), random.randrange(2)
    totals, line = _typed(values.sum(axis=axis)), ("column", "row")[axis]
    return Question(
        f"Here is the array `a`. What is `a.sum(axis={axis})`? If it is several numbers, type them "
        f"with commas between.\n\n{table(values)}",
        totals,
        f"The shape is {values.shape}. Axis {axis} disappears, which leaves {len(totals)} totals, "
        f"one for each {line}: {written(totals)}.",
        [
            Misconception(
                "the named axis kept",
                _typed(values.sum(axis=1 - axis)),
                f"The axis that you name is the one that disappears, so you add "
                f"{('down', 'across')[axis]} each {line}.",
            ),
            Misconception(
                "axis ignored", (int(values.sum()),), "That is `a.sum()`, with no axis given."
            ),
            Misconception(
                "axis as a position",
                (int(values[axis].sum()),),
                f"That is the total of row {axis}. An axis is a direction, and not a position.",
            ),
        ],
    )


@question(LESSON)
def where_each_row_peaks(random: Random) -> Question:
    values = _all_different(random, 3, 4, below=40)
    places = values.argmax(axis=1)
    return Question(
        "Here is the array `scores`. What is `scores.argmax(axis=1)`? Type the numbers with "
        f"commas between.\n\n{table(values)}",
        _typed(places),
        f"The rows' largest values are {written(values.max(axis=1))}. Counting from 0, they are in "
        f"the columns {written(places)}.",
        [
            Misconception(
                "value for position",
                _typed(values.max(axis=1)),
                "Those are the largest values, which `max` gives. `argmax` says where they are.",
            ),
            Misconception("counted from 1", _typed(places + 1), "The first column is column 0."),
            Misconception(
                "down the columns",
                _typed(values.argmax(axis=0)),
                "Axis 1 runs across, and disappears. That leaves one answer for each row.",
            ),
        ],
    )


@question(LESSON)
def mean_of_a_mask(random: Random) -> Question:
    values = random.sample(range(0, 100, 10), 5)
    level = random.choice(sorted(values)[:-1])
    above = [value for value in values if value > level]
    return Question(
        f"`ink` is `np.array({values})`. What is `(ink > {level}).mean()`?",
        len(above) / 5,
        f"The mask is `{[value > level for value in values]}`. Each `True` counts as 1, so its "
        f"mean is {len(above)} / 5 = {len(above) / 5}.",
        [
            Misconception(
                "mean of the values",
                sum(above) / len(above),
                "That is the mean of the values that pass. A mask holds only `True` and `False`.",
            ),
            Misconception(
                "count for share",
                len(above),
                "That is the mask's sum. The mean divides it by the number of places.",
            ),
            Misconception(
                "level included", (len(above) + 1) / 5, f"{level} is not greater than itself."
            ),
        ],
    )


@question(LESSON)
def picked_in_pairs(random: Random) -> Question:
    values, down = _all_different(random, 3, 3), np.arange(3)
    across = np.array(random.choices(range(3), k=3))
    singles = ", ".join(f"`a[{row}, {across[row]}]`" for row in down)
    return Question(
        "Here is the array `a`. `down` is `np.array([0, 1, 2])`, and `across` is "
        f"`np.array({across.tolist()})`. What is `a[down, across]`? Type the numbers with commas "
        f"between.\n\n{table(values)}",
        _typed(values[down, across]),
        f"Take the two arrays in pairs: {singles}. Those are {written(values[down, across])}.",
        [
            Misconception(
                "column first",
                _typed(values[across, down]),
                "In each pair, the number from before the comma is the row.",
            ),
            Misconception(
                "every row with every column",
                _typed(values[:, across].ravel()),
                "Each row number goes only with its own partner, so three pairs pick three values.",
            ),
            Misconception(
                "all from the top row",
                _typed(values[0, across]),
                "Those are all in row 0. The row moves on with each pair too.",
            ),
        ],
    )


@question(LESSON)
def do_the_shapes_fit(random: Random) -> Question:
    rows, columns = random.sample(range(2, 8), 2)
    by_row = "Each row of `a` gets a number of its own from `b`."
    by_column = "Each column of `a` gets a number of its own from `b`."
    error = "There is an error, because the two shapes do not fit."
    shape, answer, meeting = random.choice(
        [
            ((columns,), by_column, f"{columns} meets {columns}, and `b` is repeated downwards"),
            ((rows, 1), by_row, f"{rows} meets {rows}, and the 1 is repeated across"),
            ((rows,), error, f"{columns} meets {rows}. They differ, and neither is 1"),
        ]
    )
    wrong = [
        Misconception(
            "a vector taken for a column",
            by_row,
            f"That needs a column, of shape ({rows}, 1). A plain vector lies flat.",
        ),
        Misconception(
            "the wrong size matched",
            by_column,
            f"That needs {columns} numbers lying flat, one for each column, and `b` has {rows}.",
        ),
        Misconception(
            "only equal shapes fit",
            error,
            "The shapes need not be equal. Where a size is 1 or is missing, numpy repeats `b`.",
        ),
    ]
    return Question(
        f"`a` has the shape ({rows}, {columns}), and `b` the shape {shape}. What happens in "
        "`a + b`?",
        answer,
        f"Line the shapes up on the right: {meeting}.",
        [it for it in wrong if it.answer != answer],
    )


@question(LESSON)
def each_row_by_its_own(random: Random) -> Question:
    values, row = _all_different(random, 3, 3), random.randrange(3)
    largest = values.max(axis=1)
    own = _typed(values[row] - largest[row])
    return Question(
        f"Here is the array `a`. What is the {('top', 'middle', 'bottom')[row]} row of "
        "`a - a.max(axis=1, keepdims=True)`? Type three numbers, with commas between."
        f"\n\n{table(values)}",
        own,
        f"The rows' largest values, {written(largest)}, stand in a column. So all of this row "
        f"loses {largest[row]}, which leaves {written(own)}.",
        [
            Misconception(
                "lying flat",
                _typed(values[row] - largest),
                "That is what happens without `keepdims`. With it, the largest values stand in a "
                "column, and each meets only its own row.",
            ),
            Misconception(
                "largest of each column",
                _typed(values[row] - values.max(axis=0)),
                "Axis 1 runs across, so `max` finds the largest of each row.",
            ),
            Misconception(
                "largest of all",
                _typed(values[row] - values.max()),
                "That is the largest of the whole array. With an axis, each row has its own.",
            ),
        ],
    )


@question(LESSON)
def one_entry_of_a_product(random: Random) -> Question:
    left, right = (np.reshape(random.choices(range(5), k=9), (3, 3)) for _ in range(2))
    row, column = random.sample(range(3), 2)
    across, down = left[row], right[:, column]
    products = " + ".join(f"{a} × {b}" for a, b in zip(across, down, strict=True))
    return Question(
        f"Counting from 0, what is in row {row} and column {column} of `a @ b`? Here is `a`:\n\n"
        f"{table(left)}\n\nAnd here is `b`:\n\n{table(right)}",
        int(across @ down),
        f"Row {row} of `a` meets column {column} of `b`: {products} = {across @ down}.",
        [
            Misconception(
                "element-wise",
                int(left[row, column] * right[row, column]),
                "That is `a * b`. With `@`, an entry takes a whole row and a whole column.",
            ),
            Misconception(
                "row with row",
                int(across @ right[column]),
                "The right-hand matrix gives a column, so read down `b`.",
            ),
            Misconception(
                "row and column swapped",
                int(left[column] @ right[:, row]),
                f"That is row {column} and column {row}. The row number chooses from `a`.",
            ),
        ],
    )


@question(LESSON)
def shape_with_a_transpose(random: Random) -> Question:
    shared, first, second = random.sample([2, 3, 5, 8, 10, 32], 3)
    code, left, right = random.choice(
        [
            ("a @ b.T", (first, shared), (second, shared)),
            ("a.T @ b", (shared, first), (shared, second)),
        ]
    )
    return Question(
        f"`a` has the shape {left}, and `b` the shape {right}. What is the shape of `{code}`? Type "
        "its sizes, with a comma between them.",
        (first, second),
        f"`.T` swaps the two sizes, so this is ({first}, {shared}) @ ({shared}, {second}). The "
        f"inner sizes disappear, which leaves ({first}, {second}).",
        [
            Misconception(
                "turned round",
                (second, first),
                "The left side gives the result its rows. `.T` turns only the array before it.",
            ),
            Misconception(
                "inner sizes kept",
                (shared, shared),
                "The two equal sizes are the ones that are summed away.",
            ),
            Misconception(
                "the left side's shape",
                (first, shared),
                "The result has a column for each column of the right side.",
            ),
        ],
    )


@question(LESSON)
def which_example_overlaps_most(random: Random) -> Question:
    places = random.sample(range(16), 16)
    inked, blank = places[:4], places[4:]

    def drawn(ink: list[int]) -> Picture:
        return Picture(np.isin(np.arange(16), ink).reshape(4, 4))

    return Question(
        "In these pictures, white is ink and counts as 1, and black is 0. Which of the three "
        "examples has the largest dot product with the image?",
        drawn(inked + blank[:8]),
        "A dot product counts the pixels that are white in both. The example with the most ink "
        "covers all 4 of the image's, and its other ink costs it nothing.",
        [
            Misconception(
                "the most alike",
                drawn(inked[:3]),
                "It is the most like the image, but it shares only 3 white pixels with it.",
            ),
            Misconception(
                "the same amount of ink",
                drawn(inked[:2] + blank[:2]),
                "It has as much ink as the image, but only 2 of its pixels are in the same places.",
            ),
        ],
        picture=Picture(drawn(inked).values, "the image"),
    )
