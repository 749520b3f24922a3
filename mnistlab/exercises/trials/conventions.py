"""Other people's conventions, for which an answer may be sound. None is tied to one exercise."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mnistlab.exercises.definition import Exercise, Function
from mnistlab.exercises.trials.versions import Form

Change = Callable[[Any], Any]


def _each(change: Change) -> Change:
    """`change`, for every number or array in a result."""

    def changed(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(changed, value))
        return change(value)

    return changed


_transposed = _each(lambda value: value.T if np.ndim(value) == 2 else value)

# What an answer may do to a right result, and what to say about that.
_TO_THE_RESULT: dict[str, tuple[Change, str]] = {
    "a percentage": (_each(lambda it: it * 100.0), "Yours is 100 times too large. Return shares."),
    "scaled to 0..1": (
        _each(lambda it: it / 255),
        "Yours is divided by 255. This task leaves the pixels on the scale that they came on.",
    ),
    "the wrong sign": (_each(lambda it: it * -1.0), "Yours has the opposite sign throughout."),
    "signs dropped": (_each(abs), "Yours has lost its minus signs, and they are needed."),
    "counted from 1": (
        _each(lambda it: it + 1 if np.asarray(it).dtype.kind == "i" else it),
        "Yours is too large by 1 throughout. Positions count from 0.",
    ),
    "fractions lost": (
        _each(np.trunc),
        "Yours is cut down to whole numbers, as `int`, `//` or an array of integers does.",
    ),
    "rounded": (_each(np.round), "Yours is rounded to whole numbers. Keep the fractions."),
    "transposed": (_transposed, "Yours has its rows and columns the other way round."),
    "flattened": (np.ravel, "Yours is one flat row. It should keep the shape that the task gives."),
    "in reverse order": (lambda it: it[::-1], "Yours is in the opposite order."),
}


def general_forms(exercise: Exercise) -> list[Form]:
    """The changes to a result that any exercise's answer may make."""

    def after(change: Change) -> Callable[[Function], Function]:
        return lambda inner: lambda *arguments: change(inner(*arguments))

    forms = _TO_THE_RESULT.items() if not exercise.observe else ()
    return [Form(name, text, wrap=after(it), is_general=True) for name, (it, text) in forms]


def adaptations(exercise: Exercise, answer: Function) -> Iterator[tuple[Form, Function]]:
    """Each convention that the answer may follow, with the answer adapted from that to ours."""
    names = exercise.parameters

    def adapted(turned: set[str], *results: Change, one_hot: bool = False) -> Function:
        def function(*arguments: Any) -> Any:
            given = dict(zip(names, arguments, strict=False))
            if one_hot:
                given["labels"] = np.eye(given["logits"].shape[1])[given["labels"]]
            result = answer(*(_transposed(it) if n in turned else it for n, it in given.items()))
            return results[0](result) if results else result

        return function

    def like_the_weights(result: Any) -> Any:
        """Weights and their gradients: all but the first item of a tuple, or a list of pairs."""
        if isinstance(result, tuple):
            return result[0], *_transposed(result[1:])
        return _transposed(result) if isinstance(result, list) else result

    if (weights := {"weights", "layers"} & {*names}) and "x" in names:
        yield _OUTPUTS_FIRST, adapted(weights)
        yield _OUTPUTS_FIRST, adapted(weights, like_the_weights)
    if {"x", "logits", "rows"} & {*names}:
        yield _IN_COLUMNS, adapted({*names}, _transposed)
    if {"logits", "labels"} <= {*names}:
        yield _ONE_HOT, adapted(set(), one_hot=True)


_OUTPUTS_FIRST = Form(
    "weights as (outputs, inputs)",
    "Your code is written for weights with a row for each output, as PyTorch keeps them. Ours are "
    "(inputs, outputs), with a column for each output, so a layer is `x @ weights`.",
)
_IN_COLUMNS = Form(
    "examples in columns",
    "Your code is written for tables with an example in each column, as some courses keep them. "
    "Ours have an example in each row, so the batch is axis 0.",
)
_ONE_HOT = Form(
    "one-hot labels expected",
    "Your code is written for labels that are a table, with a 1 in each row at its class. Ours "
    "are whole numbers, one for each example: use them as column numbers.",
)
