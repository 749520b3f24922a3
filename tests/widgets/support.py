"""Standing in for the browser, and small things to show."""

import numpy as np

import mnistlab as ml


def ask(widget, action, *buffers, **details):
    """Deliver a request as the browser would, and return the problem that it shows, if any."""
    request = {"id": "1", "action": action, "details": details}
    widget._handle_custom_msg(request, [memoryview(buffer) for buffer in buffers])
    return widget._problem


def pixels(picture):
    return np.frombuffer(picture["pixels"], np.uint8).reshape(picture["height"], picture["width"])


def stripes(count=90):
    """Three named classes of 6 x 9 images. Class k has its ink in row 2k."""
    labels = np.arange(count) % 3
    images = np.random.default_rng(0).integers(0, 60, (count, 6, 9), dtype=np.uint8)
    images[np.arange(count), 2 * labels] = 255
    return ml.Dataset(images, labels, ["top", "<b>middle</b>", "bottom"])
