"""Where datasets come from: the bundled MNIST, the catalogue, and your own files."""

from mnistlab.data.bundled import mnist_file
from mnistlab.sources.formats.picture_folders import read_picture
from mnistlab.sources.loader import load, load_images

__all__ = ["load", "load_images", "mnist_file", "read_picture"]
