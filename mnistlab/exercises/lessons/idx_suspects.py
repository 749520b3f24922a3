"""Lesson 02's bug hunt: one sound reader, and six with one fault each.

Each is meant to return image number `index` from an IDX file of uint8 images, and to refuse
anything else. Learners read these functions, so no name or comment here gives a fault away.
"""

import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

Reader = Callable[[Path, int], np.ndarray]


class RefusalError(ValueError):
    """A reader turned a request down on purpose, which is not the same as crashing on it."""


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise RefusalError(complaint)


def sizes_in(data: bytes) -> tuple[int, ...]:
    require(len(data) >= 16 and data[:4] == bytes([0, 0, 8, 3]), "not a file of images")
    return struct.unpack(">3I", data[4:16])


def sound_reader(path: Path, index: int) -> np.ndarray:
    data = path.read_bytes()
    count, height, width = sizes_in(data)
    require(len(data) == 16 + count * height * width, "wrong length")
    require(0 <= index < count, "no such image")
    return np.frombuffer(data[16:], np.uint8).reshape(count, height, width)[index]


def reader_a(path: Path, index: int) -> np.ndarray:
    data = path.read_bytes()
    require(len(data) >= 16 and struct.unpack("I", data[:4])[0] == 2051, "not a file of images")
    count, height, width = struct.unpack(">3I", data[4:16])
    require(len(data) - 16 == count * height * width, "wrong length")
    require(0 <= index < count, "no such image")
    return np.frombuffer(data[16:], np.uint8).reshape(count, height, width)[index]


def reader_b(path: Path, index: int) -> np.ndarray:
    data = path.read_bytes()
    count = sizes_in(data)[0]
    pixels = np.frombuffer(data[16:], np.uint8)
    require(len(pixels) == count * 784, "wrong length")
    require(0 <= index < count, "no such image")
    return pixels.reshape(count, 28, 28)[index]


def reader_c(path: Path, index: int) -> np.ndarray:
    with open(path, "rb") as file:
        count, height, width = sizes_in(file.read(16))
        images = np.zeros((count, height, width), np.uint8)
        file.readinto(images.data)  # Copies the file's next bytes straight into the array.
        require(len(file.read(1)) == 0, "wrong length")
    require(0 <= index < count, "no such image")
    return images[index]


def reader_d(path: Path, index: int) -> np.ndarray:
    data = path.read_bytes()
    count, height, width = sizes_in(data)
    size = height * width
    require(len(data) == 16 + count * size, "wrong length")
    start = 16 + index * size
    return np.frombuffer(data[start : start + size], np.uint8).reshape(height, width)


def reader_e(path: Path, index: int) -> np.ndarray:
    data = path.read_bytes()
    count, height, width = sizes_in(data)
    promised = np.prod([count, height, width], dtype=np.uint32)
    require(len(data) == 16 + int(promised), "wrong length")
    require(0 <= index < count, "no such image")
    start = 16 + index * height * width
    return np.frombuffer(data[start : start + height * width], np.uint8).reshape(height, width)


def reader_f(path: Path, index: int) -> np.ndarray:
    with open(path, encoding="latin-1") as file:  # Latin-1 has one character for each byte.
        data = file.read().encode("latin-1")
    count, height, width = sizes_in(data)
    require(len(data) == 16 + count * height * width, "wrong length")
    require(0 <= index < count, "no such image")
    return np.frombuffer(data[16:], np.uint8).reshape(count, height, width)[index]


class Outcome(NamedTuple):
    """What a reader did: it "returns" an image, "refuses" with a complaint, or "crashes"."""

    action: str
    complaint: str = ""
    image: np.ndarray | None = None

    def agrees_with(self, other: "Outcome") -> bool:
        """Whether both did the same. Two refusals agree, whatever their reasons."""
        if self.image is None or other.image is None:
            return self.action == other.action
        return np.array_equal(self.image, other.image)

    def __str__(self) -> str:
        if self.image is None:
            return f"{self.action} ({self.complaint})"
        if 0 < self.image.size <= 24:
            return f"returns {self.image.tolist()}"
        return "returns an image of {} x {}".format(*self.image.shape)


def attempt(reader: Reader, data: bytes, index: int) -> Outcome:
    """Put `data` in a temporary file, and ask `reader` for one image from it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "images.idx")
        path.write_bytes(data)
        try:
            return Outcome("returns", image=reader(path, index))
        except RefusalError as refusal:
            return Outcome("refuses", str(refusal))
        except (ValueError, OverflowError, MemoryError) as error:
            return Outcome("crashes", type(error).__name__)


def compare(suspect: Reader, data: bytes, index: int) -> None:
    """Print what the sound reader and a suspect each do with the same file and index."""
    sound, other = attempt(sound_reader, data, index), attempt(suspect, data, index)
    print(f"sound_reader {sound}\n{suspect.__name__:>12} {other}")
    print("They agree." if sound.agrees_with(other) else "They disagree: the fault is exposed.")
