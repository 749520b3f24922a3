"""Give a learner the lessons that they lack, then start their JupyterLab.

JupyterHub runs this under the learner's own account, so the copies are theirs, and nothing that
they leave in their home folder can make root write somewhere else.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

RELEASE = Path(__file__).resolve().parent / "release"


def hand_out(folder: Path, release: Path) -> None:
    """Copy the teacher's release if there is one, or else mnistlab's lessons. Replace nothing."""
    if not release.is_dir():
        subprocess.run([sys.executable, "-m", "mnistlab", "lab", folder, "--copy-only"], check=True)
        return
    # All in one folder, because a lesson looks beside itself for the learner's earlier answers.
    for lesson in sorted(release.glob("*/")):
        paths = sorted(path for path in lesson.rglob("*") if path.is_file())
        files = {path.relative_to(lesson): path.read_bytes() for path in paths}
        notebook, apart = Path(f"{lesson.name}.ipynb"), f"{lesson.name}_files"
        content = files.pop(notebook, None)
        is_new = not os.path.lexists(folder / notebook)
        is_apart = (folder / apart).is_dir() or (is_new and _clashes(files, folder))
        for name, data in files.items():
            if not os.path.lexists(target := (folder / apart if is_apart else folder) / name):
                _add(target, data)
        if content and is_new:
            _add(folder / notebook, _importing_from(apart, content) if is_apart else content)


def _add(path: Path, content: bytes) -> None:
    """Write a new file whole or not at all, since one that exists is never written again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        (whole := Path(scratch, path.name)).write_bytes(content)
        whole.rename(path)


def _clashes(files: dict[Path, bytes], folder: Path) -> bool:
    """Whether one of a lesson's files has the name of another lesson's."""
    return any((folder / it).is_file() and (folder / it).read_bytes() != files[it] for it in files)


def _importing_from(folder: str, content: bytes) -> bytes:
    """The notebook with a first cell that makes Python look for modules in `folder` first."""
    notebook = nbformat.reads(content.decode(), as_version=4)
    code = f"import sys\n\nsys.path.insert(0, {folder!r})  # This lesson's own modules are there."
    notebook.cells.insert(0, nbformat.v4.new_code_cell(code))
    return nbformat.writes(notebook).encode()


if __name__ == "__main__":
    try:
        hand_out(Path.home() / "mnistlab-lessons", RELEASE)
    except (subprocess.CalledProcessError, OSError, ValueError) as error:
        # A learner whose disk is full needs JupyterLab in order to make room.
        print(f"The lessons were not copied: {error}", file=sys.stderr)
    os.execv(sys.executable, [sys.executable, "-m", "jupyterhub.singleuser", *sys.argv[1:]])
