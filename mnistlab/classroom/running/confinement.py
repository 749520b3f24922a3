"""Starting Python where it can see only the installed libraries and a scratch folder of its own.

bubblewrap does the work, with Linux's namespaces, and needs no root. The process has no network,
cannot see or signal any other, and takes whatever it started with it when it ends.
"""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import mnistlab
from mnistlab.exercises.ipynb.worked import lessons

MEMORY, DISK, PROCESSES = 4 * 2**30, 512 * 2**20, 64
GIVEN, TEACHERS = Path("/given"), Path("/teacher")
_WORK, _HOME = Path("/scratch"), Path("/dev/shm")

VARIABLES = {
    "NBGRADER_EXECUTION": "autograde",  # A check that fails then raises an error.
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PIP_NO_INDEX": "1",
    "PYTHONUTF8": "1",
    "PYTHONPATH": str(Path(mnistlab.__file__).parent.parent),
    # There is a submission for each core already, so more threads would only fight over them.
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
}


def confined(arguments: list[str], shown: dict[Path, Path], hidden: Path) -> list[str]:
    """A command for Python, which may also read each folder in `shown`, under that name.

    `hidden` stays out of sight even if it lies among the libraries.
    """
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    command += ["--disable-userns", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for place in _libraries():
        command += ["--ro-bind", str(place), str(place)]
        if hidden.is_relative_to(place.resolve()):
            command += [
                "--ro-bind",
                str(shown[GIVEN]),
                str(place / hidden.relative_to(place.resolve())),
            ]
    for name, folder in shown.items():
        command += ["--ro-bind", str(folder), str(name)]
    for place in (_WORK, _HOME):
        command += ["--size", str(DISK // 2), "--tmpfs", str(place)]
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(_WORK), "--clearenv"]
    own = {"HOME": _HOME, "TMPDIR": _WORK / ".temporary", "PYTHONUSERBASE": site.getuserbase()}
    own |= {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "MNISTLAB_CONFINED": "1"}
    for variable, value in (VARIABLES | own).items():
        command += ["--setenv", variable, str(value)]
    return [*command, sys.executable, "-P", *arguments]


@cache
def _libraries() -> list[Path]:
    """Only these parts of an installation, since a virtual environment may be a course's folder."""
    roots = [Path(it) for it in ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix)]
    roots += [it.parent.parent for it in _links_from(Path(sys.executable))]
    places = [root / it for root in roots for it in ("bin", "lib", "lib64", "pyvenv.cfg")]
    places += map(Path, ["/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime"])
    places += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    places += [Path(mnistlab.__file__).parent, *(it.parent for it in lessons().values())]
    places = [it for it in dict.fromkeys(places) if it.exists()]
    return [it for it in places if not {*it.parents} & {*places}]


def _links_from(path: Path) -> Iterator[Path]:
    while path.is_symlink():
        yield (path := Path(os.path.normpath(path.parent / path.readlink())))


def why_unavailable(course: Path) -> str:
    """What is lacking on this computer and how to get it, or "" if nothing is."""
    if sys.platform != "linux":
        return (
            "That needs Linux. On Windows, run `wsl --install`, and install mnistlab and "
            "bubblewrap there. On macOS, use a Linux virtual machine."
        )
    if not shutil.which("bwrap"):
        return (
            "That needs bubblewrap. Install it with `sudo apt install bubblewrap`, or with conda."
        )
    command = confined(["-c", "import numpy"], {GIVEN: Path(mnistlab.__file__).parent}, course)
    if (trial := subprocess.run(command, capture_output=True, text=True)).returncode:
        return (
            f"bubblewrap 0.8 or later must run here, and it says: {trial.stderr.strip()} "
            "Ubuntu and most containers forbid the user namespaces that it needs: see "
            '"Containing students\' code" in the guide to teaching.'
        )
    return ""


def settle_in() -> Path | None:
    """In the new process: take on the limits, and return its folder if that is its own."""
    if sys.platform != "linux" or not os.environ.pop("MNISTLAB_CONFINED", ""):
        return None
    import resource

    for kind, limit in (
        (resource.RLIMIT_AS, MEMORY),
        (resource.RLIMIT_FSIZE, DISK),
        (resource.RLIMIT_NPROC, PROCESSES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if ceiling < 0 else min(limit, ceiling),) * 2)
    shutil.copytree(GIVEN, _WORK, dirs_exist_ok=True, copy_function=shutil.copyfile)
    os.makedirs(os.environ["TMPDIR"], exist_ok=True)
    return _WORK
