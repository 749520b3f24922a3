"""Assessing a program that learns to read digits, whatever its design.

A failure is named only from something measured: in the model, in its guesses, or in a small
further experiment with the same program.
"""

import inspect
import io
import linecache
import traceback
from contextlib import redirect_stdout, suppress
from functools import cache
from typing import Any

import numpy as np

from mnistlab.data.bundled import mnist_file
from mnistlab.exercises.definition import Function, Shortfall
from mnistlab.exercises.trials.time_limit import OutOfTime, is_learners, run_with_limit
from mnistlab.exercises.trials.value_text import outline
from mnistlab.idx import read_idx

TRAINING, VALIDATION = slice(50_000), slice(50_000, None)
STORABLE = ("uint8", "float32", "float64")
EXPERIMENT_SECONDS = 5.0

# Each digit gets another's name, so a model that was trained anywhere else gives itself away.
_NEW_NAMES = np.array([3, 7, 0, 9, 6, 1, 8, 4, 2, 5], dtype=np.uint8)
_CHANCE, _LINEAR = 0.2, 0.93  # A little above what guessing scores, and what one layer does.


@cache
def digits() -> tuple[np.ndarray, np.ndarray]:
    """The images and the labels of MNIST's training files."""
    return read_idx(mnist_file("train-images")), read_idx(mnist_file("train-labels"))


def assess_reader(learn: Function, goal: float) -> str:
    """Have `learn` make a model, and see whether it reads `goal` of the validation images."""
    images, labels = digits()
    try:
        reader = _Reader(learn, images[TRAINING], _NEW_NAMES[labels[TRAINING]])
        guesses = reader.read(images[VALIDATION])
    except OutOfTime as stop:
        raise _out_of_time(learn, stop) from None
    score = np.mean(guesses == _NEW_NAMES[labels[VALIDATION]])
    if np.mean(guesses == labels[VALIDATION]) > 0.5:
        raise Shortfall(
            "trained elsewhere",
            "The checker gave each digit a new name, yet your model answers with the usual ones. "
            "So it did not learn from the labels that were passed in. Train it inside your "
            "function, on that function's own arguments. Look for a variable of the notebook, such "
            "as `few_labels` or `train_labels`, that was left over from a draft.",
            outcome="delegated",
        )
    if score < goal:
        raise _Inquest(learn, reader, guesses, goal).shortfall()
    if reader.ignores_model(images[VALIDATION][:200]):
        raise Shortfall(
            "the model is not used",
            "You reached the goal, but your guesses stay the same when every array in the model is "
            "replaced by zeros. Take the weights from the `model` that the guessing function is "
            "given, so that it will also work with a model read from a file.",
        )
    return f"It reads ≈ {score:.2%} of the validation images. The goal was {goal:.0%}."


def require_model(model: Any) -> None:
    """Refuse anything but a list of arrays that could be stored as IDX."""
    if not isinstance(model, list | tuple) or not model:
        fault = f"Yours is {outline(model)}."
    else:
        faults = (
            f"`model[{number}]` holds {it.dtype}."
            if is_array
            else f"`model[{number}]` is {outline(it)}."
            for number, it in enumerate(model)
            if not (is_array := isinstance(it, np.ndarray | np.number))
            or it.dtype.name not in STORABLE
        )
        fault = next(faults, "")
    if fault:
        raise Shortfall(
            "not a list of arrays",
            "A model is one flat list of arrays, such as `[weights, bias]`, each of float64, "
            f"float32 or uint8. {fault}",
        )


def require_finite(model: Any, evidence: dict[str, str]) -> None:
    """Refuse a model that has blown up."""
    for number, array in enumerate(model):
        if count := np.count_nonzero(~np.isfinite(array)):
            raise Shortfall(
                "weights that are not finite",
                f"In `model[{number}]`, {count:,} of the {array.size:,} numbers are `nan` or "
                "infinite. Some number grew too large, or 0 was divided by 0, and that has spread. "
                "Print the largest weight at each of the first steps. If it climbs and climbs, "
                "look at the size and the sign of the step. If it jumps straight to `nan`, look at "
                "`np.exp` and at each division.",
                evidence,
            )


class _Reader:
    """What a learner's program returned, once its form is known to be right."""

    def __init__(self, learn: Function, images: np.ndarray, labels: np.ndarray) -> None:
        result = learn(images.copy(), labels.copy())
        if not (isinstance(result, list | tuple) and len(result) == 2 and callable(result[1])):
            raise Shortfall(
                "returned nothing" if result is None else "not a model and a function",
                f"Your function gave back {outline(result)}. It must `return` two things: the list "
                "of arrays, and then your guessing function, by its name and with no brackets.",
                outcome="returned nothing" if result is None else "wrong",
            )
        self.model, self.guess = result
        require_model(self.model)
        try:
            inspect.signature(self.guess).bind(self.model, images)
        except TypeError:
            message = "Your guessing function must take two arguments: the model, and the images."
            raise Shortfall("not a model and a function", message) from None

    def read(self, images: np.ndarray) -> np.ndarray:
        guesses = self.guess(self.model, images.copy())
        with suppress(ValueError):  # Rows of different lengths make no array.
            if np.shape(guesses) == (len(images),):
                return np.asarray(guesses)
        raise Shortfall(
            "not one digit for each image",
            f"For {len(images):,} images, your guessing function gave back {outline(guesses)}. It "
            "must return one digit for each image: the position of that image's highest score.",
        )

    def score(self, images: np.ndarray, labels: np.ndarray) -> float:
        return float(np.mean(self.read(images) == labels))

    def ignores_model(self, images: np.ndarray) -> bool:
        guesses = self.read(images)
        with suppress(Exception):  # If zeros make it crash, it has certainly looked at them.
            return np.array_equal(guesses, self.guess([0 * it for it in self.model], images.copy()))
        return False


def _experiment(learn: Function, images: np.ndarray, labels: np.ndarray) -> float | None:
    """How many of a few images the program gets right after learning them, if it can in time."""
    scores: list[float] = []

    def work() -> None:
        with suppress(Exception, SystemExit):
            scores.append(_Reader(learn, images, labels).score(images, labels))

    with redirect_stdout(io.StringIO()):  # The verdict quotes only what the real run printed.
        run_with_limit(work, seconds=EXPERIMENT_SECONDS)
    return scores[0] if scores else None


def _out_of_time(learn: Function, stop: OutOfTime) -> Shortfall:
    evidence = {}
    for frame, number in traceback.walk_tb(stop.__traceback__):
        if is_learners(frame):
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            counts = [f"{n} = {it}" for n, it in frame.f_locals.items() if type(it) is int]
            evidence[f"stopped at line {number}"] = f"{line}\n{', '.join(counts)}".strip()
    images, labels = digits()
    if _experiment(learn, images[:200], labels[:200]) is None:
        name, advice = "never finished", "Nor did it get through 200. Does every loop end?"
    else:
        name = "too slow"
        advice = (
            "It does finish on 200. Look for a Python loop over single images or pixels that one "
            "array operation could replace, or use fewer epochs or fewer units."
        )
    explanation = f"Time ran out while your program was working on 50,000 images. {advice}"
    return Shortfall(name, explanation, evidence, "never finished")


class _Inquest:
    """What can be found out about a reader that missed the goal."""

    def __init__(self, learn: Function, reader: _Reader, guesses: np.ndarray, goal: float) -> None:
        self.learn, self.reader, self.guesses, self.goal = learn, reader, guesses, goal
        self.images, self.labels = digits()[0], _NEW_NAMES[digits()[1]]
        self.score = float(np.mean(guesses == self.labels[VALIDATION]))
        self.seen = reader.score(self.images[:10_000], self.labels[:10_000])
        self.evidence = {
            "goal": f"{goal:.0%}",
            "validation": f"{self.score:.2%}",
            "training": f"{self.seen:.2%} of the first 10,000 images",
            "model": ", ".join(str(array.shape) for array in reader.model),
        }

    def shortfall(self) -> Shortfall:
        """The first finding that the evidence supports."""
        if not (finding := self._part_unused() or self._scales_differ() or self._unscaled()):
            require_finite(self.reader.model, self.evidence)
            finding = self._at_chance() if self.score < _CHANCE else self._short()
        return Shortfall(*finding, self.evidence)

    def _part_unused(self) -> tuple[str, str] | None:
        model, images = list(self.reader.model), self.images[VALIDATION][:200]
        for number, array in enumerate(model):
            with suppress(Exception):  # If None makes it crash, it has certainly looked.
                if array.ndim == 2 and np.array_equal(
                    self.reader.guess([*model[:number], None, *model[number + 1 :]], images.copy()),
                    self.guesses[:200],
                ):
                    return "part of the model is not used", (
                        f"Your guessing function never looks at `model[{number}]`. It must go "
                        "through every layer that you trained. Is it still the baseline's?"
                    )
        return None

    def _scales_differ(self) -> tuple[str, str] | None:
        for factor, change in ((1 / 255, "divided"), (255.0, "multiplied")):
            with suppress(Exception):
                score = self.reader.score(self.images[VALIDATION] * factor, self.labels[VALIDATION])
                if score > self.score + 0.005 and score >= self.goal:
                    return "pixels prepared in two ways", (
                        f"Your model is good enough: it reads {score:.1%} if the pixels are "
                        f"{change} by 255 before your guessing function gets them. That function "
                        "must prepare the pixels exactly as the training did."
                    )
        return None

    def _unscaled(self) -> tuple[str, str] | None:
        images, labels = self.images[:5000], self.labels[:5000]
        if (
            self.score >= 0.9
            or (dimmed := _experiment(self.learn, images / 255, labels) or 0) < 0.8
        ):
            return None
        plain = _experiment(self.learn, images, labels)
        # A program that divides for itself would learn next to nothing from the dimmed images.
        if plain is None or plain > dimmed - 0.02:
            return None
        return "unscaled pixels", (
            f"Tried again on 5,000 images, your program learned to read {plain:.0%} of them. With "
            f"every pixel divided by 255 first, it learned {dimmed:.0%}. Pixels arrive as 0 to "
            "255, which is far too large for your weights and your learning rate."
        )

    def _at_chance(self) -> tuple[str, str]:
        names, counts = np.unique(self.guesses, return_counts=True)
        easy = 7 if names[counts.argmax()] != 7 else 2
        score = _experiment(self.learn, self.images[:2000], np.full(2000, easy, np.uint8))
        opening = "That is no better than guessing."
        trial = f"{opening} Tried again on 2,000 images that were all labelled {easy}, your program"
        if score is not None and score < 0.5:
            return "it learns nothing", (
                f"{trial} did not even learn to answer {easy}. Does each step go against the "
                "gradient, is it long enough, and does it change the arrays that you return?"
            )
        if blank := [n for n, it in enumerate(self.reader.model) if it.ndim == 2 and not it.any()]:
            return "weights still at zero", (
                f"{opening} Every number in `model[{blank[0]}]` is 0, so nothing gets through it. "
                "With a hidden layer, weights that all start at zero get no slope and stay there."
            )
        if counts.max() > 0.99 * len(self.guesses):
            return "one answer for every image", (
                f"{opening} Your model gives the same digit to over 99% of the images. Print how "
                "many hidden values are above 0, since long steps can shut every ReLU for good. Is "
                "the gradient divided by the size of the batch? And are each batch's images and "
                "labels picked by the same positions?"
            )
        if score is None:
            return "no better than guessing", f"{opening} See whether it can learn 100 images."
        return "no link from images to labels", (
            f"{trial} did learn to answer {easy}, and on the real task its guesses do vary with "
            "the image. What is lost is which label goes with which image. Are the two out of "
            "step, shuffled or sliced differently? If not, see whether the pixels are in the same "
            "order for guessing as for training."
        )

    def _short(self) -> tuple[str, str]:
        if self.seen > self.goal + 0.02:
            advice = (
                "It does well on the first training images, so it has fitted those without "
                "learning enough that carries over. Is it learning from all of the images?"
            )
        elif self.seen > self.goal - 0.01:
            advice = (
                "So near the goal, the code is probably sound. Try a learning rate that falls as "
                "training goes on, more epochs, or more units."
            )
        else:
            advice = (
                "It also misreads many of the images that it learned from, so it has more to "
                "learn. Check the slopes by nudging. Then try a learning rate three times larger "
                "or smaller, one that falls as training goes on, or more epochs."
            )
        if self.goal > _LINEAR > self.score > 0.88:
            return "no better than a linear model", (
                "One layer with no hidden units scores about as much. If you have a hidden layer, "
                f"is there a bend after it, and do its weights move? {advice}"
            )
        more = round((self.goal - self.score) * len(self.guesses))
        name = "just short of the goal" if more <= 150 else "short of the goal"
        return name, f"It learns, but needs to read {more:,} more of the 10,000 images. {advice}"
