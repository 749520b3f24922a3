"""What the lab is built from. Each thing is fetched once, by its own package tool."""

import os
import re
import shutil
from pathlib import Path

from tools.fetching import from_conda_forge, kept, run

# These three go together: the Python and the binary interface are those of this Pyodide.
PYODIDE, PYTHON, PLATFORM = "pyodide@314.0.8", "3.14", "wasm32-pyemscripten_2026_0"


def tool(*command: str | Path, folder: Path | None = None) -> str:
    """Run a program of the toolchain, which has the compilers, Node.js and a matching Python."""
    programs = toolchain() / "bin"
    path = os.pathsep.join([str(programs), os.environ["PATH"]])
    return run(programs / command[0], *command[1:], folder=folder, PATH=path, PYTHONPATH="")


def toolchain() -> Path:
    """The environment that holds them."""
    return from_conda_forge("emscripten=4.0.9", f"python={PYTHON}", "cmake", "ninja")


def from_npm(package: str) -> Path:
    """The files of one JavaScript package, given as name@version."""

    def fetch(folder: Path) -> None:
        archive = tool("npm", "pack", "--silent", package, folder=folder).strip()
        shutil.unpack_archive(folder / archive, folder, filter="data")

    return kept(re.sub(r"\W", "_", package), fetch) / "package"


def wheels(requirements: list[str], platform: str = PLATFORM) -> Path:
    """These Python packages and no others, installed as they would be on `platform`."""

    def fetch(folder: Path) -> None:
        options = "--python-platform", platform, "--python-version", PYTHON, "--no-deps"
        only_wheels = "--only-binary", ":all:", "--no-config"
        run("uv", "pip", "install", *options, *only_wheels, "--target", folder, *requirements)

    return kept("wheels", fetch, requirements, platform)


def python_source(requirement: str) -> Path:
    """The source of a Python package, given as name==version."""
    from pypi_simple import PyPISimple

    name, version = requirement.split("==")

    def fetch(folder: Path) -> None:
        with PyPISimple() as index:
            files = index.get_project_page(name).packages
            source = next(it for it in files if (it.version, it.package_type) == (version, "sdist"))
            index.download_package(source, folder / source.filename)
        shutil.unpack_archive(folder / source.filename, folder, filter="data")

    return kept(name, fetch, version) / f"{name}-{version}"


def debian_source(name: str) -> Path:
    """The source of a C library, with its security patches, from this system's own archive."""

    def fetch(folder: Path) -> None:
        # apt is given lists of its own, so that this needs no root and changes no setting.
        line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
        wanted = "--no-release-info", "Identifier: Packages", "Component: main"
        archives = run("apt-get", "indextargets", "--format", line, *wanted).splitlines()
        ours = [it for it in dict.fromkeys(archives) if re.search("/(debian|ubuntu)", it)]
        (folder / "apt" / "partial").mkdir(parents=True)
        (folder / "sources.list").write_text("\n".join(ours))
        places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "apt", "Cache": "apt"}
        places["State::Lists"] = "apt"
        options = [f"--option=Dir::{setting}={folder / it}" for setting, it in places.items()]
        run("apt-get", *options, "update")
        run("apt-get", *options, "source", name, folder=folder)
        shutil.rmtree(folder / "apt")

    return next(kept(name, fetch).glob(f"{name}-*/"))
