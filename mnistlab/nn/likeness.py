"""Noticing images that a model can take but cannot read, because it learned from other ones."""

import math

import numpy as np

_SAMPLE = 256  # Enough images to judge by, and few enough to cost nothing.


class UnlikeImagesWarning(UserWarning):
    """The scores are the model's true ones, but they mean little for such images."""


def sample_of(rows: np.ndarray) -> np.ndarray:
    """Some of `rows` (count, pixels), on a scale of 0 to 1."""
    sample = rows[:: math.ceil(len(rows) / _SAMPLE)]
    return sample / 255 if sample.dtype == np.uint8 else sample


def is_centred(sample: np.ndarray) -> bool:
    """Whether most pixels are below 0. Noise, however strong, takes at most half of them there."""
    return bool(np.mean(sample < -0.05) > 0.6)


def unlikeness(sample: np.ndarray, mean_image: np.ndarray) -> str:
    """How a sample differs from images whose average is `mean_image`, if it plainly does."""
    if not sample.any():
        return ""  # A blank image is blank on every scale.
    if cause := wrong_scale(sample, mean_image, faintest=1 / 4):
        return cause

    average = sample.mean(axis=0).reshape(mean_image.shape)
    theirs, usual = (image[[0, -1]][:, [0, -1]].mean() for image in (average, mean_image))
    if abs(theirs - usual) > 0.2 and not 0.1 < usual < 0.9:  # The corners show the background.
        return (
            f"Their background is {'lighter' if theirs > usual else 'darker'} than the model's. "
            "Invert them (255 - images), or for digits use prepare_digit (--prepare)."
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
