"""Where arrays live: in main memory (numpy) or on a GPU (CuPy).

CuPy copies numpy's interface, so the mathematics is written once, against a module called `xp`
that is one or the other. This file chooses the module and moves arrays between the two.
"""

import importlib
import sys
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from mnistlab.errors import BackendError, SettingError

Array = Any  # A numpy array, a CuPy array, or the simulated backend's stand-in for one.

_MODULES = {"numpy": "numpy", "cupy": "cupy", "simulated": "mnistlab.backend.simulated"}
BACKENDS = ("auto", *_MODULES)


@dataclass(frozen=True)
class Backend:
    """An array module by name. `reason` says why `auto` did not choose the GPU."""

    name: str
    reason: str = field(default="", compare=False)

    @property
    def xp(self) -> Any:
        """The array module: numpy, CuPy or the stand-in."""
        return importlib.import_module(_MODULES[self.name])

    def to_device(self, array: Array) -> Array:
        """Return `array` where this backend computes, copying only if it is elsewhere."""
        return array if array_module(array) is self.xp else self.xp.asarray(to_host(array))

    def synchronize(self) -> None:
        """Wait for queued work. A GPU call returns before it has finished; numpy's do not."""
        if self.name != "numpy":
            self.xp.cuda.Device().synchronize()


def get_backend(name: str | Backend = "numpy") -> Backend:
    """Return the backend called `name`; `auto` is CuPy if that works here, else numpy."""
    if isinstance(name, Backend):
        return name
    if not isinstance(name, str) or name not in BACKENDS:
        raise SettingError(f"backend must be one of {', '.join(BACKENDS)}, not {name!r}.")
    if name not in ("auto", "cupy"):
        return Backend(name)
    problem = _cupy_problem()
    if not problem:
        return Backend("cupy")
    if name == "cupy":
        raise BackendError(f"{problem} Use the numpy backend until then.")
    return Backend("numpy", reason=problem)


def array_module(array: Array) -> Any:
    """Return the module that `array` belongs to."""
    if not isinstance(array, np.ndarray):
        for name in (_MODULES["cupy"], _MODULES["simulated"]):
            module = sys.modules.get(name)  # If it was never imported, it made no arrays.
            if module and isinstance(array, module.ndarray):
                return module
    return np


def to_host(array: Array) -> np.ndarray:
    """Return `array`, or a list of arrays, as a numpy array. From a GPU this waits, then copies."""
    if isinstance(array, list | tuple) and any(array_module(item) is not np for item in array):
        array = [to_host(item) for item in array]
    return np.asarray(array if array_module(array) is np else array.get())


@cache
def _cupy_problem() -> str:
    """Say why CuPy cannot be used, or return nothing if it can."""
    try:
        import cupy

        if int(cupy.__version__.split(".")[0]) < 14:
            return f"CuPy {cupy.__version__} is too old: install version 14 or later."
        # CuPy imports happily with no GPU at all. Only real work shows that it has one.
        square = cupy.ones((2, 2), dtype="float32") + 1
        float((square @ square).sum())
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            return "CuPy is not installed: with an NVIDIA GPU, add the cuda12 or cuda13 extra."
        if "cublas" in str(error).lower():
            return "CuPy is installed without NVIDIA's cuBLAS: add the cuda12 or cuda13 extra."
        return (
            f"CuPy is installed but cannot use a GPU ({str(error).strip()}). Check that "
            "nvidia-smi lists one, and that CuPy was built for the CUDA version it shows."
        )
    return ""
