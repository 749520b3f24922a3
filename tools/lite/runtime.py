"""The browser's Python: Pyodide, and archives of all that is installed in it."""

import json
import shutil
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

import nbformat

from mnistlab.data import bundled
from mnistlab.exercises.ipynb.worked import lessons
from tools.fetching import LAB_EXTENSIONS, ROOT, kept
from tools.lite import compiler
from tools.lite.drawing_libraries import drawing_libraries
from tools.lite.supplies import PYODIDE, PYTHON, from_npm, tool, wheels

HERE = Path(__file__).parent
_INSTALLED = f"/lib/python{PYTHON}/site-packages"
_PYODIDES_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]
_NEVER_USED = [
    "**/tests",
    "**/*.pyi",
    "bin",
    "share",
    "*.dist-info/RECORD",
    "anywidget/*extension",
    "numpy/**/*.a",
    "numpy/_core/include",
    "numpy/_core/_*_tests.*",
    "numpy/_core/_simd.*",
    "numpy/f2py",
    "pygments/lexers/_*_builtins.py",
    "pygments/lexers/[a-oq-rt-z]*",
    "pygments/lexers/p[!y]*",
    "pygments/lexers/s[!p]*",
    "matplotlib/testing",
    "matplotlib/sphinxext",
    *(f"matplotlib/backends/*{it}*" for it in ("cairo", "gtk", "macosx", "qt", "tk", "web", "wx")),
    "matplotlib/mpl-data/images",
    "mpl_toolkits/axisartist",
    "numpy/random/_examples",
    "matplotlib/mpl-data/sample_data",
    "matplotlib/mpl-data/fonts/afm",
    "matplotlib/mpl-data/fonts/pdfcorefonts",
    "matplotlib/mpl-data/fonts/ttf/DejaVuSansMono-*",
    "matplotlib/mpl-data/fonts/ttf/DejaVuSerif-*",
    "matplotlib/mpl-data/fonts/ttf/*-BoldOblique.ttf",
    "matplotlib/mpl-data/fonts/ttf/STIXGeneralBol*",
]


def write_runtime(folder: Path) -> None:
    """Fill `folder`. Its python.mjs stands in for Pyodide's own pyodide.mjs."""
    shutil.copytree(_libraries(), folder)
    shutil.copy(HERE / "static" / "python.mjs", folder)
    shutil.copy(HERE / "static" / "drive.mjs", folder)
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "course", "mnistlab")
        left_out = shutil.ignore_patterns("__pycache__", "mnist", "classroom", "cli")
        shutil.copytree(ROOT / "mnistlab", package, ignore=left_out)
        shutil.copy(HERE / "static" / "kernel_settings.py", package.parent)
        (package / "notebooks").mkdir()
        for path in lessons().values():
            (package / "notebooks" / path.name).write_bytes(without_outputs(path))
        _compile(package.parent, "-m", "compileall")
        shutil.make_archive(str(folder / "course"), "zip", package.parent)
    # MNIST is apart, so that a new edition of the course does not mean fetching it again.
    with zipfile.ZipFile(folder / "mnist-files.zip", "w") as archive:
        for path in sorted(bundled.FOLDER.iterdir()):
            archive.writestr(zipfile.ZipInfo(f"mnist-files/{path.name}"), path.read_bytes())


def without_outputs(path: Path) -> bytes:
    """A worked lesson, with its assertions. The package reads only its cells' text."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return nbformat.writes(notebook).encode()


def _libraries() -> Path:
    """Pyodide's own files, and libraries.zip."""
    lines = (HERE / "requirements.txt").read_text().splitlines()
    sources = wheels([it for it in lines if not it.startswith("#")]), drawing_libraries()

    def make(folder: Path) -> None:
        for name in _PYODIDES_FILES:
            shutil.copy(from_npm(PYODIDE) / name, folder)
        # With no packages listed, Pyodide never asks another host for one.
        lock = json.loads((from_npm(PYODIDE) / "pyodide-lock.json").read_bytes())
        (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": {}}))
        with tempfile.TemporaryDirectory() as scratch:
            _install(sources, Path(scratch))
            shutil.make_archive(str(folder / "libraries"), "zip", scratch)

    recipe = HERE / "runtime.py", *sorted(HERE.glob("*.cpp")), HERE / "static" / "list_fonts.mjs"
    return kept("libraries", make, PYODIDE, *sources, *recipe, *_kernels_wheels())


def _kernels_wheels() -> list[Path]:
    extension = LAB_EXTENSIONS / "@jupyterlite"
    return sorted(extension.glob("pyodide-kernel-extension/static/pypi/*.whl"))


def _install(sources: tuple[Path, ...], folder: Path) -> None:
    for source in sources:
        shutil.copytree(source, folder, dirs_exist_ok=True)
    for wheel in _kernels_wheels():
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)
    # It has no wheel for a browser, and works without its compiled part.
    compiled = shutil.ignore_patterns("_speedups*", "__pycache__")
    shutil.copytree(str(files("markupsafe")), folder / "markupsafe", ignore=compiled)
    _build_loops(folder)
    for path in [path for pattern in _NEVER_USED for path in folder.glob(pattern)]:
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
    tool("node", HERE / "static" / "list_fonts.mjs", from_npm(PYODIDE), folder, _INSTALLED)
    # Tracebacks lose only the text of the libraries' lines, and the download is a third smaller.
    _compile(folder, "-X", "no_debug_ranges", "-m", "compileall", "-b")
    for source in list(folder.rglob("*.py")):
        source.unlink()


def _build_loops(folder: Path) -> None:
    """The product is built twice, because not every browser has the faster instructions."""
    flags = ["-O3", "-std=c++20", "-Wall", "-Werror", f"-isystem{folder}/numpy/_core/include"]
    with tempfile.TemporaryDirectory() as scratch:
        for module, instructions in (
            ("plain_simd/elementwise.so", "-msimd128"),
            ("plain_simd/products.so", "-msimd128"),
            ("relaxed_simd/products.so", "-mrelaxed-simd"),
        ):
            source = HERE / f"{Path(module).stem}.cpp"
            parts = compiler.objects([source], Path(scratch), *flags, instructions)
            compiler.link(folder / module, parts)


def _compile(folder: Path, *command: str) -> None:
    """A browser keeps no bytecode, so it would compile every import at every start."""
    unchecked = "--invalidation-mode", "unchecked-hash"
    place = "-s", folder, "-p", _INSTALLED
    tool("python", *command, "-q", *unchecked, *place, folder)
