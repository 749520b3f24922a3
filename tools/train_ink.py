"""Train the network that finds ink. It needs PyTorch, which trains convolutions far faster.

python -m tools.train_ink [--more]
"""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import click
import numpy as np
import torch
from PIL import Image
from torch.nn import functional
from tqdm import trange

from mnistlab._files import writing
from mnistlab.handwriting.ink import LEVELS, NETWORK_FILE, features_of
from mnistlab.handwriting.masks import spread
from tools.scenes.camera import scene

WIDTHS = (16, 32, 40, 48, 40, 32)
SIZES = [(120, 120), (250, 150), (256, 192), (192, 256), (330, 250), (300, 420), (500, 400)]
SIZES += [(730, 540)]
PIXELS_IN_A_BATCH = 400_000
BATCHES_AT_ONCE, PASSES = 1000, 4  # Making a batch takes longer than a step, so each is reused.

Parameters = dict[str, torch.Tensor]


def batch(seed: int) -> np.ndarray:
    """Scenes of one size. Each pixel has three colours, and then the three right answers."""
    generator, size = np.random.default_rng(seed), SIZES[seed % len(SIZES)]
    count = PIXELS_IN_A_BATCH // (size[0] * size[1])
    return np.array([np.dstack(scene(generator, size)) for _ in range(count)])


def first_parameters() -> Parameters:
    """Weights are (outputs, neighbours * inputs), because Muon trains matrices."""
    parameters = {}
    for level, width in zip(range(LEVELS), WIDTHS, strict=True):
        inputs, outputs = (WIDTHS[level - 1],) * 2 if level else (4, 3)
        for name, shape, gain in [
            ("down", (width, 4 * inputs), 1.2),
            ("before", (width, 9 * width), 0.5),
            ("whole", (width, width), 0.1),
            ("after", (width, 9 * width), 1.0),
            ("up", (4 * outputs, width), 0.4),
        ]:
            parameters[f"{name}{level}"] = gain * torch.randn(shape) / shape[1] ** 0.5
            parameters[f"{name}{level}_bias"] = torch.zeros(shape[0])
    parameters["up0_bias"] -= 3  # Most pixels are neither ink nor line.
    return {name: values.requires_grad_() for name, values in parameters.items()}


def saved_parameters() -> Parameters:
    """The reverse of `as_arrays`, for the file that the package has now."""
    with np.load(NETWORK_FILE) as file:
        saved = {name: torch.from_numpy(values).float() for name, values in file.items()}
    flat = {name: it.flatten(0, 2).T if it.ndim > 1 else it for name, it in saved.items()}
    return {name: values.contiguous().requires_grad_() for name, values in flat.items()}


def look(fine: torch.Tensor, parameters: Parameters, level: int = 0) -> torch.Tensor:
    """The twin of `ink._look`, for (pictures, values, height, width)."""

    def convolve(x: torch.Tensor, name: str, side: int, **options: int) -> torch.Tensor:
        weights, bias = parameters[f"{name}{level}"], parameters[f"{name}{level}_bias"]
        kernel = weights.view(len(weights), side, side, -1).permute(0, 3, 1, 2)
        return functional.conv2d(x, kernel, bias, **options)

    count, _, height, width = fine.shape
    even = functional.pad(fine, (0, width % 2, 0, height % 2)) if height % 2 or width % 2 else fine
    coarse = convolve(even, "down", 2, stride=2).relu_()
    coarse = coarse + convolve(coarse, "before", 3, padding=1).relu_()
    coarse = coarse + convolve(functional.adaptive_max_pool2d(coarse, 1), "whole", 1)
    if level + 1 < LEVELS:
        coarse = coarse + look(coarse, parameters, level + 1)
    coarse = convolve(coarse, "after", 3, padding=1).relu_()
    fours = convolve(coarse, "up", 1).permute(0, 2, 3, 1).unflatten(3, (2, -1))
    fine = fours.transpose(2, 3).reshape(count, *even.shape[2:], -1)
    return fine[:, :height, :width].permute(0, 3, 1, 2)


def loss_of(scenes: np.ndarray, parameters: Parameters) -> torch.Tensor:
    features = np.array([features_of(Image.fromarray(it[..., :3])) for it in scenes])
    truth = torch.from_numpy(scenes[..., 3:] / np.float32(255))
    with torch.autocast("cpu", torch.bfloat16):
        scores = look(torch.from_numpy(features).permute(0, 3, 1, 2), parameters)
    # A fine pen's few pixels matter as much as a marker's many, and ink matters more than lines.
    inked = truth[..., :1].mean((1, 2), keepdim=True)
    weights = torch.tensor([1, 0.12, 0.04]) / (inked + 0.01).sqrt()
    # Exactly where a stroke ends matters less than whether it is there at all.
    is_near = np.array([spread(it > 30, 1) for it in scenes[..., 3]])
    is_rim = torch.from_numpy(is_near & (scenes[..., 3] < 200))
    weights = weights * torch.where(is_rim, 0.3, 1)[..., None]
    scores = scores.permute(0, 2, 3, 1).float()
    lost = torch.tensor([2, 1, 1])  # Ink that is lost costs more than ink that is invented.
    return functional.binary_cross_entropy_with_logits(scores, truth, weights, pos_weight=lost)


def varied(scenes: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """The scenes in other colours, and perhaps in a mirror, so that none is learned by heart."""
    colours = generator.permutation(3) if generator.random() < 0.25 else range(3)
    scenes = scenes[:, :, ::-1] if generator.random() < 0.3 else scenes
    return scenes[..., [*colours, 3, 4, 5]]


def batches(pool: ProcessPoolExecutor, seed: int) -> Iterator[np.ndarray]:
    generator = np.random.default_rng(seed)
    for first in itertools.count(seed, BATCHES_AT_ONCE):
        made = list(pool.map(batch, range(first, first + BATCHES_AT_ONCE)))
        yield from (varied(scenes, generator) for scenes in PASSES * made)


def train(parameters: Parameters, feed: Iterator[np.ndarray], steps: int, rate: float) -> None:
    matrices, biases = ([it for it in parameters.values() if it.ndim == n] for n in (2, 1))
    optimizers = [
        torch.optim.Muon(matrices, rate, weight_decay=0.07, momentum=0.95),
        torch.optim.Adam(biases, rate / 2),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(it, lambda step: min(step / 100, 1 - step / steps))
        for it in optimizers
    ]
    loss_so_far = 0.0
    for _ in (bar := trange(steps, mininterval=20)):
        loss = loss_of(next(feed), parameters)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), 0.5)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        loss_so_far += 0.005 * (loss.item() - loss_so_far)
        bar.set_postfix(loss=loss_so_far, refresh=False)


def as_arrays(parameters: Parameters) -> dict[str, np.ndarray]:
    """Weights become (rows, columns, inputs, outputs). Half precision halves the download."""
    arrays = {}
    for name, values in parameters.items():
        if values.ndim == 2:
            side = 3 if name.startswith(("before", "after")) else 1
            values = values.view(len(values), side, side, -1).permute(1, 2, 3, 0)
        arrays[name] = np.ascontiguousarray(values.detach().numpy(), np.float16)
    return arrays


@click.command()
@click.option("--more", is_flag=True, help="Go on from the package's file, for a quarter as long.")
def main(more: bool) -> None:
    torch.manual_seed(0)
    parameters = saved_parameters() if more else first_parameters()
    # Going on is worth most with scenes that the network has not seen, so the clock picks them.
    steps, rate, seed = (8000, 0.003, int(time.time())) if more else (32_000, 0.007, 0)
    with ProcessPoolExecutor() as pool:
        train(parameters, batches(pool, seed), steps, rate)
    with writing(NETWORK_FILE) as file:
        np.savez(file, **as_arrays(parameters))


if __name__ == "__main__":
    main()
