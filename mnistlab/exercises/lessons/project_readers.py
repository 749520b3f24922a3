"""Assessing a program that learns to read digits, whatever its design.

A failure is named only from something measured: in the model, in its guesses, or in a small
further experiment with the same program.
"""

import inspect
import io
import linecache
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cache
from typing import Any, TypeVar

import numpy as np

from mnistlab.data.bundled import mnist_file
from mnistlab.exercises.definition import Function, Shortfall
from mnistlab.exercises.lessons.project_layers import explains
from mnistlab.exercises.trials.time_limit import OutOfTime, is_learners, run_with_limit
from mnistlab.exercises.trials.value_text import outline
from mnistlab.idx import read_idx

Found = TypeVar("Found")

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
            "as `train_labels`, that was left over from a draft.",
            outcome="delegated",
        )
    _require_one_scale(learn, reader)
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


def _trial(
    learn: Function, images: np.ndarray, labels: np.ndarray, measure: Callable[[_Reader], Found]
) -> Found | None:
    """What `measure` finds in the program once it has learned a few images, if it can in time."""
    findings: list[Found] = []

    def work() -> None:
        with suppress(Exception, SystemExit):
            findings.append(measure(_Reader(learn, images, labels)))

    with redirect_stdout(io.StringIO()):  # The verdict quotes only what the real run printed.
        run_with_limit(work, seconds=EXPERIMENT_SECONDS)
    return findings[0] if findings else None


def _experiment(learn: Function, images: np.ndarray, labels: np.ndarray) -> float | None:
    """How many of a few images the program gets right after learning them."""
    return _trial(learn, images, labels, lambda reader: reader.score(images, labels))


def _require_one_scale(learn: Function, reader: _Reader) -> None:
    """Refuse a guessing function that leaves out the training's division by 255.

    That only drowns the biases, which digits hardly need, so the score does not show it. Telling
    faint images from bright ones needs little else.
    """
    images, labels = digits()[0][:2000], _NEW_NAMES[digits()[1][:2000]]
    dimmed = 0.0
    with suppress(Exception):  # A function that refuses fractions is not waiting for them.
        dimmed = reader.score(images / 255, labels)
    if dimmed < 0.7:
        return
    is_bright = (np.arange(len(images)) % 2).astype(np.uint8)
    mixed = np.where(is_bright[:, None, None], images, images // 16)
    scores = _trial(
        learn, mixed, is_bright, lambda it: [it.score(x, is_bright) for x in (mixed, mixed / 255)]
    )
    if scores and scores[1] > scores[0] + 0.25:
        raise Shortfall(
            "pixels prepared in two ways",
            "Your training divides the pixels by 255, and your guessing function does not. Beside "
            "sums 255 times too large the biases count for nothing, so the model that guesses is "
            "not the one that you trained, even if its score is close. Prepare the pixels in the "
            "same way in both places.",
            {
                "a further task": "to tell faint images from bright ones",
                "your guesses": f"{scores[0]:.0%} right",
                "divided by 255 first": f"{scores[1]:.0%} right",
            },
        )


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
        finding = self._part_unused() or self._scales_differ() or self._unscaled()
        if not (finding := finding or self._no_gate()):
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

    def _has_relu(self) -> bool:
        """Whether the guessing function is the usual one, with a hidden layer and its ReLU."""
        # With random arrays, since a trained model that has blown up guesses alike in any design.
        generator, images = np.random.default_rng(0), self.images[:500]
        model = [generator.normal(0, 0.1, it.shape) for it in self.reader.model]
        with suppress(Exception):
            return len(model) > 2 and explains(
                model, images, self.reader.guess(model, images.copy())
            )
        return False

    def _no_gate(self) -> tuple[str, str] | None:
        """One image shuts about half of the units, and its label should not reach their biases."""
        if not self._has_relu():
            return None
        same = np.repeat(self.images[:1], 300, axis=0)
        first, again, other = (
            _trial(self.learn, same, np.full(300, label, np.uint8), lambda it: it.model[1])
            for label in (0, 0, 1)
        )
        # Two runs can be compared only if the program starts from the same weights each time.
        if first is None or again is None or other is None or not np.array_equal(first, again):
            return None
        least, most = np.quantile(np.abs(first - other), [0.25, 0.9])
        if not least > most / 20:  # Not quite 0, since some ReLUs are made to leak a little.
            return None
        return "no gate on the way back", (
            "Your guessing function has its ReLU, but the gradient does not seem to pass through "
            "one. Tried again on copies of a single image, your program changed the biases even of "
            "the hidden units which that image shuts. On the way back, the gradient for a unit's "
            "sum must be 0 wherever its output was 0."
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
            doubt = "If you have a hidden layer, does it have a ReLU, both forwards and backwards?"
            if self._has_relu():
                doubt = (
                    "Your guessing function has its ReLU, so look at the training. Does the "
                    "gradient go back through ReLU's gate, and do the first layer's weights move?"
                )
            return "no better than a linear model", (
                f"One layer with no hidden units scores about as much. {doubt} {advice}"
            )
        more = round((self.goal - self.score) * len(self.guesses))
        name = "just short of the goal" if more <= 150 else "short of the goal"
        return name, f"It learns, but needs to read {more:,} more of the 10,000 images. {advice}"
