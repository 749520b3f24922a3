"""matplotlib, Pillow and kiwisolver, which publish no wheels for a browser.

Their Python is taken from their wheels for Linux, and the compiled parts that the course needs are
built from their source: drawing with Agg, TrueType text, and pictures that need only zlib or JPEG.
"""

import shutil
import tempfile
from pathlib import Path

from tools.fetching import kept
from tools.lite import compiler
from tools.lite.compiler import cmake_library, link, objects
from tools.lite.supplies import debian_source, python_source, wheels

# Later versions of matplotlib need three more C libraries for their text.
_MATPLOTLIB, _PILLOW, _KIWISOLVER = "matplotlib==3.10.9", "pillow==13.0.0", "kiwisolver==1.5.1"
_HEADERS = ["pybind11==2.13.6", "cppy==1.3.1"]
_AGG = "bezier_arc curves image_filters trans_affine vcgen_contour vcgen_dash vcgen_stroke"
_MATPLOTLIBS_MODULES = {
    "backends/_backend_agg": ["_backend_agg_wrapper", "_backend_agg"],
    "_image": ["_image_wrapper", "py_converters"],
    "_path": ["_path_wrapper"],
    "ft2font": ["ft2font_wrapper", "ft2font"],
    "_c_internal_utils": ["_c_internal_utils"],
}


def drawing_libraries() -> Path:
    """A folder that holds the three packages."""

    def make(folder: Path) -> None:
        for_linux = wheels([_MATPLOTLIB, _PILLOW, _KIWISOLVER], "x86_64-manylinux_2_28")
        compiled = shutil.ignore_patterns("*.so", "*.libs")
        shutil.copytree(for_linux, folder, ignore=compiled, dirs_exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            for build in (_pillow, _kiwisolver, _matplotlib):
                build(folder, Path(scratch))

    return kept("drawing-libraries", make, Path(__file__), Path(compiler.__file__))


def _pillow(folder: Path, scratch: Path) -> None:
    source, jpeg = python_source(_PILLOW) / "src", debian_source("libjpeg-turbo")
    library = cmake_library(
        jpeg, scratch / "jpeg", "jpeg-static", WITH_SIMD="0", ENABLE_SHARED="0", WITH_TURBOJPEG="0"
    )
    files = [it for it in source.glob("*.c") if it.name == "_imaging.c" or it.name[0] != "_"]
    flags = ["-Os", "-w", "-DHAVE_LIBZ", "-DHAVE_LIBJPEG", f"-I{jpeg}", f"-I{library.parent}"]
    flags.append(f'-DPILLOW_VERSION="{_PILLOW.split("==")[1]}"')
    parts = objects([*files, *source.glob("libImaging/*.c")], scratch, *flags)
    link(folder / "PIL" / "_imaging.so", [*parts, library])
    link(folder / "PIL" / "_imagingmath.so", objects([source / "_imagingmath.c"], scratch, *flags))


def _kiwisolver(folder: Path, scratch: Path) -> None:
    source = python_source(_KIWISOLVER)
    flags = "-O1", "-w", f"-I{source}", f"-I{wheels(_HEADERS)}/cppy/include"
    link(folder / "kiwisolver" / "_cext.so", objects(source.glob("py/src/*.cpp"), scratch, *flags))


def _matplotlib(folder: Path, scratch: Path) -> None:
    source, freetype = python_source(_MATPLOTLIB), debian_source("freetype")
    without = {f"FT_DISABLE_{it}": "1" for it in ("ZLIB", "BZIP2", "PNG", "HARFBUZZ", "BROTLI")}
    text = cmake_library(freetype, scratch / "freetype", "freetype", **without)
    agg = source / "extern" / "agg24-svn"
    includes = [agg, freetype, wheels(_HEADERS) / "pybind11"]
    flags = ["-O1", "-w", "-Wno-c++11-narrowing", '-DFREETYPE_BUILD_TYPE="system"']
    flags += [f"-I{it}/include" for it in includes]
    files = [agg / "src" / f"agg_{it}.cpp" for it in [*_AGG.split(), "vpgen_segmentator"]]
    shared = objects(files, scratch, *flags)
    files = [source / "src" / f"{it}.cpp" for own in _MATPLOTLIBS_MODULES.values() for it in own]
    compiled = {it.stem: it for it in objects(files, scratch, *flags)}
    for module, own in _MATPLOTLIBS_MODULES.items():
        link(folder / "matplotlib" / f"{module}.so", [*map(compiled.get, own), *shared, text])
