"""Running package tools, and keeping what they fetch or make in the folder build."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import click

from mnistlab._files import replacing

ROOT = Path(__file__).parent.parent
LAB_EXTENSIONS = Path(sys.prefix, "share", "jupyter", "labextensions")
_KEPT = ROOT / "build" / "kept"


def run(*command: str | Path, folder: Path | None = None, **variables: str) -> str:
    """Run a program, and return what it printed. Its errors are shown only if it fails."""
    if not shutil.which(command[0]):
        raise click.ClickException(f"This needs {command[0]}, which is not installed.")
    environment = os.environ | variables
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise click.ClickException(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def kept(name: str, make: Callable[[Path], object], *recipe: object) -> Path:
    """A folder that `make` has filled. It is made again when anything in `recipe` changes."""
    parts = [it.read_bytes() if isinstance(it, Path) and it.is_file() else it for it in recipe]
    folder = _KEPT / f"{name}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:10]}"
    if not folder.exists():
        click.echo(f"Preparing {name}.", err=True)
        _KEPT.mkdir(parents=True, exist_ok=True)
        with replacing(folder) as scratch:
            scratch.mkdir()
            make(scratch)
    return folder


def from_conda_forge(*packages: str, platform: str = "") -> Path:
    """An environment that holds these packages. It cannot be moved, so it is made in place."""
    folder = _KEPT / "-".join([*packages, platform]).replace("=", "").strip("-")
    if not (folder / "complete").exists():
        click.echo(f"Fetching {packages[0]}.", err=True)
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--platform", platform] if platform else []
        run("micromamba", "create", "-qy", "-p", folder, *options, "-c", "conda-forge", *packages)
        (folder / "complete").touch()
    return folder


if __name__ == "__main__":
    print(from_conda_forge(*sys.argv[1:]))
