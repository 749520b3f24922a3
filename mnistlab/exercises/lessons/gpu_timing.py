"""Lesson 08, second half: a fair timer, and the arithmetic that a cost model needs."""

from itertools import pairwise
from typing import Any

from mnistlab.exercises.definition import Function, Probe, exercise, mistake

LESSON = "08_gpu"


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


@mistake(fair_time, "warm-up not waited for")
def _(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    """The warm-up is still in the queue when the clock starts, so it is timed with the rest.
    Call `wait()` between the two."""
    work()
    return _timed(work, wait, repeats, clock)


@mistake(fair_time, "no waiting")
def _(work: Function, wait: Function, repeats: int, clock: Function) -> float:
    """The clock stops while the work is still in the queue, so this measures only how long it
    takes to ask. Call `wait()` before the last reading of the clock."""
    return _timed(work, lambda: None, repeats, clock)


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
    probes=[Probe([3, 2], 1), Probe([5, 3, 2], 4), Probe([7, 6, 4, 3], 10)],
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


def _weights(sizes: list[int]) -> int:
    return sum(inputs * outputs for inputs, outputs in pairwise(sizes))


@mistake(step_operations, "forward pass only")
def _(sizes: list[int], batch_size: int) -> int:
    """That is one product for each layer. The backward pass adds two more, for the weights'
    gradient and the input's; the first layer needs only the weights'."""
    return 2 * batch_size * _weights(sizes)


@mistake(step_operations, "gradient for the pixels counted")
def _(sizes: list[int], batch_size: int) -> int:
    """Nobody needs the slope for the pixels, so the first layer has two products, not three."""
    return 6 * batch_size * _weights(sizes)


@mistake(step_operations, "additions not counted")
def _(sizes: list[int], batch_size: int) -> int:
    """Yours is half of the count. Every multiplication comes with an addition."""
    return step_operations(sizes, batch_size) // 2


@mistake(step_operations, "batch size ignored")
def _(sizes: list[int], batch_size: int) -> int:
    """That is the count for one example. Each row of the batch needs as much again."""
    return step_operations(sizes, 1)
