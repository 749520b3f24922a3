"""The rule that each kind of crash has broken, in a beginner's words."""

# For each kind of crash: what Python's message holds, and the rule that was broken.
RULES = {
    "matmul: Input operand . does not have enough": (
        "`@` needs an array on each side, and a single number is not one. To scale by a number, "
        "use `*`."
    ),
    "mismatch in its core dimension|not aligned": (
        "For a matrix product the middle sizes must agree: the last size on the left, and the "
        "first on the right."
    ),
    "with a sequence.$": "One place holds one number, and what you store here is a whole array.",
    "broadcast input|shape mismatch: value|non-broadcastable output": (
        "What you store must have the shape of the place that you store it in."
    ),
    "broadcast together": (
        "These shapes do not fit together. Shapes are lined up from the right, and each pair of "
        "sizes must be equal, or one of them must be 1."
    ),
    "inhomogeneous|same shape|must match exactly|same number of dim": (
        "Pieces can be joined into one array only if their shapes match. If they are several "
        "results of a function, give each a name of its own, and work with one at a time."
    ),
    "truth value of an": (
        "An array holds many values, but just one is needed here. A count must be one number, and "
        "`if`, `and`, `or`, `not` and Python's own `max` and `min` need one True or False."
    ),
    "arrays can be converted to|must be real number, not": (
        "This takes one number at a time, as `float`, `int` and everything in `math` do. For a "
        "whole array, use `.astype` or numpy's function."
    ),
    "missing .* required|takes from [2-9].* but 1 (was|were) given": (
        "The function needs more arguments than it is given here."
    ),
    "as a data type|takes .* positional argument.* (were|was) given|by name .* and position": (
        "It was given more arguments than it expects. Values that belong together, such as a "
        "shape or a pair, go in one tuple with brackets of its own."
    ),
    "takes exactly one argument": (
        "It takes one thing. To give it a pair, put brackets of their own round the two."
    ),
    "unexpected keyword|multiple values for|expected at (most|least)": (
        "The arguments do not match those that the function takes."
    ),
    "only integer scalar arrays": (
        "One whole number is needed here. A list cannot be indexed by an array, and an array "
        "cannot be a count."
    ),
    "cannot be interpreted as an integer|indices must be|valid indices|used as indices must": (
        "A position, a size or a count must be a whole number. `/` always gives a float; `//` "
        "keeps whole numbers whole, and `round` makes one from a float."
    ),
    "values to unpack|cannot unpack": (
        "There must be exactly as many values as there are names to take them."
    ),
    "too many indices|invalid index to scalar": "There are more indices than it has axes.",
    "boolean index did not match": "A mask needs one True or False for each entry along its axis.",
    "axis .* is out of bounds": "It has no such axis. Axes are counted from 0.",
    "Python integer .* out of bounds|must be in range\\(0, 256\\)": (
        "A byte holds only 0 to 255, and this number does not fit in one."
    ),
    "out of (range|bounds)": (
        "That position is past the end. Positions count from 0, so the last is one less than the "
        "length."
    ),
    "cannot reshape": (
        "`reshape` keeps every value, so the new sizes must multiply to the number of values that "
        "there are."
    ),
    "Cannot cast ufunc": (
        "An operation in place keeps the array's type, and an array of whole numbers cannot hold "
        "this result."
    ),
    "unpack.* requires a buffer|buffer size must be a multiple|buffer is smaller": (
        "The number of bytes must be exactly what the format or the type asks for."
    ),
    "bad char in struct": (
        "The format holds a character that `struct` does not know. Braces are filled in only in "
        "an f-string."
    ),
    "pack expected|required argument is not": (
        "The format must ask for as many numbers as are given, and each number must be an "
        "argument of its own."
    ),
    "format requires|int too (big|large)|out of range for": (
        "This number does not fit in the bytes that the format gives it."
    ),
    "device array|host and device": (
        "One of these is on the host and the other on the device. Move one first."
    ),
    "invalid literal|could not convert string": "This text does not spell a number.",
    "zero-size array|empty sequence|iterable argument is empty": (
        "There are no values here to choose from."
    ),
    "by zero": "Nothing can be divided by zero.",
    "math (domain|range) error|expected a (positive|nonnegative) input": (
        "The number is outside what this function can take."
    ),
    "'(list|tuple)' object has no attribute": (
        "A list or a tuple is not an array, and does not have an array's methods. If it holds "
        "several results of a function, give each a name of its own."
    ),
    "has no attribute": (
        "It has nothing of that name. Check the spelling, and that this is the kind of value that "
        "you think it is."
    ),
    "is not callable": (
        "Round brackets after a value call it, and this is no function. `.T` and `.shape` take "
        "none, square brackets pick an item, and a product needs its `*`."
    ),
    "is not subscriptable": "Square brackets pick an item, and this has no items.",
    "is not (a container or )?iterable|iteration over a 0-d|has no len|len\\(\\) of unsized": (
        "This needs a collection of things. To count up to a number, use `range`."
    ),
    "support item (assignment|deletion)|read-only": "This value cannot be changed. Make a new one.",
    "bytes-like object|string argument without|cannot convert .* to bytes|object has no buffer": (
        "Bytes are needed here, and this is something else."
    ),
    "Not a gzipped file": "These bytes are not wrapped in gzip, so they cannot be unwrapped.",
    "unhashable": "A list or an array cannot be a dictionary's key, or an item of a set.",
    "negative dimensions|negative values|must not be zero|low >= high|only specify one unknown": (
        "These numbers do not make a possible size or range."
    ),
    "data type .* not understood": "numpy knows no type of that name.",
    "cannot convert float|to negative integer powers": "This cannot be made a whole number.",
    "not in list|not found|pop from empty": "What is looked for here is not in the collection.",
    "(unsupported|bad) operand|concatenate|can't (concat|multiply)|not supported|contain a loop": (
        "This operation does not work on these kinds of value."
    ),
    "must derive from BaseException": "`raise` is for errors. Hand a result back with `return`.",
    "recursion depth": "The function keeps calling itself, and never reaches a case that ends it.",
}
UNCALLED = "A function or a method runs only when brackets follow its name."
NONE = (
    "None is what you get from a function that ends without `return`, and from a method that works "
    "in place, such as `append`, `sort` or `shuffle`."
)
