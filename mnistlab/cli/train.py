"""`mnistlab train` and `mnistlab evaluate`."""

import string
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import click
import numpy as np

import mnistlab as ml
from mnistlab._folders import unused_name
from mnistlab.backend import get_backend
from mnistlab.cli import shared
from mnistlab.errors import SettingError
from mnistlab.nn.layers import ACTIVATIONS
from mnistlab.training.recipes import RECIPES, Recipe
from mnistlab.training.settings import OPTIMIZERS

_INTERRUPTED = 130  # The status that shells give a command stopped by Ctrl-C.
_MOST_CLASSES_IN_FULL = 1000  # One stray label of 9999 would make a matrix of 100 million cells.


def _sizes(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else tuple(map(int, text.replace(",", " ").split()))
    except ValueError:
        raise click.BadParameter("give whole numbers, such as 256,128") from None


@click.command()
@click.option("--data", "source", default="mnist", metavar="NAME|PATH", help="[default: mnist]")
@click.option("--recipe", "recipe_name", type=click.Choice(list(RECIPES)), default="quick")
@shared.backend_option
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--threads", type=int, help="By default one for each core. It changes no result.")
@click.option("--out", metavar="FILE", help="Save the model here.")
@click.option("--validation", type=click.IntRange(1), help="Set this many examples aside to score.")
@click.option("--hidden", callback=_sizes, metavar="256,128", help="Sizes of the hidden layers.")
@click.option("--activation", type=click.Choice(list(ACTIVATIONS)))
@click.option("--dropout", type=float)
@click.option("--epochs", type=int)
@click.option("--batch-size", type=int)
@click.option("--optimizer", type=click.Choice(list(OPTIMIZERS)))
@click.option("--learning-rate", type=float, help="By default it suits the optimizer and batch.")
@click.option("--weight-decay", type=float)
@click.option("--label-smoothing", type=float)
@click.option("--distort/--no-distort", default=None, help="Warp the images while training.")
@shared.loading_options
@shared.force_option
@shared.json_option
def train(
    source: str,
    recipe_name: str,
    backend: str,
    seed: int,
    threads: int | None,
    out: str | None,
    validation: int | None,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Train a network, and report its accuracy. Flags override the recipe."""
    target = shared.claim(out, force) if out else None
    backend = get_backend(backend).name
    changes = {field.name: flags.pop(field.name, None) for field in fields(Recipe)}
    recipe = _overridden(RECIPES[recipe_name], changes, flags.pop("distort"))
    data = shared.load_data(source, **flags)

    training, held_out = data.train, data.get("validation")
    if not (validation or held_out or "test" in data) and len(training) >= 10:
        validation = len(training) // 10
        shared.note(f"There is no test split, so {validation:,} examples are set aside to score.")
    if validation:
        if held_out:
            shared.note("--validation was given, so the source's own validation split is not used.")
        training, held_out = training.split(validation, seed)
    recipe = replace(recipe, learning_rate=recipe.rate_for(training))
    model = recipe.build(training, seed, backend)
    history = recipe.train(model, training, held_out, seed, progress=True, threads=threads)
    if history.interrupted:  # A half-trained model never takes the place of another.
        target, force = unused_name(target or Path("interrupted.safetensors")), False
    if target:
        with shared.publishing(target, force) as result:
            model.save(result)
        target = result.path

    lines = [f"Trained {model} on {len(training):,} images in {history.seconds:.1f} s."]
    scores = {}
    for split, examples in {"validation": held_out, "test": data.get("test")}.items():
        scores[f"{split}_accuracy"] = score = (
            ml.evaluate(model, examples).accuracy if examples else None
        )
        lines += [f"{split.capitalize()} accuracy: {score:.2%}"] if examples else []
    facts = {"data": data.name, "backend": backend, "seed": seed, "recipe": asdict(recipe)}
    facts |= {"loss": history.loss, "seconds": history.seconds, "interrupted": history.interrupted}
    facts |= {"threads": history.threads, "model": str(target) if target else None}
    if target:
        lines.append(f"Saved {target}.")
    shared.report(as_json, scores | facts, "\n".join(lines))
    if history.interrupted:
        raise SystemExit(_INTERRUPTED)


def _overridden(recipe: Recipe, flags: dict[str, Any], distort: bool | None) -> Recipe:
    changes = {name: value for name, value in flags.items() if value is not None}
    if distort is not None:
        changes["distortion"] = (recipe.distortion or ml.Distortion()) if distort else None
    return replace(recipe, **changes)


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.option("--data", "source", metavar="NAME|PATH", help="[default: mnist, if it fits]")
@shared.backend_option
@shared.loading_options
@shared.json_option
def evaluate(
    model_file: str, source: str | None, backend: str, as_json: bool, **loading: Any
) -> None:
    """Score a saved model on a dataset's test split, or else its validation or only split."""
    model = ml.MLP.load(model_file, backend)
    if not source and not _reads_digits(model):
        raise SettingError(f"{model_file} is no model of digits. Name a dataset with --data.")
    data = shared.load_data(
        source or "mnist", prepare_pictures=model.preparation == "digit", **loading
    )
    split = next(name for name in ("test", "validation", "train") if name in data)
    result = ml.evaluate(model, data[split])
    classes = np.arange(len(result.class_names))
    if len(classes) > _MOST_CLASSES_IN_FULL:
        classes = np.union1d(result.data.labels, result.predictions)
    facts = {
        "data": data.name,
        "split": split,
        "examples": len(result.data),
        "accuracy": result.accuracy,
        "loss": result.loss,
        "per_class": result.per_class,
        "confusion_matrix": result.confusion_among(classes).tolist() if as_json else None,
        "confusion_classes": [result.class_names[label] for label in classes],
    }
    lines = [
        f"Accuracy: {result.accuracy:.2%} ({len(result.mistakes):,} mistakes in "
        f"{len(result.data):,} {split} images), loss {result.loss:.4f}",
        *(f"{share:9.2%}  {name}" for name, share in result.per_class.items()),
    ]
    shared.report(as_json, facts, "\n".join(lines))


def _reads_digits(model: ml.MLP) -> bool:
    from mnistlab.handwriting.model_input import preparation_for

    return model.class_names == tuple(string.digits) and preparation_for(model) == "digit"
