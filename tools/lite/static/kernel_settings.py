"""Making JupyterLite's kernel answer as ipykernel does, so that the course works alike in both."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

import js
import pyodide_kernel
from pyodide_kernel.comm import Comm
from pyodide_kernel.jsonutil import json_clean

# Without the learner's folder, whatever Python saved would be gone at the next reload.
_WITHOUT_FILES = """raise OSError(
    "Python cannot reach your files in this window. Reload the page. If that does not help, use "
    "a window that is not private, at an address that starts with https://."
)"""


def apply(work_for: Callable[[str], None]) -> None:
    """`work_for` is told of the connection that sent each cell."""
    shell, kernel = pyodide_kernel.ipython_shell, pyodide_kernel.kernel_instance
    run, show_traceback, publish = kernel.run, shell._showtraceback, Comm.publish_msg

    async def run_request(code: str) -> dict[str, Any]:
        request = shell.parent_header = kernel.get_parent()
        work_for(request["header"]["session"])
        reply: dict[str, Any] = await run(code if os.path.isdir("/drive") else _WITHOUT_FILES)
        reply["user_expressions"] = shell.user_expressions(request["content"]["user_expressions"])
        return reply

    def publish_as_json(comm: Comm, msg_type: str, data: Any = None, **others: Any) -> None:
        """Pyodide's own conversion loses every None, and every key that is called `size`."""
        publish(comm, msg_type, js.JSON.parse(json.dumps(json_clean(data or {}))), **others)

    kernel.run, Comm.publish_msg = run_request, publish_as_json
    shell._showtraceback = lambda kind, *details: show_traceback(kind.__name__, *details)
    shell.Completer.use_jedi = False  # It is large, and completion works without it.
    sys.path.sort(key="".__eq__)  # The learner's folder is slow to search, so it comes last.
