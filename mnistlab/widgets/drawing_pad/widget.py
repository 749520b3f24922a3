"""Draw a digit, and watch a classifier read it."""

import json
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from mnistlab.handwriting.masks import mask_of, spread
from mnistlab.handwriting.pictures import as_picture, flatten
from mnistlab.handwriting.prepare import prepare_symbol
from mnistlab.handwriting.reading import writing_in
from mnistlab.handwriting.writing import Writing
from mnistlab.idx import write_idx
from mnistlab.widgets.base import Widget, shown
from mnistlab.widgets.drawing_pad import stored
from mnistlab.widgets.drawing_pad.reader import Reader, resized
from mnistlab.widgets.pictures import grey

_PAGE = 12  # Thumbnails on show at once.
_LONGEST_NAME = 16  # A symbol's name is part of a file's.
_NO_MARKS = np.zeros((0, *stored.SHAPE), np.uint8)
_SEVEN = [[(38, 32), (102, 30), (62, 116)]]
_FACE = [[(50, 25), (50, 50)], [(90, 25), (90, 50)], [(25, 80), (52, 108), (88, 108), (115, 80)]]
_UNPREPARED = (
    "This model learned from pictures that were not cropped and centred. Frame yours as they were."
)


class DrawingPad(Widget):
    """A pad whose drawing is read by a model, or by your own function.

    The function is given uint8 images (count, 28, 28). It returns probabilities or scores
    (count, classes), or classes (count,). With `prepare=False` it sees the drawing merely
    shrunk, without the cropping and centring of `prepare_digits`. Each digit of a number is then
    shown to it alone, where it was drawn.

    `symbols` names classes of your own, in place of digits. All that is on the pad is then one
    symbol, however many strokes it has. Without a classifier, the pad only collects drawings.

    `drawings` holds an (image, label) pair for each drawing that you have kept. With
    `remember=True` each is stored as it is kept, and those of earlier sittings come back.
    """

    _classes, _prepare, _reading, _notes, _kept = shown(), shown(), shown(), shown(), shown()
    _symbols, _reads = shown(), shown()

    def __init__(
        self,
        classifier: Any = None,
        *,
        prepare: bool = True,
        class_names: Sequence[str] = (),
        symbols: Sequence[str] = (),
        remember: bool = False,
    ) -> None:
        if len(symbols) and len(class_names):
            raise SettingError("symbols are the names of the classes. Leave out class_names.")
        known = class_names if len(class_names) else getattr(classifier, "class_names", range(10))
        names = _symbol_names(symbols) if len(symbols) else [str(name) for name in known]
        self._reader = Reader(classifier, names)
        self._is_numbered = not len(symbols) and names == [str(n) for n in range(len(names))]
        if remember and not (self._is_numbered or len(symbols)):
            raise SettingError(
                "The digits in a folder are labelled 0, 1, 2 and so on, and these classes have "
                "other names. Give the names as symbols=[...], or leave out remember=True."
            )
        super().__init__("drawing_pad")
        self.drawings: list[stored.Drawing] = []
        self._problems: list[str] = []
        self._writing: Writing | None = None
        self._store: stored.Digits | stored.Symbols | None = None
        if remember:
            here = Path.cwd()
            self._store = stored.Symbols(here, names) if len(symbols) else stored.Digits(here)
        self._classes, self._prepare = names, bool(prepare) and self._reader.wants_digits
        self._symbols, self._reads = bool(len(symbols)), classifier is not None
        self._forget()
        self._read_store()
        self._on_choose(len(self.drawings) - 1)

    def save(self, folder: PathLike | None = None) -> Path:
        """Write `drawings` as IDX files that `ml.load` reads, and return the folder used.

        That is my-digits or my-symbols, unless you name another. Nothing is overwritten: if the
        name is taken, the folder is my-digits-2, and so on.
        """
        if not self.drawings:
            raise DataError("There is nothing to save. Draw, choose a label, and press Keep.")
        images, labels = map(np.array, zip(*self.drawings, strict=True))
        usual = "my-symbols" if self._symbols else "my-digits"
        target = unused_name(as_path(usual if folder is None else folder).resolve())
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
        # A drawing is quickly made again, so even a slight doubt is enough.
        if self._is_numbered and self._writing and self._writing.marks[0].as_several > 0.1:
            raise DataError("This may be digits that touch, and a label is for one. Draw it again.")
        image = resized(self._marks[0], stored.SHAPE)
        if self._store:
            self._store.record(image, label)
        self.drawings.append((image, label))
        self._forget()
        self._read_store()
        self._on_choose(len(self.drawings) - 1)

    def _on_choose(self, position: int) -> None:
        """Pick out one of the kept drawings, and show the page of thumbnails that holds it."""
        self._chosen = max(0, min(position, len(self.drawings) - 1))
        first = self._chosen - self._chosen % _PAGE
        page = self.drawings[first : first + _PAGE]
        self._kept = {
            "tiles": [{"picture": grey(image), "label": label} for image, label in page],
            "first": first,
            "chosen": self._chosen,
            "total": len(self.drawings),
            "count": self._count(),
            "problems": self._problems,
        }

    def _on_move(self, by: int) -> None:
        self._on_choose(self._chosen + by)

    def _on_relabel(self, label: int) -> None:
        require_whole("The label", label, least=0)
        self._change_chosen(label)

    def _on_remove(self) -> None:
        self._change_chosen(None)

    def _on_save(self) -> str:
        return f"Saved. Read them with ml.load({self.save().name!r}).train"

    def _marks_in(self, ink: np.ndarray) -> np.ndarray:
        """A stack of what there is to read on the pad, in order. It may be empty."""
        if not ink.any():
            return _NO_MARKS
        if self._symbols:
            return (prepare_symbol(ink) if self._prepare else ink)[None]
        if self._prepare or (self._is_numbered and self._reader.wants_digits):
            with suppress(DataError):  # Every stroke starts as a dot, which looks blank.
                self._writing = writing_in(ink, "The drawing", self._is_numbered)
        marks = self._writing.marks if self._writing else []
        if self._prepare:
            return np.array([mark.image for mark in marks]) if marks else _NO_MARKS
        if len(marks) < 2:
            return ink[None]
        return np.array([ink * spread(mask_of(mark.points, ink.shape), 1) for mark in marks])

    def _marks_in_photo(self, file: bytes, name: str) -> np.ndarray:
        if self._reader.wants_digits:  # Whatever the box says, or paper would be taken for ink.
            self._writing = writing_in(file, name, self._is_numbered)
            return np.array([mark.image for mark in self._writing.marks])
        picture = np.asarray(flatten(as_picture(file, name)).convert("L"))[None]
        return 255 - picture if self._reader.paper else picture

    def _forget(self) -> None:
        self._marks, self._writing, self._reading = _NO_MARKS, None, None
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
            self._reading = self._reader.read(inputs, finished) | self._layout(finished)
        if not self._symbols:  # A function may answer with more classes than were named.
            unnamed = range(len(self._classes), self._reading.get("classes", 0))
            self._classes = [*self._classes, *map(str, unnamed)]
        if finished:  # Half a digit is bound to look doubtful.
            self._notes = [*dict.fromkeys(str(doubt.message) for doubt in doubts), *self._notes]

    def _layout(self, finished: bool) -> dict[str, Any]:
        """For each row, whether each of its marks can be read. Half a digit is not yet judged."""
        if not self._writing:
            return {"rows": [[True]]}
        unreadable = self._writing.unreadable if finished else {}
        return {"rows": [[mark not in unreadable for mark in row] for row in self._writing.rows]}

    def _change_chosen(self, label: int | None) -> None:
        """Give the chosen drawing another label, or remove it if that is None."""
        if self._chosen >= len(self.drawings):
            raise DataError("No drawing is chosen. Keep one first, or click on one that is kept.")
        image, _ = self.drawings[self._chosen]
        if self._store:
            self._store.record(image, label)
        elif self._is_numbered:  # Or a pad that remembers would find it as it was once saved.
            stored.Digits(Path.cwd()).amend(image, label)
        self.drawings[self._chosen : self._chosen + 1] = [] if label is None else [(image, label)]
        self._read_store()
        self._on_choose(self._chosen)

    def _read_store(self) -> None:
        if self._store:
            self.drawings[:], self._problems = self._store.read()

    def _count(self) -> str:
        lasting = "until Python stops, unless you save"
        if self._store:
            lasting = "in this folder, from every sitting"
        count = f"{len(self.drawings):,} kept {lasting}"
        if not self._symbols:
            return count
        tally = Counter(label for _, label in self.drawings)
        return f"{count}: {', '.join(f'{it} ({tally[n]})' for n, it in enumerate(self._classes))}"

    def _draw_still(self, figure: Figure) -> None:
        pad = Image.new("L", (140, 140))
        for stroke in _FACE if self._symbols else _SEVEN:
            ImageDraw.Draw(pad).line(stroke, 255, width=11, joint="curve")
        marks = self._marks if len(self._marks) else self._marks_in(np.asarray(pad))
        inputs = self._reader.as_inputs(marks[:1])
        if self._reader.classifier is None:
            plots.digit_grid(inputs, title="A drawing, as it would be kept", ax=figure.subplots())
            return
        probabilities = self._reader.classifier.probabilities(inputs)[0]
        left, right = figure.subplots(1, 2, width_ratios=[1, 2])
        plots.digit_grid(inputs, title="What the classifier sees", ax=left)
        names = self._reader.classifier.class_names(len(probabilities))
        plots.probabilities(probabilities, names, ax=right)


def _symbol_names(symbols: Sequence[str]) -> list[str]:
    names = [str(name) for name in symbols]
    is_usable = all(name.strip() and len(name) <= _LONGEST_NAME for name in names)
    if isinstance(symbols, str) or len(set(names)) < len(names) or not is_usable:
        raise SettingError(
            f"symbols must be a list of names that all differ, of 1 to {_LONGEST_NAME} characters "
            f'each, such as ["star", "="]. You gave {symbols!r}.'
        )
    return names
