"""Small files and datasets, built without the code under test."""

import io
import struct
import subprocess
import sys

import numpy as np

TYPE_BYTES = {"uint8": 8, "int8": 9, "int16": 11, "int32": 12, "float32": 13, "float64": 14}


def header(*shape, type_byte=8):
    return struct.pack(f">4B{len(shape)}I", 0, 0, type_byte, len(shape), *shape)


def idx_bytes(array):
    body = array.astype(array.dtype.newbyteorder(">")).tobytes()
    return header(*array.shape, type_byte=TYPE_BYTES[array.dtype.name]) + body


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


TRAIN = noise(6, 28, 28), np.array([7, 2, 1, 0, 4, 1], dtype=np.uint8)
TEST = noise(3, 28, 28, seed=1), np.array([3, 9, 5], dtype=np.uint8)
NAMES = [
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
]


def four_files(names=NAMES, pack=bytes):
    return {name: pack(idx_bytes(array)) for name, array in zip(names, TRAIN + TEST, strict=True)}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def assert_holds(dataset, expected):
    np.testing.assert_array_equal(dataset.images, expected[0])
    np.testing.assert_array_equal(dataset.labels, expected[1])


def assert_both_splits(data):
    assert_holds(data.train, TRAIN)
    assert_holds(data.test, TEST)


class Trickle(io.RawIOBase):
    """A stream that cannot seek, and gives a few bytes at a time."""

    def __init__(self, data):
        self.source = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.source.readinto(memoryview(buffer)[:3])


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
