"""The line between the two processes. Either may call a function that the other has handed it."""

import builtins
import json
import operator
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType, FrameType, TracebackType
from typing import Any, BinaryIO, NoReturn

from mnistlab.classroom.running.mirror import Mirror
from mnistlab.classroom.running.shell import Printed
from mnistlab.classroom.running.values import Parcel, changeable_parts, update
from mnistlab.exercises.trials.time_limit import OutOfTime, run_with_limit

_LONGEST_MESSAGE = 2**30


def _attribute(thing: Any, name: str, *value: Any) -> Any:
    """Get or set an attribute. Those that lead into Python's own workings are withheld."""
    if not name.startswith("_") or (name in ("__name__", "__doc__") and not value):
        if value:
            return setattr(thing, name, *value)
        found = getattr(thing, name)
        if not isinstance(found, FrameType | CodeType | TracebackType):
            return found
    raise AttributeError(f"{name} cannot be reached from another process.")


_ALONE = ["bool", "float", "int", "len", "repr", "str"]
_PAIRED = ["add", "sub", "mul", "truediv", "matmul", "pow", "eq", "ne", "lt", "le", "gt", "ge"]
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(builtins, name) for name in [*_ALONE, "iter"]},
    **{name: getattr(operator, name) for name in [*_PAIRED, "call", "neg", "getitem", "setitem"]},
    "attribute": _attribute,
    "instancecheck": lambda kind, thing: isinstance(thing, kind),
}


class Remote:
    """A function or an object in the other process.

    It is never compared or combined with a value from this side. That would hand over the expected
    value, and let the other side say whether it had been met.
    """

    __array_ufunc__ = None

    def __init__(self, link: "Link", number: int) -> None:
        vars(self).update(_link=link, _number=number)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "__name__":
            raise AttributeError(f"{name} cannot be reached from another process.")
        return self._link.ask("attribute", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._link.ask("attribute", self, name, value)

    def __array__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("An object of the student's own class cannot be used as an array here.")

    def __iter__(self) -> Iterator[Any]:
        return iter(self._link.ask("iter", self))

    def __hash__(self) -> int:
        return hash(self._number)


def _forward(name: str) -> None:
    def method(self: Remote, /, *arguments: Any, **options: Any) -> Any:
        if name in _PAIRED and not isinstance(arguments[0], Remote):
            return NotImplemented
        return self._link.ask(name, self, *arguments, **options)

    setattr(Remote, f"__{name}__", method)


for _name in _OPERATIONS.keys() - {"attribute", "iter"}:
    _forward(_name)


class Link:
    """One end. `offered` are the further operations that the other end may ask for by name."""

    def __init__(self, mirror: Mirror, is_students: bool, **offered: Callable[..., Any]) -> None:
        # The line is standard input and output, which nothing else may then use.
        self._in: BinaryIO = open(os.dup(0), "rb")  # noqa: SIM115
        self._out: BinaryIO = open(os.dup(1), "wb")  # noqa: SIM115
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.mirror, self.trusts_the_other_side = mirror, is_students
        self.seconds: float | None = None  # The processor time that a call from here may take.
        self._operations = _OPERATIONS | offered
        self._own: list[Any] = []
        self._theirs: dict[int, Remote] = {}

    def number_of(self, thing: Any) -> int:
        """Ours count up from 0, and the other side's down from -1."""
        if isinstance(thing, Remote):
            return -1 - int(thing._number)
        known = next((n for n, it in enumerate(self._own) if it is thing), len(self._own))
        self._own[known : known + 1] = [thing]
        return known

    def thing(self, number: int) -> Any:
        if number < 0:
            return self._own[-1 - number]
        return self._theirs.setdefault(number, Remote(self, number))

    def ask(self, operation: str, /, *arguments: Any, **options: Any) -> Any:
        """Have the other side do something, as if it were done here."""
        parcel, shared = Parcel(self), [*changeable_parts((arguments, *options.values()))]
        request = operation, arguments, options, self.seconds
        self._send(parcel, request=parcel.pack(request))
        while "request" in (reply := self._receive(shared)):
            self._answer(*reply["request"])
        for part, after in zip(shared, reply["after"], strict=False):
            update(part, after)
        for stream, text in zip((sys.stdout, sys.stderr), reply["printed"], strict=False):
            stream.write(text if isinstance(text, str) else "")
        match reply:
            case {"value": value}:
                return value
            case {"error": [str(module), str(name), str(text)]}:
                raise _rebuilt(module, name, text)
        raise OutOfTime

    def serve(self) -> NoReturn:
        """Answer until the other process ends."""
        while True:
            self._answer(*self._receive()["request"])

    def _answer(
        self, operation: str, arguments: Any, options: dict[str, Any], seconds: float | None
    ) -> None:
        # Or the student could send a path as data, and have the judge call its `read_text`.
        if not (self.trusts_the_other_side or any(arguments[0] is it for it in self._own)):
            _end()
        parcel = Parcel(self, [*changeable_parts((arguments, *options.values()))])
        reply: dict[str, Any] = {}

        def work() -> None:
            try:  # Packing an iterator runs it, so that is part of the work.
                reply["value"] = parcel.pack(self._operations[operation](*arguments, **options))
            except (Exception, SystemExit) as error:
                kind = next(it for it in type(error).__mro__ if it.__module__ != "__main__")
                reply["error"] = parcel.pack([kind.__module__, kind.__name__, str(error)])

        with redirect_stdout(Printed()) as out, redirect_stderr(Printed()) as errors:
            if self.trusts_the_other_side and seconds:
                run_with_limit(work, seconds=seconds)
            else:
                work()
        after = ["list", *map(parcel.pack_copy, parcel.shared)]
        printed = ["list", out.getvalue(), errors.getvalue()]
        self._send(parcel, **reply, after=after, printed=printed)

    def _send(self, parcel: Parcel, **packed: Any) -> None:
        packed["files"] = parcel.pack(self.mirror.changes())
        header = json.dumps([packed, [*map(len, parcel.blobs)]]).encode()
        try:
            self._out.writelines([len(header).to_bytes(4), header, *parcel.blobs])
            self._out.flush()
        except OSError:
            _end()

    def _receive(self, shared: Sequence[Any] = ()) -> dict[str, Any]:
        try:
            packed, sizes = json.loads(self._read(int.from_bytes(self._read(4))))
            parcel = Parcel(self, shared, [self._read(size) for size in sizes])
            message = {name: parcel.unpack(tree) for name, tree in packed.items()}
            self.mirror.apply(message["files"])
        except Exception:
            _end()
        return message

    def _read(self, size: int) -> bytes:
        if not 0 <= size <= _LONGEST_MESSAGE or len(content := self._in.read(size)) < size:
            raise EOFError
        return content


def _rebuilt(module: str, name: str, text: str) -> Exception:
    """An error of the same type, if that is known here. None of the type's own code is run."""
    kind = vars(sys.modules.get(module, sys)).get(name)
    # StopIteration would quietly end a loop of the test's, and so pass what was never tried.
    if (
        not isinstance(kind, type)
        or not issubclass(kind, Exception)
        or issubclass(kind, StopIteration)
    ):
        kind, text = RuntimeError, f"{name}: {text}"
    error: Exception = kind.__new__(kind)
    error.args = (text,)
    vars(error)["is_from_another_process"] = True
    return error


def _end() -> NoReturn:
    """The other process has gone, or has sent what is no message. A cell would catch an error."""
    os._exit(0)
