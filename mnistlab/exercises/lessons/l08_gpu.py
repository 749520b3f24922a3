"""Lesson 08: one code for two backends, few transfers, a fair timer, and the work in a step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mnistlab.backend import Array, array_module, get_backend, simulated, to_host
from mnistlab.exercises.definition import Function, Probe, exercise, mistake

LESSON = "08_gpu"


@contextmanager
def _noting_a_mix(facts: dict[str, Any]) -> Iterator[None]:
    """Turn the stand-in's refusal into a fact, so that no other crash is taken for it."""
    try:
        yield
    except TypeError as error:
        if "device array" not in str(error):
            raise
        facts["host and device arrays were mixed"] = True


def _place(array: Array) -> str:
    return "the host" if array_module(array) is np else "the device"


def _one_hot_facts(function: Function, labels: Array, n_classes: int, backend: str) -> Any:
    labels = get_backend(backend).to_device(labels)
    facts: dict[str, Any] = {}
    with _noting_a_mix(facts):
        with simulated.counting() as counts:
            table = function(labels, n_classes)
        facts["result"] = to_host(table)
        facts["the result is on"] = _place(table)
        facts["it makes transfers"] = counts.uploads + counts.downloads > 0
        with simulated.counting() as doubled:
            function(array_module(labels).concatenate([labels, labels]), n_classes)
        # One of those launches is the joining itself.
        facts["twice the labels take more launches"] = doubled.launches - 1 > counts.launches
    return facts


@exercise(
    LESSON,
    probes=[
        Probe(np.array([2, 0]), 3, "numpy"),
        Probe(np.array([2, 0]), 3, "simulated"),
        Probe(np.array([1, 3, 0, 1, 2]), 4, "simulated"),
        Probe(np.array([1, 1, 0]), 5, "simulated", edge=True, note="some classes are no label"),
    ],
    hints=[
        "Begin with `xp = array_module(labels)`, and make every new array with `xp`, never `np`.",
        "`labels[:, None]` is a column, (batch, 1). Compare it with the row 0, 1, 2, ... from "
        '`xp.arange`, and broadcasting fills the table. Finish with `.astype("float32")`.',
    ],
    observe=_one_hot_facts,
    exact_type=True,
)
def one_hot_anywhere(labels: Array, n_classes: int) -> Array:
    """A (batch, n_classes) table with a 1 at each label, made wherever `labels` is."""
    xp = array_module(labels)
    return (labels[:, None] == xp.arange(n_classes)).astype("float32")


@mistake(one_hot_anywhere, "a launch for every example")
def _(labels: Array, n_classes: int) -> Array:
    """Your loop gives the device a separate job for every example. Fill the whole table at once:
    index it with two arrays, or compare a column with a row."""
    rows = [one_hot_anywhere(labels[n : n + 1], n_classes) for n in range(len(labels))]
    return array_module(labels).concatenate(rows)


@mistake(one_hot_anywhere, "host and device arrays mixed")
def _(labels: Array, n_classes: int) -> Array:
    """An array made by `np` is on the host, and cannot meet labels that are on the device. Make
    it with the module that `array_module(labels)` returns."""
    return labels[:, None] == np.arange(n_classes)


@mistake(one_hot_anywhere, "result left on the host")
def _(labels: Array, n_classes: int) -> Array:
    """The numbers are right, but they were worked out on the host, and the next operation on the
    device will refuse them. Leave the labels where they are, and build the table with `xp`."""
    return np.eye(n_classes)[to_host(labels)]


@mistake(one_hot_anywhere, "tied to one backend")
def _(labels: Array, n_classes: int) -> Array:
    """This works on the device, but not with numpy's labels. Do not rely on the notebook's `xp`:
    ask `array_module(labels)` inside the function."""
    return labels[:, None] == simulated.arange(n_classes)


@mistake(one_hot_anywhere, "tied to one backend")
def _(labels: Array, n_classes: int) -> Array:
    return simulated.eye(n_classes)[labels]


def _batch_facts(function: Function, x: Array, labels: Array, order: Array, size: int) -> Any:
    facts: dict[str, Any] = {}
    with _noting_a_mix(facts):
        with simulated.counting() as counts:
            batches = function(x, labels, order, size, simulated)
            if batches is None:
                return facts
            batches = list(batches)
        facts["batches"] = [(to_host(rows), to_host(answers)) for rows, answers in batches]
        facts["they are on"] = sorted({_place(part) for batch in batches for part in batch})
        # Shuffling on the host and uploading two arrays is as good as uploading all three.
        transfers = counts.uploads + counts.downloads
        facts["transfers"] = "3 or fewer" if transfers <= 3 else f"{transfers}"
    return facts


@exercise(
    LESSON,
    probes=[
        Probe(np.arange(6.0)[:, None], np.arange(6), np.array([4, 0, 3, 5, 1, 2]), 2),
        Probe(np.arange(22.0).reshape(11, 2), np.arange(11) % 4, np.arange(11) * 5 % 11, 3),
        Probe(
            np.arange(5.0)[:, None],
            np.arange(5),
            np.array([4, 0, 3, 1, 2]),
            2,
            edge=True,
            note="one example is left over",
        ),
    ],
    hints=[
        "Before the loop, upload with `xp.asarray`. Inside the loop, only slice and index.",
        "Three arrays start on the host: `x`, `labels` and `order`. Indexing a device array with "
        "a piece of a host array uploads that piece, every time.",
    ],
    observe=_batch_facts,
)
def device_batches(x: Array, labels: Array, order: Array, batch_size: int, xp: Any) -> list[Any]:
    """A list of (x, labels) batches on the device, taken in `order`, for three uploads at most."""
    x, labels, order = xp.asarray(x), xp.asarray(labels), xp.asarray(order)
    batches = []
    for start in range(0, len(order), batch_size):
        chosen = order[start : start + batch_size]
        batches.append((x[chosen], labels[chosen]))
    return batches


def _cut(x: Array, labels: Array, order: Array, size: int) -> list[Any]:
    pieces = [order[start : start + size] for start in range(0, len(order), size)]
    return [(x[chosen], labels[chosen]) for chosen in pieces]


@mistake(device_batches, "a transfer at every step")
def _(x: Array, labels: Array, order: Array, size: int, xp: Any) -> list[Any]:
    """Each batch is cut on the host and then uploaded, so the transfers grow with the number of
    steps. Upload the whole arrays before the loop, and cut them on the device."""
    return [(xp.asarray(a), xp.asarray(b)) for a, b in _cut(x, labels, order, size)]


@mistake(device_batches, "order left on the host")
def _(x: Array, labels: Array, order: Array, size: int, xp: Any) -> list[Any]:
    """The data goes up once, but `order` is still on the host, so a piece of it is quietly
    uploaded for every batch. Upload it before the loop too."""
    return _cut(xp.asarray(x), xp.asarray(labels), order, size)


@mistake(device_batches, "order left on the host")
def _(x: Array, labels: Array, order: Array, size: int, xp: Any) -> list[Any]:
    x, labels = xp.asarray(x), xp.asarray(labels)
    pieces = [xp.asarray(order[start : start + size]) for start in range(0, len(order), size)]
    return [(x[chosen], labels[chosen]) for chosen in pieces]


@mistake(device_batches, "host and device arrays mixed")
def _(x: Array, labels: Array, order: Array, size: int, xp: Any) -> list[Any]:
    """A host array cannot be indexed by a device array. Upload both `x` and `labels`, and keep
    what `xp.asarray` returns: it makes a copy, and leaves the original on the host."""
    return _cut(xp.asarray(x), labels, xp.asarray(order), size)


@mistake(device_batches, "last batch dropped")
def _(x: Array, labels: Array, order: Array, size: int, xp: Any) -> list[Any]:
    """The examples left over at the end are lost. Let the starts run all the way to `len(order)`:
    a slice that overshoots just comes out short."""
    return device_batches(x, labels, order[: len(order) // size * size], size, xp)


def _loss_facts(function: Function, losses: list[float]) -> Any:
    # Each batch is its own loss over and over, and the first is larger than the others.
    on_device = [simulated.asarray([loss] * (2 if n else 4)) for n, loss in enumerate(losses)]
    taken = []

    def step(x: Array, labels: Array) -> Array:
        taken.append(x)
        return x[0]

    facts: dict[str, Any] = {}
    with _noting_a_mix(facts):
        with simulated.counting() as counts:
            mean = function(step, [(x, simulated.zeros(len(x))) for x in on_device])
        facts["result"] = to_host(mean)
        facts["the result is on"] = _place(mean)
        facts["steps taken"] = len(taken)
        facts["it waits for every loss"] = counts.waits >= len(losses)
    return facts


@exercise(
    LESSON,
    probes=[Probe([2.0, 1.0, 0.75]), Probe([2.5, 2.0, 1.0, 0.5, 0.25])],
    hints=[
        "A device array can be added to a plain number, or to another device array, and the "
        "total stays on the device.",
        "Add up what `step` returns just as it comes. Call `float` once, after the loop.",
    ],
    observe=_loss_facts,
)
def quiet_epoch(step: Function, batches: list[Any]) -> float:
    """Call `step(x, labels)` on each batch, and return the mean loss for just one download."""
    total = 0.0
    for x, labels in batches:
        total = total + step(x, labels)
    return float(total) / len(batches)


@mistake(quiet_epoch, "host and device arrays mixed")
def _(step: Function, batches: list[Any]) -> float:
    """A Python list is on the host even when its items are on the device, and numpy cannot make
    an array of them. Add the losses with `+` or with Python's own `sum`."""
    return float(np.mean([step(*batch) for batch in batches]))


class _Queue:
    """A worker with a make-believe clock, so that judging a timer takes no time and no luck."""

    def __init__(self, seconds_per_call: float, seconds_to_set_up: float) -> None:
        self.each, self.set_up = seconds_per_call, seconds_to_set_up
        self.now = self.busy_until = 100.0
        self.clock_was_read = False

    def work(self) -> None:
        self.busy_until = max(self.now, self.busy_until) + self.set_up + self.each
        self.set_up = 0.0

    def wait(self) -> None:
        self.now = max(self.now, self.busy_until)

    def clock(self) -> float:
        self.clock_was_read = True
        return self.now


def _timer_facts(
    function: Function, seconds_per_call: float, seconds_to_set_up: float, repeats: int
) -> dict[str, Any]:
    queue = _Queue(seconds_per_call, seconds_to_set_up)
    seconds = function(queue.work, queue.wait, repeats, queue.clock)
    if not queue.clock_was_read:
        return {"it never calls clock()": True}
    return {"seconds per call": seconds}


@exercise(
    LESSON,
    probes=[Probe(2.0, 30.0, 1), Probe(2.0, 30.0, 3), Probe(0.5, 12.0, 8)],
    hints=[
        "There are two stages: a warm-up that is not timed, and `repeats` calls that are.",
        "The queue must be empty whenever you read the clock, so `wait()` goes just before each "
        "of the two calls to `clock()`.",
    ],
    observe=_timer_facts,
)
def fair_time(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    """The seconds that one call of `work` takes to finish, once it has warmed up."""
    work()
    wait()
    start = clock()
    for _ in range(repeats):
        work()
    wait()
    return (clock() - start) / repeats


def _timed(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    start = clock()
    for _ in range(repeats):
        work()
    wait()
    return (clock() - start) / repeats


@mistake(fair_time, "no warm-up")
def _(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    """The cost of setting up, which is paid only once, is in your figure. Call `work()` once,
    and wait for it, before you start the clock."""
    return _timed(work, wait, repeats, clock)


@mistake(fair_time, "no warm-up")
def _(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    return min(_timed(work, wait, 1, clock) for _ in range(repeats))


@mistake(fair_time, "total time")
def _(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    """That is the time for all the calls together. Divide by `repeats`."""
    return fair_time(work, wait, repeats, clock) * repeats


@mistake(fair_time, "another clock")
def _(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    """Read the time with `clock()`, the function that you were given. The checker passes a clock
    of its own, so that it can tell exactly what your timer should report."""
    return 0.0


@exercise(
    LESSON,
    probes=[
        Probe([3, 2], 1),
        Probe([5, 3, 2], 4),
        Probe([7, 6, 4, 3], 10),
        Probe([4, 4, 4, 4], 3, edge=True, note="layers of equal size"),
    ],
    hints=[
        "Layer `i` has `sizes[i]` inputs and `sizes[i + 1]` outputs. One product for that layer "
        "costs `2 * batch_size * inputs * outputs`.",
        "Add up three products for every layer but the first, which has only two.",
    ],
)
def step_operations(sizes: list[int], batch_size: int) -> int:
    """The multiplications and additions in the matrix products of one training step."""
    total = 0
    for layer in range(len(sizes) - 1):
        products = 2 if layer == 0 else 3
        total += products * 2 * batch_size * sizes[layer] * sizes[layer + 1]
    return total


@mistake(step_operations, "additions not counted")
def _(sizes: list[int], batch_size: int) -> int:
    """Yours is half of the count. Every multiplication comes with an addition."""
    return step_operations(sizes, batch_size) // 2


@mistake(step_operations, "batch size ignored")
def _(sizes: list[int], batch_size: int) -> int:
    """That is the count for one example. Each row of the batch needs as much again."""
    return step_operations(sizes, 1)
