"""Noticing images that a model can take but cannot read, because it learned from other ones."""

import math

import numpy as np

_SAMPLE = 256  # Enough images to judge by, and few enough to cost nothing.


def unlikeness(rows: np.ndarray, mean_image: np.ndarray) -> str:
    """How `rows` (count, pixels) differ from images whose average is `mean_image`, if they do."""
    sample = rows[:: math.ceil(len(rows) / _SAMPLE)]
    sample = sample / 255 if sample.dtype == np.uint8 else sample
    if not sample.any():
        return ""  # A blank image is blank on every scale.
    if cause := wrong_scale(sample, mean_image, faintest=1 / 4):
        return cause

    average = sample.mean(axis=0).reshape(mean_image.shape)
    if abs(average[0].mean() - mean_image[0].mean()) > 0.55:  # The top row shows the background.
        theirs = "light" if average[0].mean() > mean_image[0].mean() else "dark"
        return (
            f"Their background is {theirs}, and the model's is not. Invert them (255 - images); "
            "for pictures of digits, use prepare_digit or --prepare."
        )
    if len(sample) >= 100 and average.shape == average.T.shape:
        upright, turned = (np.square(image - mean_image).sum() for image in (average, average.T))
        if turned < upright / 4:
            return "Their rows and columns seem swapped. Try images.transpose(0, 2, 1)."
    return ""


def wrong_scale(images: np.ndarray, usual: np.ndarray, faintest: float) -> str:
    """How `images` are off the scale of the `usual` ones, which run from 0 to 1, if they are."""
    # Noise also goes below 0, but it leaves the average where it was.
    if usual.min() >= 0 and images.min() < -0.05 and images.mean() < usual.mean() / 4:
        return (
            "They go below 0, so they seem to have been centred or standardised. Leave that step "
            "out: the model does its own centring."
        )
    if 0 < images.max() < usual.max() * faintest:
        return (
            f"They are far too faint: the brightest pixel is {images.max():.2g} on a scale of 0 to "
            "1. They may have been divided by 255 twice, or have a smaller range, such as 0..16."
        )
    return ""
