"""Running a learner's code so that it can be stopped, without signals, which Windows lacks.

The code runs in a thread under a trace function, which Python calls at every line and every call.
An exception raised there comes out in the learner's code.
"""

import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

# Processor time, so that a crowded server does not fail a right answer. The clock is only for
# an answer that waits without computing.
PROCESSOR_SECONDS = 1.5
CLOCK_SECONDS = 6.0

Listener = Callable[[FrameType, str, Any], None]


class OutOfTime(BaseException):
    """Not an Exception, so that the learner's `except Exception` does not swallow it."""


def clock_limit(seconds: float | None) -> float:
    """How long to wait for work that may use this much processor time, or the usual amount."""
    return CLOCK_SECONDS * (seconds or PROCESSOR_SECONDS) / PROCESSOR_SECONDS


def run_with_limit(
    job: Callable[[], None], listen: Listener = lambda *event: None, seconds: float | None = None
) -> None:
    """Run `job` until it ends or its time is up. `listen` hears calls and learners' lines."""
    abandoned, limit = threading.Event(), seconds or PROCESSOR_SECONDS

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        frame.f_trace_opcodes = False
        if (abandoned.is_set() or time.thread_time() > limit) and is_learners(frame):
            _Stopper.attach(frame)
            return None
        listen(frame, event, argument)
        return trace if is_learners(frame) else None  # Watching every line is slow.

    def work() -> None:
        sys.settrace(trace)
        try:
            job()
        except OutOfTime:
            pass
        finally:
            sys.settrace(None)

    thread = threading.Thread(target=work, daemon=True)
    deadline = time.monotonic() + clock_limit(seconds)
    thread.start()
    try:
        while thread.is_alive() and time.monotonic() < deadline:
            thread.join(0.05)
            # `while True: pass` never reaches a new line, so ask to hear of one instruction.
            if frame := sys._current_frames().get(thread.ident or 0):
                frame.f_trace_opcodes = True
    finally:
        abandoned.set()


class _Stopper:
    """A trace function that raises at every instruction, so that no `except` can carry on.

    Python throws away a trace function that has raised. As this one goes, it puts a new one on
    each of the learner's frames that is still running.
    """

    @staticmethod
    def __call__(frame: FrameType, event: str, argument: Any) -> None:
        if event in ("line", "opcode"):
            raise OutOfTime

    @classmethod
    def attach(cls, frame: FrameType | None) -> None:
        """Stop `frame`, and the learner's frames that called it."""
        while frame:
            if is_learners(frame) and not isinstance(frame.f_trace, cls):
                frame.f_trace, frame.f_trace_opcodes = cls(), True
            frame = frame.f_back

    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def __del__(self) -> None:
        if threading.current_thread() is self.thread and sys.gettrace() is None:
            self.attach(sys._getframe().f_back)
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
