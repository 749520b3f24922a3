"""What the widgets share: how Python and the browser talk, and what happens when code fails.

    browser to Python   the script calls `ask("turn", {page: 3})`, which runs `_on_turn(page=3)`
    Python to browser   the method assigns to a `shown()` attribute, which the script is watching

What the method returns, or the exception that it raises, is shown by the control that asked.
Python holds the state, so a widget survives a reload of the page.
"""

import io
import re
import sysconfig
import traceback
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any

import anywidget
import traitlets
from IPython.display import display
from matplotlib.figure import Figure

from mnistlab.errors import MnistlabError, SettingError
from mnistlab.exercises.ipynb.editors import in_an_editor, run_above

_FOLDER = Path(__file__).parent
_LIBRARIES = _FOLDER.parent, Path(sysconfig.get_path("stdlib"))
_IMPORT = re.compile(r'^import [^;]* from "(\..+)";\n', re.MULTILINE)


def shown() -> Any:
    """An attribute that is sent to the browser whenever it is given a new value."""
    return traitlets.Any(None).tag(sync=True)


class Widget(anywidget.AnyWidget):
    """A widget drawn by widget.js in the folder `name`, and styled by widget.css beside it."""

    _ipython_display_ = None  # In ipywidgets 7, which Colab has, this would bypass the still.

    def __init__(self, name: str) -> None:
        self._esm = joined_script(_FOLDER / name / "widget.js")
        self._css = _read(_FOLDER / "static" / "widgets.css") + _read(_FOLDER / name / "widget.css")
        super().__init__()
        self._stand_bys: list[Any] = []
        self.on_msg(self._answer)

    def _answer(self, _: object, request: dict[str, Any], buffers: list[memoryview]) -> None:
        try:
            with self.hold_sync():  # However much changes, the browser hears of it once.
                news = getattr(self, f"_on_{request['action']}")(*buffers, **request["details"])
        except Exception as error:  # Jupyter would hide it away in the log console.
            self.send({"answered": request["id"], "problem": describe(error)})
        else:
            self.send({"answered": request["id"], "news": news})

    def _draw_still(self, figure: Figure) -> None:
        """Draw the picture that stands in for the widget where no Python is running."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict] | None:
        bundle = super()._repr_mimebundle_(**options)
        if bundle:
            forms, still = self._still_forms()
            bundle[0].update(forms)
            if in_an_editor():
                # An editor that knows of widgets never falls back on the still in the bundle,
                # even if it fails to draw one. So the still is also an output of its own.
                page = Template(_read(_FOLDER / "static" / "stand_by.html")).substitute(still=still)
                self._stand_bys.append(display({"text/html": page}, raw=True, display_id=True))
        return bundle

    def _still_forms(self) -> tuple[dict[str, Any], str]:
        """What stands in for the widget: as forms of its own output, and as HTML beside that."""
        picture = self._still()
        return {"image/png": picture}, (
            "<p>This widget is not running, so here is a still picture. To start it, select this "
            f"cell, choose {run_above()}, and then run this cell again. If it never appears, go on "
            f'without it.</p><img src="data:image/png;base64,{b64encode(picture).decode()}" '
            f'alt="A still picture of the {self!r}">'
        )

    def _on_drawn(self) -> None:
        while self._stand_bys:
            self._stand_bys.pop().update({"text/html": ""}, raw=True)

    def _still(self) -> bytes:
        figure = Figure(figsize=(9, 3.2), dpi=80, layout="constrained")
        try:
            self._draw_still(figure)
        except Exception as error:  # A fault in the learner's function must not hide the widget.
            figure.clear()
            figure.text(0.02, 0.5, describe(error), va="center", wrap=True, parse_math=False)
        caption = f"{self!r}: a still picture. Run this cell in JupyterLab to use it."
        figure.suptitle(caption, x=0.01, ha="left", fontsize=10, color="#555555")
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=80)
        return file.getvalue()

    def __repr__(self) -> str:
        return type(self).__name__


def describe(error: Exception) -> str:
    """An error as a learner needs it: what went wrong, and on which of their own lines."""
    lines = [str(error) if isinstance(error, MnistlabError) else f"{type(error).__name__}: {error}"]
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        is_installed = {"site-packages", "dist-packages"} & set(path.parts)
        # Code that Python writes for itself, such as a dataclass's __init__, has no line to show.
        if frame.line and not is_installed and not any(map(path.is_relative_to, _LIBRARIES)):
            lines.append(f"  in {frame.name}, line {frame.lineno}: {frame.line}")
    return "\n".join(lines[:8])


def require_function(name: str, value: Any) -> None:
    """Refuse an argument that cannot be called."""
    if not callable(value):
        raise SettingError(
            f"{name} must be a function, not {type(value).__name__}. "
            "Pass its name alone, without brackets or quotes."
        )


def given_functions(**arguments: Any) -> dict[str, Callable[..., Any]]:
    """Those of a widget's optional functions that the learner has passed, by name."""
    functions = {name: function for name, function in arguments.items() if function is not None}
    for name, function in functions.items():
        require_function(name, function)
    if ("forward" in functions) != ("backward" in functions):
        raise SettingError("Your own network needs both forward and backward. Pass the two.")
    return functions


def credit(name: str, function: Callable[..., Any]) -> str:
    """`name`, and whose it is. A lesson lends the reference until the learner's own passes."""
    is_lent = str(getattr(function, "__module__", "")).startswith("mnistlab.")
    return f"the reference {name}" if is_lent else f"your {name}"


def joined_script(path: Path) -> str:
    """A script after all that it imports, with the imports themselves taken out.

    anywidget sends a script as one text, which has no folder to import from. Joining the
    modules here spares a build step, at one price: their top-level names must all differ.
    """
    return "\n".join(_modules(path).values())


def _modules(path: Path) -> dict[Path, str]:
    source = _read(path)
    modules: dict[Path, str] = {}
    for imported in _IMPORT.findall(source):
        modules |= _modules((path.parent / imported).resolve())
    return modules | {path: _IMPORT.sub("", source)}


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
