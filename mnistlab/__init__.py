"""From the first byte of an MNIST file to a neural network that reads your handwriting.

import mnistlab as ml

data = ml.load()
model = ml.MLP([784, 256, 128, 10])
ml.train(model, data.train)
print(ml.evaluate(model, data.test).accuracy)
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from mnistlab._limits import limits
from mnistlab.data import Dataset, Distortion, Splits, read_example
from mnistlab.data.bundled import mnist_file
from mnistlab.errors import MnistlabError
from mnistlab.idx import open_idx, read_header, read_idx, write_idx
from mnistlab.nn import MLP, SGD, Adam, check_gradients
from mnistlab.sources import load
from mnistlab.training import Evaluation, History, evaluate, train, training_steps

if TYPE_CHECKING:
    from mnistlab import plots, widgets
    from mnistlab.exercises import check, checked, hint, or_reference, show_source, solution
    from mnistlab.handwriting.reading import load_sheet, prepare_digit, prepare_digits
    from mnistlab.keepsakes import save_code, save_page
    from mnistlab.questions import ask, review
    from mnistlab.workbook.answers import recall
    from mnistlab.workbook.progress import progress

__version__ = "0.2.0"

__all__ = [
    "MLP",
    "SGD",
    "Adam",
    "Dataset",
    "Distortion",
    "Evaluation",
    "History",
    "MnistlabError",
    "Splits",
    "ask",
    "check",
    "check_gradients",
    "checked",
    "evaluate",
    "hint",
    "limits",
    "load",
    "load_sheet",
    "mnist_file",
    "open_idx",
    "or_reference",
    "plots",
    "prepare_digit",
    "prepare_digits",
    "progress",
    "read_example",
    "read_header",
    "read_idx",
    "recall",
    "review",
    "save_code",
    "save_page",
    "show_source",
    "solution",
    "train",
    "training_steps",
    "widgets",
    "write_idx",
]

# These load on first use, so that importing mnistlab stays quick.
_HOMES = {
    "load_sheet": "handwriting.reading",
    "prepare_digit": "handwriting.reading",
    "prepare_digits": "handwriting.reading",
    "progress": "workbook.progress",
    "recall": "workbook.answers",
    **dict.fromkeys(["ask", "review"], "questions"),
    **dict.fromkeys(["save_code", "save_page"], "keepsakes"),
    **dict.fromkeys(["check", "checked", "or_reference"], "exercises"),
    **dict.fromkeys(["hint", "show_source", "solution"], "exercises"),
}


def __getattr__(name: str) -> Any:
    if name in ("plots", "widgets"):
        return importlib.import_module(f"mnistlab.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"mnistlab.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'mnistlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


# In a notebook the checker must hear of a cell that fails, which may be before its first use.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    importlib.import_module("mnistlab.exercises.verdict.unrun_cells").watch_cells(_shell)
