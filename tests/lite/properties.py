"""Properties of the browser's loops. This file runs in the browser, which has no Hypothesis."""

import warnings

import numpy as np

FLOATS = ["float32", "float64"]
# Either side of the edges of a vector, a tile and a block.
SIZES = [0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 127, 128, 129, 255, 256, 257, 513]
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-40, 3e38]


def laid_out(values, generator):
    """The same values, with their axes in any order, and gaps or reversed steps along each."""
    steps = generator.choice([1, 1, 1, 2, 3, -1, -2], values.ndim)
    order = generator.permutation(values.ndim)
    room = np.full((np.abs(steps) * values.shape + 2)[order], 77, values.dtype)
    room = room.transpose(np.argsort(order))
    view = room[(*(slice(1, -1) for _ in steps),)][(*(slice(None, None, it) for it in steps),)]
    view[...] = values
    return view


def numpys_product(left, right):
    """Complex numbers still go through numpy's own loop."""
    return np.matmul(left.astype(complex), right.astype(complex)).real


def operands(generator, values):
    rows, depth, columns = generator.choice(SIZES, 3)
    columns = min(columns, 3_000_000 // max(1, rows * depth))
    stacks = [((), ()), ((), ()), ((2,), ()), ((), (3,)), ((2, 1), (2,))][generator.integers(5)]
    shapes = (*stacks[0], rows, depth), (*stacks[1], depth, columns)
    kind = generator.choice(FLOATS)
    return [laid_out(values(shape).astype(kind), generator) for shape in shapes]


def whole_numbers_multiply_exactly(generator):
    left, right = operands(generator, lambda shape: generator.integers(-9, 10, shape))
    if generator.random() < 0.2 and right.size:
        right = np.broadcast_to(right[..., :1, :], right.shape)
    expected = numpys_product(left, right)
    assert (left @ right).dtype == left.dtype
    assert np.array_equal(left @ right, expected)
    out = laid_out(np.full(expected.shape, np.nan, left.dtype), generator)
    np.matmul(left, right, out=out)
    assert np.array_equal(out, expected)
    out[...] = 77
    assert (out.base == 77).all(), "It wrote outside its result."


def fractions_differ_only_by_rounding(generator):
    left, right = operands(generator, generator.standard_normal)
    allowed = left.shape[-1] * np.finfo(left.dtype).eps * numpys_product(abs(left), abs(right))
    assert (abs(left @ right - numpys_product(left, right)) <= allowed).all()


def infinity_spoils_only_its_own_row_and_column(generator):
    left, right = np.ones((9, 40), kind := generator.choice(FLOATS)), np.ones((40, 11), kind)
    row, column = generator.integers(9), generator.integers(11)
    left[row, 3], right[39, column] = np.inf, np.nan
    expected = np.full((9, 11), 40.0)
    expected[row], expected[:, column] = np.inf, np.nan
    assert np.array_equal(left @ right, expected, equal_nan=True)


def dot_is_as_it_was(generator):
    size = generator.integers(1, 40)
    shapes = [(), (size,), (size, size), (2, size, size), (size + 1, size + 1)]
    kinds = generator.choice([*FLOATS, *FLOATS, "uint8", "int64", "bool", "complex128"], 2)
    left, right = (generator.integers(3, size=shapes[generator.integers(5)]) for _ in "lr")
    left, right = np.asarray(left, kinds[0]), np.asarray(right, kinds[1])

    def outcome(call):
        try:
            with warnings.catch_warnings(action="ignore"):  # numpy frowns on dot for stacks.
                result = call()
        except ValueError as error:
            return str(error)
        return result.dtype, result.tolist()

    expected = outcome(lambda: np.dot(left, right, out=None))  # A keyword leaves it to numpy.
    assert outcome(lambda: np.dot(left, right)) == outcome(lambda: left.dot(right)) == expected


def a_product_may_overwrite_its_own_operand(generator):
    square = generator.integers(-3, 4, (20, 20)).astype(generator.choice(FLOATS))
    expected = numpys_product(square, square)
    square @= square
    assert np.array_equal(square, expected)


def arithmetic_gives_the_same_bits(generator):
    names = ["add", "subtract", "multiply", "divide", "square", "sqrt"]
    function, kind = getattr(np, generator.choice(names)), generator.choice(FLOATS)
    size = generator.choice(SIZES)
    values = generator.choice([*SPECIAL, *generator.standard_normal(30)], size + 6).astype(kind)
    # Parts of one array, which may overlap each other and the result. One may be a single number.
    parts = [values[start : start + size] for start in generator.integers(6, size=function.nin + 1)]
    if function.nin == 2 and generator.random() < 0.4:
        parts[generator.integers(2)] = values[0].copy()
    with np.errstate(all="ignore"):
        gapped = (np.repeat(np.broadcast_to(it, size), 2)[::2] for it in parts[:-1])
        expected = function(*gapped)  # Gaps leave it to numpy.
        result = function(*parts[:-1], out=parts[-1])
    assert result[result == result].tobytes() == expected[expected == expected].tobytes()
    assert np.array_equal(np.isnan(result), np.isnan(expected))


def a_mask_multiplies_as_its_numbers_would(generator):
    shape = generator.choice(SIZES[:12], 2)
    values = generator.choice([*SPECIAL, 1.5, -2], shape).astype(generator.choice(FLOATS))
    values, mask = laid_out(values, generator), laid_out(generator.random(shape) < 0.5, generator)
    if generator.random() < 0.5:
        values, mask = values.copy(), mask.copy()
    with np.errstate(all="ignore"):
        expected = values * mask.astype(values.dtype)
        assert (values * True).dtype == values.dtype
        assert np.multiply(values, mask, dtype="float64").dtype == "float64"
        assert repr((values * mask).tolist()) == repr(expected.tolist())
        values *= mask
    assert (values.dtype, repr(values.tolist())) == (expected.dtype, repr(expected.tolist()))


def running_totals_are_as_they_were(generator):
    whole = generator.integers(9, size=generator.integers(1, 12, 2))
    for axis in (0, 1, None):
        for total in (np.sum, np.cumsum):
            floats = whole.astype(generator.choice(FLOATS))
            assert np.array_equal(total(floats, axis), total(whole, axis))


def hold(name, examples):
    for seed in range(examples):
        try:
            globals()[name](np.random.default_rng(seed))
        except AssertionError as error:
            return f"It fails with the seed {seed}. {error}"
    return "It holds."
