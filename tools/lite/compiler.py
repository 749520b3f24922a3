"""Compiling C and C++ into modules that Pyodide can import."""

import re
import shutil
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from mnistlab.backend.cores import usable_cores
from tools.fetching import kept
from tools.lite.supplies import PYODIDE, PYTHON, from_npm, tool, toolchain

_AS_PYODIDE_IS_BUILT = ["-fPIC", "-fwasm-exceptions", "-sSUPPORT_LONGJMP=wasm"]


@cache
def _flags() -> list[str]:
    """Emscripten's flags for clang, which starts far more quickly than emcc does."""
    flags = tool("emcc", "--cflags", *_AS_PYODIDE_IS_BUILT).split()
    return ["--no-default-config", *flags, *_AS_PYODIDE_IS_BUILT[:2], "-fvisibility=hidden"]


def _headers() -> Path:
    """Python's headers, with the settings that Pyodide was built with, and zlib's."""

    def make(folder: Path) -> None:
        include = toolchain() / "include"
        shutil.copytree(include / f"python{PYTHON}", folder, dirs_exist_ok=True)
        for name in ("zlib.h", "zconf.h"):
            shutil.copy(include / name, folder)
        with zipfile.ZipFile(from_npm(PYODIDE) / "python_stdlib.zip") as library:
            record = library.read("_sysconfigdata__emscripten_wasm32-emscripten.py").decode()
        known = re.findall(r"#\s*(?:define|undef) (\w+)", (folder / "pyconfig.h").read_text())
        settings = re.findall(r"['\"](\w+)['\"]: ([1-9]\d*),", record)
        lines = [f"#define {name} {value}" for name, value in settings if name in known]
        (folder / "pyconfig.h").write_text("\n".join(["#pragma once", *lines, ""]))

    return kept("headers", make, PYODIDE)


def objects(sources: Iterable[Path], scratch: Path, *flags: str) -> list[Path]:
    """Compile each of the source files, on every core."""
    common, folder = [*_flags(), f"-I{_headers()}", "-DNDEBUG", *flags], Path(mkdtemp(dir=scratch))

    def compile_one(source: Path) -> Path:
        compiler = "clang++" if source.suffix == ".cpp" else "clang"
        tool(compiler, *common, "-c", source, "-o", folder / f"{source.stem}.o")
        return folder / f"{source.stem}.o"

    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(compile_one, sources))


def cmake_library(source: Path, folder: Path, target: str, **options: str) -> Path:
    """Build a static library in `folder`, by its own CMake files."""
    options |= {
        "CMAKE_SYSTEM_NAME": "Generic",
        "CMAKE_SYSTEM_PROCESSOR": "wasm32",
        "CMAKE_C_COMPILER": "clang",
        "CMAKE_C_FLAGS": " ".join(_flags()),
        "CMAKE_BUILD_TYPE": "MinSizeRel",
        "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",  # There is no C library to link with.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
    }
    definitions = [f"-D{name}={value}" for name, value in options.items()]
    tool("cmake", "-GNinja", "-S", source, "-B", folder, *definitions)
    tool("cmake", "--build", folder, "--target", target)
    return next(folder.glob("*.a"))


def link(module: Path, parts: Iterable[Path]) -> None:
    """Make the file `module`. What it needs of C, zlib and Python, it finds in Pyodide."""
    module.parent.mkdir(parents=True, exist_ok=True)
    options = ["--experimental-pic", "-shared", "-Bsymbolic", "--strip-all"]
    options += ["--unresolved-symbols=import-dynamic", f"--export=PyInit_{module.stem}"]
    tool("wasm-ld", *options, *parts, "-o", module)
