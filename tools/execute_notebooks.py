"""Run worked lessons from top to bottom, and store their outputs and diagrams.

uv run python -m tools.execute_notebooks          # all of them
uv run python -m tools.execute_notebooks 04 05    # these
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from mnistlab._files import write_text
from mnistlab.exercises.ipynb.worked import lessons, match_lesson
from tools.diagrams import attach_diagrams


def execute(path: Path) -> None:
    """Replace the outputs in one notebook, keeping nothing that is particular to this computer."""
    notebook = nbformat.read(path, as_version=4)
    attach_diagrams(notebook, path.stem)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(path.parent, folder, dirs_exist_ok=True)  # Lessons recall earlier ones.
        # Stored widget state would blank the widgets' still pictures in static viewers.
        client = NotebookClient(
            notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        client.execute(cwd=folder)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    write_text(path, nbformat.writes(notebook) + "\n")


if __name__ == "__main__":
    for name in [match_lesson(wanted, list(lessons())) for wanted in sys.argv[1:]] or lessons():
        started = time.perf_counter()
        execute(lessons()[name])
        size = lessons()[name].stat().st_size
        print(f"{name}: {time.perf_counter() - started:.0f} s, {size / 1000:.0f} kB")
