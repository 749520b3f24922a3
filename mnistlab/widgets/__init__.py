"""Things to touch in a notebook, with your own data and your own functions behind them.

Each widget is a Python class, which does all the thinking, and a script of the same name in
`static/`, which only draws and listens. Read `base` first: it is how the two talk.
"""

from mnistlab.widgets.backpropagation_stepper import BackpropagationStepper
from mnistlab.widgets.byte_explorer import ByteExplorer
from mnistlab.widgets.dataset_browser import DatasetBrowser
from mnistlab.widgets.drawing_pad import DrawingPad
from mnistlab.widgets.mistake_explorer import MistakeExplorer
from mnistlab.widgets.training_dashboard import TrainingDashboard

__all__ = [
    "BackpropagationStepper",
    "ByteExplorer",
    "DatasetBrowser",
    "DrawingPad",
    "MistakeExplorer",
    "TrainingDashboard",
]
