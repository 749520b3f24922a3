"""Running a learner's code so that it can be stopped, with no signal, thread or process.

Windows lacks the first and a browser the others. The code runs under a trace function, which Python
calls at every line and every call. An exception raised there comes out in the learner's code.
"""

import builtins
import dis
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NoReturn

# Processor time, so that a crowded server does not fail a right answer. The clock is only for
# an answer that waits without computing.
PROCESSOR_SECONDS = 1.5
CLOCK_SECONDS = 6.0

Listener = Callable[[FrameType, str, Any], None]


class OutOfTime(BaseException):
    """Not an Exception, so that the learner's `except Exception` does not swallow it."""


def processor_time() -> float:
    """Seconds that this thread has computed for. A browser's Python has only the one thread."""
    return time.thread_time() if hasattr(time, "thread_time") else time.process_time()


def _time_in_the_queue() -> float:
    """Seconds for which this thread has been ready, and has had no core. Only Linux tells."""
    with suppress(OSError), open("/proc/thread-self/schedstat", "rb") as file:
        return int(file.read().split()[1]) / 1e9
    return 0


def clock_limit(seconds: float | None) -> float:
    """How long to wait for work that may use this much processor time, or the usual amount."""
    return CLOCK_SECONDS * (seconds or PROCESSOR_SECONDS) / PROCESSOR_SECONDS


def run_with_limit(
    job: Callable[[], None], listen: Listener = lambda *event: None, seconds: float | None = None
) -> None:
    """Run `job` until it ends or its time is up. `listen` hears calls and learners' lines."""
    computed = processor_time() + (seconds or PROCESSOR_SECONDS)
    waited = time.monotonic() + clock_limit(seconds)
    base, outer_trace, queued = sys._getframe(), sys.gettrace(), _time_in_the_queue()

    def has_waited_too_long(more: float = 0) -> bool:
        over = time.monotonic() + more - waited
        return over > 0 and over > _time_in_the_queue() - queued

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if not is_learners(frame):
            listen(frame, event, argument)
            return None  # Watching every line is slow.
        if processor_time() > computed or has_waited_too_long():
            _Stopper.attach(frame, base)
            return None
        if event == "call":
            frame.f_trace_opcodes = _jumps_to_itself(frame.f_code)
        listen(frame, event, argument)
        return trace

    with _without_long_waits(has_waited_too_long):
        sys.settrace(trace)
        try:
            job()
        except OutOfTime:
            pass
        finally:
            sys.settrace(outer_trace)


@lru_cache(256)
def _jumps_to_itself(code: CodeType) -> bool:
    """`while True: pass` never reaches a new line, so each of its instructions is heard."""
    return any("JUMP" in it.opname and it.argval == it.offset for it in dis.get_instructions(code))


@contextmanager
def _without_long_waits(is_too_long: Callable[[float], bool]) -> Iterator[None]:
    """No trace function is called while `sleep` or `input` waits, so both are replaced."""
    usual_sleep, usual_input = time.sleep, builtins.input

    def sleep(seconds: float) -> None:
        if is_too_long(seconds) and not is_too_long(0):
            raise OutOfTime
        usual_sleep(seconds)

    def refuse(prompt: object = "") -> NoReturn:
        raise RuntimeError("Nobody can type during a check. Take the value from an argument.")

    time.sleep, builtins.input = sleep, refuse  # type: ignore[assignment]
    try:
        yield
    finally:
        time.sleep, builtins.input = usual_sleep, usual_input


class _Stopper:
    """A trace function that raises at every instruction, so that no `except` can carry on.

    Python throws away a trace function that has raised. As this one goes, it puts a new one on
    each of the learner's frames that is still running.
    """

    def __init__(self, base: FrameType) -> None:
        self.base = base

    @staticmethod
    def __call__(frame: FrameType, event: str, argument: Any) -> None:
        if event in ("line", "opcode"):
            raise OutOfTime

    @classmethod
    def attach(cls, frame: FrameType | None, base: FrameType) -> bool:
        """Stop the learner's frames from `frame` back to `base`, if that is still running."""
        running = []
        while frame and frame is not base:
            running.append(frame)
            frame = frame.f_back
        for it in running if frame else []:
            if is_learners(it) and not isinstance(it.f_trace, cls):
                it.f_trace, it.f_trace_opcodes = cls(base), True
        return frame is base

    def __del__(self) -> None:
        if sys.gettrace() is None and self.attach(sys._getframe().f_back, self.base):
            sys.settrace(lambda *event: None)


def module_of(frame: FrameType) -> str:
    """The name of the module whose code a frame is running."""
    return str(frame.f_globals.get("__name__", ""))


def is_learners(frame: FrameType) -> bool:
    """Whether a frame runs someone's own code, rather than a library's."""
    return not is_library(module_of(frame))


def is_library(module: str) -> bool:
    """Whether a module belongs to Python, numpy or mnistlab."""
    package = module.partition(".")[0]
    return package in ("numpy", "mnistlab") or package in sys.stdlib_module_names
