"""Running a submission's cells in a kernel and a folder of its own, against the clock.

nbgrader and nbclient limit each cell, and rely on interrupting it. Here the limit is for the
notebook, and the kernel is simply killed, which no loop can catch and which works on every system.
"""

import asyncio
import math
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_output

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


def run_cells(
    fragments: Sequence[Fragment], files: dict[Path, bytes], seconds: float, stop: threading.Event
) -> list[str]:
    """Give each cell its outputs and return notes, or raise NotGraded.

    `files` are put where the cells run.
    """
    with tempfile.TemporaryDirectory(prefix="mnistlab-", ignore_cleanup_errors=True) as folder:
        put_files(files, folder)
        # Kernels that start together now and then pick the same port, which is no student's fault.
        for _ in range(3):
            if (notes := asyncio.run(_Run(seconds, stop).all_of(fragments, folder))) is not None:
                return notes
    raise NotGraded(FAILED, "No kernel would start. Try `mnistlab doctor`.")


def put_files(files: dict[Path, bytes], folder: str) -> None:
    """Write a lesson's files into a scratch folder."""
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


class _Run(NotebookClient):
    """One kernel, which is killed when its time is up or when `stop` is set."""

    def __init__(self, seconds: float, stop: threading.Event) -> None:
        # With no folders to search, the only kernel is this very Python, which has mnistlab.
        self.manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        notebook = new_notebook(cells=[new_code_cell(_SETUP)])
        super().__init__(notebook, self.manager, allow_errors=True, record_timing=False)
        self.iopub_timeout = math.ceil(seconds)  # Or a busy machine would lose a cell's outputs.
        self.seconds, self.stop, self.ended = seconds, stop, threading.Event()
        self.timed_out, self.room, self.reply = False, OUTPUT_CHARACTERS, dict[str, Any]()
        self.on_cell_executed = lambda execute_reply, **_: self.reply.update(execute_reply)

    async def all_of(self, fragments: Sequence[Fragment], folder: str) -> list[str] | None:
        """The notes on a run in `folder`, or None if the kernel did not start."""
        environment = os.environ | ONE_THREAD | {"NBGRADER_EXECUTION": "autograde"}
        quiet, notes = subprocess.DEVNULL, []
        await self.async_start_new_kernel(cwd=folder, env=environment, stdout=quiet, stderr=quiet)
        try:
            try:
                await self.async_start_new_kernel_client()
                await self.async_execute_cell(self.nb.cells[0], 0, store_history=False)
            except RuntimeError:
                return None
            threading.Thread(target=self._watch, args=[self.manager.provisioner]).start()
            for cell, code, setting_up in fragments:
                if (error := await self._one(cell, code)) and setting_up:
                    notes.append(f"`{setting_up}` failed here with {error}, and was passed over.")
            return notes
        finally:
            self.ended.set()
            if self.kc:
                self.kc.stop_channels()
            if self.manager.has_kernel:
                await self.manager.shutdown_kernel(now=True)

    def _watch(self, provisioner: Any) -> None:
        process, deadline = provisioner.process, time.monotonic() + self.seconds
        while not self.ended.wait(0.1):
            self.timed_out = time.monotonic() > deadline
            if self.timed_out or self.stop.is_set():
                return process.kill()

    async def _one(self, cell: NotebookNode, code: str) -> str:
        """Run some of a cell's code, and return the name of its error if it has one."""
        self.room, self.reply["content"] = OUTPUT_CHARACTERS, {"status": "ok"}
        try:
            ran = await self.async_execute_cell(new_code_cell(code), 0)
        except DeadKernelError:
            if self.stop.is_set():
                raise NotGraded(WAITING, "Grading was interrupted.") from None
            if self.timed_out:
                reason = f"After {self.seconds:g} s it was still {_where(cell)}."
                raise NotGraded(TIMED_OUT, reason) from None
            raise NotGraded(KERNEL_DIED, f"The kernel died {_where(cell)}.") from None
        cell.outputs, cell.execution_count = cell.outputs + ran.outputs, ran.execution_count

        # A test that shows no error gets full marks, so only the kernel's word counts as success.
        reply = self.reply["content"]
        if reply["status"] != "ok" and all(it.output_type != "error" for it in cell.outputs):
            name, value = reply.get("ename", "Aborted"), reply.get("evalue", "")
            cell.outputs.append(new_output("error", ename=name, evalue=value, traceback=[name]))
        if any(payload.get("source") == "ask_exit" for payload in reply.get("payload", [])):
            raise NotGraded(KERNEL_DIED, f"The kernel was told to exit {_where(cell)}.")
        return encodable(str(reply.get("ename", ""))[:60])

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        """Keep only so much of what is shown. Nothing may clear it, or divert it into a widget."""
        is_shown = msg["msg_type"] in ("stream", "display_data")
        self.room -= len(str(msg["content"])) if is_shown else 0
        # nbgrader reads the mark from a result or an error, however much was printed before it.
        is_needed = msg["msg_type"] in ("status", "execute_input", "execute_result", "error")
        if is_needed or (is_shown and self.room > 0):
            super().process_message(msg, cell, cell_index)


def _where(cell: NotebookNode) -> str:
    lines = (line for line in cell.source.splitlines() if line.strip())
    first = next(lines, "")
    if "HIDDEN TESTS" in first:  # The student will read this.
        return f"in the test {cell.metadata.nbgrader.grade_id}"
    return f"in the cell that begins `{first[:60]}`"
