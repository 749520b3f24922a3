"""Windows' own Python, with Windows' wheels, under Debian's Wine."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.fetching import ROOT, from_conda_forge, run
from tools.lite.supplies import tool

_VERSION = "3.12"  # Later ones call on parts of Windows that Wine 8 lacks.


class Wine:
    """A drive C in `folder`, with Python in C:\\python and the tests' libraries installed there."""

    def __init__(self, folder: Path) -> None:
        self.drive = folder / "drive_c"
        inherited = {it: os.environ[it] for it in ("PATH", "HOME", "OPENBLAS_NUM_THREADS")}
        self.environment = inherited | {
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
            "WINEPATH": r"C:\python;C:\python\Library\bin",
            "JUPYTERLAB_DIR": r"C:\python\Lib\site-packages\share\jupyter\lab",
            "LANG": "C.UTF-8",
        }

    def start(self, *command: str, folder: Path, log: Path) -> subprocess.Popen[bytes]:
        """Start a program that writes to `log`.

        Python under Wine cannot write to a file of Linux's, and Wine's services would hold our own
        pipe open, so `cat` comes between.
        """
        copy = subprocess.Popen(["sh", "-c", 'cat >"$0"', log], stdin=subprocess.PIPE)
        with copy.stdin as pipe:
            streams = {"stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe}
            return subprocess.Popen(["wine", *command], cwd=folder, env=self.environment, **streams)

    def run(self, *command: str, folder: Path | None = None) -> str:
        """What a program prints. It must succeed."""
        log = self.drive.parent / "log"
        status = self.start(*command, folder=folder or self.drive.parent, log=log).wait(900)
        time.sleep(0.5)  # For `cat` to catch up.
        assert status == 0, log.read_text("utf-8", "replace")
        return log.read_text("utf-8", "replace")

    def _install(self) -> None:
        self.run("winecfg", "-v", "win10")
        python, system = self.drive / "python", self.drive / "windows" / "system32"
        windows = from_conda_forge(f"python={_VERSION}", platform="win-64")
        # Wine's names ignore case, and micromamba leaves a `lib` beside `Lib`. Wine has no WMI.
        shutil.copytree(windows, python, ignore=lambda at, _: _left_out(Path(at), windows))
        target = "--python-platform", "windows", "--python-version", _VERSION
        places = "--target", python / "Lib" / "site-packages", "-r", "pyproject.toml"
        run("uv", "pip", "install", *target, *places, "--group", "dev", folder=ROOT)
        self._fill_wines_gaps(python, system)

    def _fill_wines_gaps(self, python: Path, system: Path) -> None:
        (system / "ucrtbase.dll").unlink()
        shutil.copy(python / "ucrtbase.dll", system)
        (python / "Lib/site-packages/wine.pth").write_text("import _winapi; del _winapi.CopyFile2")
        # Whatever is written in Rust asks this library for random numbers.
        tool("clang", "--target=x86_64-pc-windows-msvc", "-c", "-xc", os.devnull, folder=python)
        export = "/export:ProcessPrng=advapi32.SystemFunction036"
        options = "/dll", "/noentry", "/nodefaultlib", export, f"/out:{system}/bcryptprimitives.dll"
        tool("lld-link", *options, "null.o", folder=python)


def _left_out(folder: Path, top: Path) -> list[str]:
    return ["lib", "bin"] if folder == top else ["_wmi.pyd"]


@contextmanager
def windows_in(folder: Path) -> Iterator[Wine]:
    """Set Wine up in an empty folder, and afterwards end all that runs under it."""
    wine = Wine(folder)
    subprocess.run(["wineserver", "--persistent"], env=wine.environment, check=True)
    try:
        wine._install()
        yield wine
    finally:
        subprocess.run(["wineserver", "--kill"], env=wine.environment)
