"""Sharing large calculations among the cores, so that the result never depends on how many.

numpy would give a matrix product a thread for every core. Their number changes the last bits of
the result, and they all wait whenever another program has one of the cores. So numpy is held to one
thread, and large work is cut into parts by its size alone. Whichever thread is free takes the next.
"""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from mnistlab.backend import Array, array_module
from mnistlab.backend.cores import usable_cores

MOST_THREADS = 64
_HAS_THREADS = sys.platform != "emscripten"  # Python in a browser cannot start one.
# Waking a thread takes about 0.05 ms, so a part must be worth several times that.
_PART_OF_A_PRODUCT = 12_000_000  # Multiplications.
_PART_OF_A_VECTOR = 100_000  # Numbers.
_MOST_PARTS = 16
_BLOCK = 12  # OpenBLAS takes rows in twelves, so a cut between those leaves the last bits alone.

_threads = ContextVar("threads", default=0)  # 0 outside `using_threads`.
_helpers = ThreadPoolExecutor(MOST_THREADS, "mnistlab")  # It starts a thread only when it must.
_holders: list[list[int]] = []  # numpy's own numbers of threads, for each block that holds it to 1.
_lock = threading.Lock()


def matmul(left: Array, right: Array, out: Array = None) -> Array:
    """`left @ right`. A large product is cut into bands of rows."""
    parts = _parts(left, left.size * right.shape[-1] / _PART_OF_A_PRODUCT)
    if parts == 1:
        return array_module(left).matmul(left, right, out=out)
    if out is None:
        out = np.empty((len(left), right.shape[-1]), np.result_type(left, right))
    _share(lambda band: np.matmul(left[band], right, out=out[band]), len(left), parts)
    return out


def in_parts(work: Callable[..., None], *vectors: Array) -> None:
    """`work(*vectors)`, for work that treats each position on its own."""
    parts = _parts(vectors[0], vectors[0].size / _PART_OF_A_VECTOR)
    if parts == 1:
        return work(*vectors)
    _share(lambda part: work(*(vector[part] for vector in vectors)), len(vectors[0]), parts)


def side_by_side(work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """`work` on each item, for work that releases Python's lock, as unpacking does."""
    return list((_helpers.map if _HAS_THREADS else map)(work, items))


def _parts(array: Array, worth: float) -> int:
    """A power of two, which most numbers of cores divide. A GPU shares its work out itself.

    Every band of a product reads the whole of the other matrix again, so the number of parts
    doubles only when the work grows fourfold.
    """
    if worth < 2 or not _threads.get() or not isinstance(array, np.ndarray):
        return 1
    return min(2 ** int(math.log2(2 * worth) / 2), _MOST_PARTS)


def _share(work: Callable[[slice], Any], length: int, parts: int) -> None:
    cuts = {round(length * part / parts / _BLOCK) * _BLOCK for part in range(parts)}
    waiting = iter([slice(*ends) for ends in pairwise([*sorted(cuts), None])])

    def take_parts() -> None:
        for part in waiting:
            work(part)

    helpers = range(min(_threads.get(), parts) - 1)
    jobs = [_helpers.submit(copy_context().run, take_parts) for _ in helpers]
    try:
        take_parts()
    finally:
        for job in jobs:
            if not job.cancel():  # A helper that has not got a core by now is not waited for.
                job.result()


def usual_threads() -> int:
    """One for each core that may be used, but never more than numpy has been limited to."""
    own = _holders[0] if _holders else [library.num_threads for library in _libraries()]
    return _threads.get() or min(usable_cores(), MOST_THREADS, *own)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Inside a `with` block, hold numpy to one thread, and share large work among `count`."""
    with _lock:
        _holders.append(_holders[0] if _holders else [it.num_threads for it in _libraries()])
        _set_numpys([1] * len(_libraries()))
    token = _threads.set(count if _HAS_THREADS else 0)
    try:
        _touch_scratch_memory(min(_threads.get(), _MOST_PARTS))
        yield
    finally:
        _threads.reset(token)
        with _lock:
            before = _holders.pop()
            if not _holders:
                _set_numpys(before)


@cache
def _touch_scratch_memory(threads: int) -> None:
    """Do one large product on each thread, so that OpenBLAS writes to its scratch memory.

    Until it has, smaller products can take three times as long on a virtual machine.
    """
    square = np.ones((512, 512), "float32")
    _share(lambda _: square @ square, threads * _BLOCK, threads)


def _set_numpys(counts: list[int]) -> None:
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)


@cache
def _libraries() -> list[Any]:
    """The BLAS libraries, which do the products. Finding them is slow, so it is done once."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
