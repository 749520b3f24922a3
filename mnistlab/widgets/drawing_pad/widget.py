"""Draw a digit, and watch a classifier read it."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from mnistlab import plots
from mnistlab._checks import require_whole
from mnistlab._files import PathLike, as_path, replacing, write_text
from mnistlab._folders import unused_name
from mnistlab.errors import DataError, SettingError
from mnistlab.handwriting.pictures import as_picture, flatten
from mnistlab.handwriting.prepare import prepare_digits
from mnistlab.idx import write_idx
from mnistlab.widgets.base import Widget, shown
from mnistlab.widgets.drawing_pad import stored
from mnistlab.widgets.drawing_pad.reader import Reader, resized
from mnistlab.widgets.pictures import grey

_MOST_THUMBNAILS = 12
_NO_MARKS = np.zeros((0, *stored.SHAPE), np.uint8)
_UNPREPARED = (
    "This model learned from pictures that were not cropped and centred. Frame yours as they were."
)


class DrawingPad(Widget):
    """A pad whose drawing is read by a model, or by your own function.

    The function is given uint8 images (count, 28, 28). It returns probabilities or scores
    (count, classes), or classes (count,). With `prepare=False` it sees the drawing merely
    shrunk, without the cropping and centring of `prepare_digits`, and as a single digit.

    `drawings` holds an (image, label) pair for each drawing that you have kept. With
    `remember=True` each is stored as it is kept, and those of earlier sittings come back.
    """

    _classes, _prepare, _reading, _notes, _kept = shown(), shown(), shown(), shown(), shown()

    def __init__(
        self,
        classifier: Any,
        *,
        prepare: bool = True,
        class_names: Sequence[str] = (),
        remember: bool = False,
    ) -> None:
        known = getattr(classifier, "class_names", range(10))
        names = [str(name) for name in (class_names if len(class_names) else known)]
        self._reader = Reader(classifier, names)
        self._is_numbered = names == [str(label) for label in range(len(names))]
        if remember and not self._is_numbered:
            raise SettingError(
                "The drawings in a folder are labelled 0, 1, 2 and so on, and these classes have "
                "other names. Leave out remember=True, and press Save as IDX instead."
            )
        super().__init__("drawing_pad")
        self.drawings: list[stored.Drawing] = []
        self._folder = Path.cwd() if remember else None
        self._classes, self._prepare = names, bool(prepare) and self._reader.wants_digits
        self._forget()
        self._show_kept()

    def save(self, folder: PathLike = "my-digits") -> Path:
        """Write `drawings` as IDX files that `ml.load` reads, and return the folder used.

        Nothing is overwritten: if the name is taken, the folder is my-digits-2, and so on.
        """
        if not self.drawings:
            raise DataError("There is nothing to save. Draw, choose a label, and press Keep.")
        images, labels = map(np.array, zip(*self.drawings, strict=True))
        target = unused_name(as_path(folder).resolve())
        with replacing(target) as scratch:
            scratch.mkdir()
            write_idx(scratch / stored.IMAGES_FILE, images)
            narrowest = np.min_scalar_type(labels.max())
            write_idx(scratch / stored.LABELS_FILE, labels.astype(narrowest))
            if not self._is_numbered:
                write_text(scratch / stored.NAMES_FILE, json.dumps(self._classes))
        return target

    def _on_draw(self, pixels: memoryview, side: int, finished: bool) -> None:
        ink = np.frombuffer(pixels, np.uint8).reshape(side, side)
        self._read(lambda: self._marks_in(ink), finished)

    def _on_photo(self, file: memoryview, name: str) -> None:
        self._read(lambda: self._marks_in_photo(bytes(file), name), finished=True)

    def _on_prepare(self, prepare: bool) -> None:
        self._prepare = prepare

    def _on_keep(self, label: int) -> None:
        require_whole("The label", label, least=0)
        if not len(self._marks):
            raise DataError("There is nothing to keep. Draw something first.")
        if len(self._marks) > 1:
            raise DataError(
                f"This looks like {len(self._marks)} digits, and a label is for one. Draw them one "
                "at a time; or if it is one, join its strokes."
            )
        image = resized(self._marks[0], stored.SHAPE)
        if self._folder:
            stored.record(self._folder, image, label)
        self.drawings.append((image, label))
        self._forget()
        self._show_kept()

    def _on_discard(self) -> None:
        if not self.drawings:
            raise DataError("There is nothing to discard.")
        if self._folder:
            stored.record(self._folder, self.drawings[-1][0], label=None)
        self.drawings.pop()
        self._show_kept()

    def _on_save(self) -> str:
        return f"Saved. Read them with ml.load({self.save().name!r}).train"

    def _marks_in(self, ink: np.ndarray) -> np.ndarray:
        """A stack of what there is to read on the pad, in order. It may be empty."""
        if not self._prepare:
            return ink[None] if ink.any() else _NO_MARKS
        try:
            return prepare_digits(ink, "The drawing")
        except DataError:  # Every stroke starts as a dot, and that is no cause for complaint.
            return _NO_MARKS

    def _marks_in_photo(self, file: bytes, name: str) -> np.ndarray:
        if self._reader.wants_digits:  # Whatever the box says, or paper would be taken for ink.
            return prepare_digits(file, name)
        picture = np.asarray(flatten(as_picture(file, name)).convert("L"))[None]
        return 255 - picture if self._reader.paper else picture

    def _forget(self) -> None:
        self._marks, self._reading = _NO_MARKS, None
        self._notes = [] if self._reader.wants_digits else [_UNPREPARED]

    def _read(self, find_marks: Callable[[], np.ndarray], finished: bool) -> None:
        self._forget()
        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always", UserWarning)
            self._marks = find_marks()
            if not len(self._marks):
                return
            inputs = self._reader.as_inputs(self._marks)
            self._reading = {"seen": grey(inputs[0])}  # Worth showing if the function then fails.
            self._reading = self._reader.read(inputs, finished)
        count = max(self._reading["classes"], len(self._classes))
        self._classes = self._reader.classifier.class_names(count)
        if finished:  # Half a digit is bound to look doubtful.
            self._notes = [*dict.fromkeys(str(doubt.message) for doubt in doubts), *self._notes]

    def _show_kept(self) -> None:
        note = "until Python stops, unless you save"
        problems: list[str] = []
        if self._folder:
            self.drawings[:], problems = stored.read_drawings(self._folder)
            note = "in this folder, from every sitting"
        latest = self.drawings[-_MOST_THUMBNAILS:]
        tiles = [{"picture": grey(image), "label": label} for image, label in latest]
        count = f"{len(self.drawings):,} kept {note}"
        self._kept = {"count": count, "tiles": tiles, "problems": problems}

    def _draw_still(self, figure: Figure) -> None:
        pad = Image.new("L", (140, 140))
        ImageDraw.Draw(pad).line([(38, 32), (102, 30), (62, 116)], 255, width=11, joint="curve")
        marks = self._marks if len(self._marks) else self._marks_in(np.asarray(pad))
        inputs = self._reader.as_inputs(marks[:1])
        probabilities = self._reader.classifier.probabilities(inputs)[0]
        left, right = figure.subplots(1, 2, width_ratios=[1, 2])
        plots.digit_grid(inputs, title="What the classifier sees", ax=left)
        names = self._reader.classifier.class_names(len(probabilities))
        plots.probabilities(probabilities, names, ax=right)
