"""The tuning challenge: few images, careless labels, and a budget of steps.

The challenge keeps the images and works out the slopes, since only then can steps be counted.
"""

from typing import Any, NamedTuple

import numpy as np

from mnistlab.exercises.definition import Function, Shortfall
from mnistlab.exercises.lessons.project_layers import forward, has_usual_shapes, usual_shapes
from mnistlab.exercises.lessons.project_readers import (
    VALIDATION,
    digits,
    require_finite,
    require_model,
)
from mnistlab.nn import softmax

IMAGES, BATCH_SIZE, BUDGET = 2000, 100, 600


class Marks(NamedTuple):
    """How often a model agrees with the right labels, the wrong ones, and validation's."""

    right_labels: float
    wrong_labels: float
    validation: float


class Challenge:
    """One attempt. Every attempt has the same labels and the same batches."""

    def __init__(self) -> None:
        images, labels = digits()
        self.images, self.labels, self.steps = images[:IMAGES], labels[:IMAGES].copy(), 0
        self._generator = np.random.default_rng(0)
        self.is_wrong = np.arange(IMAGES) % 5 == 0
        shifts = self._generator.integers(1, 10, self.is_wrong.sum())
        self.labels[self.is_wrong] = (self.labels[self.is_wrong] + shifts) % 10

    def slopes(self, model: Any) -> list[np.ndarray]:
        """The gradient of the mean loss on a new batch, for each array. This spends one step."""
        if self.steps >= BUDGET:
            raise Shortfall(
                "over the budget of steps",
                f"You asked for slopes {BUDGET + 1} times, and the budget is {BUDGET}. Each call "
                "is a step, so call once for each turn of the loop, and not once for each array.",
            )
        self.steps += 1
        chosen = self._generator.integers(0, IMAGES, BATCH_SIZE)
        _require_layers(model)
        *inputs, logits = forward(model, self.images[chosen])
        gradient = softmax(logits)
        gradient[np.arange(BATCH_SIZE), self.labels[chosen]] -= 1
        gradient /= BATCH_SIZE
        gradients: list[np.ndarray] = []
        for x, weights in zip(inputs[::-1], model[-2::-2], strict=True):
            gradients[:0] = x.T @ gradient, gradient.sum(axis=0)
            if x is not inputs[0]:
                gradient = gradient @ weights.T * (x > 0)
        return gradients

    def marks(self, model: Any) -> Marks:
        """Score a model. This is free."""
        images, labels = digits()
        _require_layers(model)
        agrees = forward(model, self.images)[-1].argmax(axis=1) == self.labels
        unseen = forward(model, images[VALIDATION])[-1].argmax(axis=1) == labels[VALIDATION]
        shares = agrees[~self.is_wrong], agrees[self.is_wrong], unseen
        return Marks(*(float(it.mean()) for it in shares))


def plain_run(step: Function, rate: float, decay: float) -> dict[int, Marks]:
    """Spend the budget on `step` at a fixed rate, with 64 hidden units. Marks, by steps taken."""
    challenge, generator, model = Challenge(), np.random.default_rng(0), []
    for inputs, outputs in (784, 64), (64, 10):
        weights = generator.standard_normal((inputs, outputs)) * np.sqrt(2 / inputs)
        model += [weights.astype(np.float32), np.zeros(outputs, np.float32)]
    history = {}
    while challenge.steps < BUDGET:
        pairs = zip(model, challenge.slopes(model), strict=True)
        model = [step(array, gradient, rate, decay) for array, gradient in pairs]
        if challenge.steps % 30 == 0:
            history[challenge.steps] = challenge.marks(model)
    return history


def assess_tuning(tune: Function, goal: float) -> str:
    """Have `tune` spend the budget, and see whether its model reads `goal` of validation."""
    challenge = Challenge()
    model = tune(challenge.slopes, BUDGET)
    marks = challenge.marks(model)
    if not challenge.steps:
        raise Shortfall(
            "no steps taken",
            "Your function never called the `slopes` that it was given, so this model was not "
            "trained within the budget.",
            outcome="delegated" if marks.validation > 0.5 else "wrong",
        )
    if marks.validation >= goal:
        return (
            f"It reads ≈ {marks.validation:.2%} of the validation images. The goal was {goal:.1%}."
        )
    evidence = {
        "goal": f"{goal:.1%}",
        "validation": f"{marks.validation:.2%}",
        "right labels": f"it agrees with {marks.right_labels:.0%}",
        "wrong labels": f"it agrees with {marks.wrong_labels:.0%}",
        "steps": f"{challenge.steps} of {BUDGET}",
    }
    require_finite(model, evidence)
    raise Shortfall(*_finding(marks), evidence)


def _finding(marks: Marks) -> tuple[str, str]:
    if marks.validation < 0.2:
        return "no better than guessing", (
            "The model has learned next to nothing. Do the weights start random, does each step "
            "go against the gradient, and is the new array put back into the model? If so, try a "
            "learning rate and a decay ten times smaller."
        )
    if marks.wrong_labels > 0.15:
        return "it learned the wrong labels", (
            f"The model repeats {marks.wrong_labels:.0%} of the labeller's mistakes, which it can "
            "do only by memorising those images. That is overfitting: try more weight decay."
        )
    if marks.right_labels < 0.92:
        return "it has not learned the right labels", (
            f"The model misreads {1 - marks.right_labels:.0%} of the rightly labelled images that "
            "it trained on. If your learning rate stays the same to the end, the weights never "
            "settle, so first let it fall towards zero. If it falls already, this is underfitting: "
            "try less decay, more units or a higher rate."
        )
    return "short of the goal", (
        "The model has learned most of the right labels and few of the wrong ones, so there is no "
        "one large fault. Try a learning rate that starts higher and falls towards zero, a little "
        "more or less decay, or more hidden units."
    )


def _require_layers(model: Any) -> None:
    require_model(model)
    if not has_usual_shapes(model):
        raise Shortfall(
            "shapes that do not chain",
            "The model must be weights, bias, weights, bias and so on, from 784 inputs to 10 "
            "outputs. Weights are (inputs, outputs), and a bias is (outputs,).",
            {"for example": str(usual_shapes(model)), "yours": str([it.shape for it in model])},
        )
