"""Running cells as a notebook's kernel would, and gathering what they show."""

import io
import os
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from mnistlab.exercises.ipynb.reader import encodable

OUTPUT_CHARACTERS = 200_000  # Kept for each cell.

Output = dict[str, Any]


class Printed(io.StringIO):
    """A stream that keeps only the start of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: OUTPUT_CHARACTERS - self.tell()])
        return len(text)


class _Results(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, data: dict[str, Any], metadata: Any = None) -> None:
        # nbgrader reads partial marks from this, however much was shown before it.
        shown = {"text/plain": str(data.get("text/plain", ""))[:OUTPUT_CHARACTERS]}
        self.shell.outputs.append(_output("execute_result", data=shown, execution_count=None))


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *others: Any, **options: Any) -> None:
        if len(str([data, *self.shell.outputs])) < OUTPUT_CHARACTERS:
            self.shell.outputs.append(_output("display_data", data=data))


class Shell(InteractiveShell):
    """IPython, without the sockets and the threads that a kernel adds to it."""

    outputs: list[Output]

    @classmethod
    def start(cls) -> "Shell":
        # nbgrader fails a test that prints to standard error, and a warning is no failure.
        warnings.showwarning = lambda message, kind, *_: print(f"{kind.__name__}: {message}")
        settings = Config(HistoryManager=Config(enabled=False))
        hooks = {"displayhook_class": _Results, "display_pub_class": _Displays}
        return cls.instance(config=settings, **hooks)

    def run(self, code: str) -> list[Output]:
        """The outputs of some code. An error has no traceback, which would show hidden tests."""
        self.outputs = []
        with redirect_stdout(Printed()) as out, redirect_stderr(Printed()) as errors:
            result = self.run_cell(code, store_history=False)
        streams = {"stdout": out.getvalue(), "stderr": errors.getvalue()}
        printed = [
            {"output_type": "stream", "name": n, "text": it} for n, it in streams.items() if it
        ]
        if (error := result.error_before_exec or result.error_in_exec) is None:
            return printed + self.outputs
        return [*printed, *self.outputs, error_output(type(error).__name__, str(error))]

    def showtraceback(self, *details: Any, **options: Any) -> None:
        pass

    showsyntaxerror = showindentationerror = enable_gui = showtraceback

    def ask_exit(self) -> None:
        os._exit(0)


def error_output(name: str, text: str) -> Output:
    """An error, as a notebook stores it."""
    name, text = encodable(name[:60]), encodable(text[:OUTPUT_CHARACTERS])
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": [f"{name}: {text}"]}


def _output(kind: str, **fields: Any) -> Output:
    return {"output_type": kind, "metadata": {}, **fields}
