"""Running a submission's cells in a kernel and a folder of its own, against the clock.

nbgrader limits each cell, and relies on interrupting it. Here the limit is for the notebook, and
the kernel is simply killed, which no loop can catch and which works alike on every system.
"""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output, output_from_msg

from mnistlab.classroom.course.ledger import FAILED, KERNEL_DIED, TIMED_OUT, WAITING, NotGraded
from mnistlab.classroom.marking.run_plan import Fragment
from mnistlab.exercises.ipynb.reader import encodable

# There is a kernel for each core already, so more threads would only fight over them.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
OUTPUT_CHARACTERS = 200_000  # Kept for each cell.

# nbgrader gives nothing for a test that prints to standard error, and a warning is no failure.
_SETUP = """\
import warnings
warnings.showwarning = lambda message, kind, *details: print(f"{kind.__name__}: {message}")
del warnings
"""

Message = dict[str, Any]


def run_cells(
    steps: Sequence[Fragment], files: dict[Path, bytes], seconds: float, stop: threading.Event
) -> list[str]:
    """Give each cell its outputs and return notes, or raise NotGraded.

    `files` are put where the cells run.
    """
    notes = []
    with tempfile.TemporaryDirectory(prefix="mnistlab-", ignore_cleanup_errors=True) as folder:
        put_files(files, folder)
        with _kernel(folder) as (manager, client):
            session = _Session(manager, client, seconds, stop)
            client.execute(_SETUP, silent=True)
            for cell, code, setting_up in steps:
                if (error := session.run(cell, code)) and setting_up:
                    notes.append(f"`{setting_up}` failed here with {error}, and was passed over.")
    return notes


def put_files(files: dict[Path, bytes], folder: str) -> None:
    """Write a lesson's files into a scratch folder."""
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


@contextmanager
def _kernel(folder: str) -> Iterator[tuple[KernelManager, Any]]:
    environment = os.environ | ONE_THREAD | {"NBGRADER_EXECUTION": "autograde"}
    # Kernels that start together now and then pick the same port, which is no student's fault.
    for _ in range(3):
        # With no folders to search, the only kernel is this very Python, which has mnistlab.
        manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        manager.start_kernel(
            extra_arguments=["--HistoryManager.enabled=False"],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        client = manager.client()
        try:
            client.start_channels(stdin=False, hb=False, control=False)
            try:
                client.wait_for_ready(timeout=60)
            except RuntimeError:
                continue
            yield manager, client
            return
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
    raise NotGraded(FAILED, "No kernel would start. Try `mnistlab doctor`.")


class _Session:
    def __init__(
        self, manager: KernelManager, client: Any, seconds: float, stop: threading.Event
    ) -> None:
        self.manager, self.client, self.seconds, self.stop = manager, client, seconds, stop
        self.deadline = time.monotonic() + seconds

    def run(self, cell: NotebookNode, code: str) -> str:
        """Run some of a cell's code, and return the name of its error if it has one."""
        request = self.client.execute(code, allow_stdin=False, stop_on_error=False)
        room = OUTPUT_CHARACTERS
        while True:
            message = self._receive(self.client.get_iopub_msg, request, cell)
            kind, content = message["msg_type"], message["content"]
            if content.get("execution_state") == "idle":
                break
            if kind in ("stream", "display_data", "execute_result", "error"):
                room -= len(str(content))
                # nbgrader reads the mark from these, so they are kept however much was printed.
                if room > 0 or kind in ("execute_result", "error"):
                    cell.outputs.append(output_from_msg(message))

        # A test that shows no error gets full marks, so only the kernel's word counts as success.
        reply = self._receive(self.client.get_shell_msg, request, cell)["content"]
        cell.execution_count = reply.get("execution_count")
        if reply["status"] != "ok" and all(it.output_type != "error" for it in cell.outputs):
            name, value = reply.get("ename", "Aborted"), reply.get("evalue", "")
            cell.outputs.append(new_output("error", ename=name, evalue=value, traceback=[name]))
        if any(payload.get("source") == "ask_exit" for payload in reply.get("payload", [])):
            raise NotGraded(KERNEL_DIED, f"The kernel was told to exit {_where(cell)}.")
        return encodable(str(reply.get("ename", ""))[:60])

    def _receive(self, listen: Callable[..., Message], request: str, cell: NotebookNode) -> Message:
        while time.monotonic() < self.deadline:
            if self.stop.is_set():
                raise NotGraded(WAITING, "Grading was interrupted.")
            with suppress(Empty):
                message = listen(timeout=0.2)
                if message["parent_header"].get("msg_id") == request:
                    return message
            if not self.manager.is_alive():
                raise NotGraded(KERNEL_DIED, f"The kernel died {_where(cell)}.")
        raise NotGraded(TIMED_OUT, f"After {self.seconds:g} s it was still {_where(cell)}.")


def _where(cell: NotebookNode) -> str:
    lines = (line for line in cell.source.splitlines() if line.strip())
    first = next(lines, "")
    if "HIDDEN TESTS" in first:  # The student will read this.
        return f"in the test {cell.metadata.nbgrader.grade_id}"
    return f"in the cell that begins `{first[:60]}`"
