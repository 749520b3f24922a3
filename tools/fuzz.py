"""Coverage-guided fuzzing of the readers: any outcome but a result or a MnistlabError is a bug.

    uv run --with atheris python tools/fuzz.py CORPUS_FOLDER -max_total_time=600

An input's first byte chooses the reader, and the rest is the file.
"""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["mnistlab"]):
    import mnistlab as ml
    from mnistlab.sources.loader import load_images

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)


def zipped(files: dict[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    """A zip of these files."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def stored(name: str, data: bytes) -> Path:
    """The path of a scratch file that holds `data`."""
    (FOLDER / name).write_bytes(data)
    return FOLDER / name


def records(data: bytes) -> object:
    """Read at random, as `open_idx` does."""
    with ml.open_idx(data) as file:
        return file[0], file[-3::2]


IMAGES = bytes.fromhex("00000803 00000002 00000002 00000002 0001020304050607")
LABELS = bytes.fromhex("00000801 00000002 0102")
PAIR = {"train-images": IMAGES, "train-labels": LABELS}
CONTENTS = [IMAGES, LABELS, b"label,1x1\n1,2\n", b"0,0,0,9\n", b"P5 1 1 255 a", zipped(PAIR), b""]
LAYOUTS = [
    b"0emnist-letters-train-images\n1emnist-letters-train-labels\n2val.csv\n5test.zip",
    b"4train_set/cat/1.pgm\n4testSet/CAT/2.pgm\n4docs/a.png\n6train_set/dog/\n3test.csv",
]


def layout(data: bytes) -> Path:
    """A zip with a file for each line: a byte that chooses the content, and then the name."""
    lines = [line for line in data.decode("latin-1").split("\n") if line[1:]]
    files = {line[1:]: CONTENTS[(ord(line[0]) - ord("0")) % len(CONTENTS)] for line in lines}
    return stored("e.zip", zipped({name.replace("\0", "_"): files[name] for name in files}))


READERS = [
    ml.read_idx,
    records,
    lambda data: ml.load(stored("archive", data)),
    lambda data: ml.load(stored("table.csv", data)),
    lambda data: ml.MLP.load(stored("model", data)),
    # An archive's checksums stop most changes at the door, so these two are packed afterwards.
    lambda data: ml.load(stored("a.zip", zipped({"x.npy": data, "labels": LABELS}))),
    lambda data: ml.load(stored("b.zip", zipped({"images": IMAGES, "y.npy": data}))),
    lambda data: load_images(stored("table.csv", data), pixel_range=(-1, 1)),
    lambda data: ml.load(stored("table.csv", data), label_column="last"),
    lambda data: ml.load(stored("c.zip", zipped({"x.csv": b"1,2,3,4\n", "y.csv": data}))),
    lambda data: ml.load(stored("d.zip", zipped({**PAIR, "class_names.json": data}))),
    lambda data: ml.load(layout(data)),
    lambda data: load_images(layout(data)),
]


def seeds() -> list[tuple[int, bytes]]:
    """A sound file or several for each reader."""
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        for name, data in PAIR.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    np.save(images := io.BytesIO(), ml.read_idx(IMAGES))
    np.save(labels := io.BytesIO(), ml.read_idx(LABELS))
    ml.MLP([2, 2, 2]).save(FOLDER / "model")
    packed = [pack(IMAGES) for pack in (bytes, gzip.compress, lzma.compress, bz2.compress)]
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
    archives = [zipped(PAIR, method) for method in methods]
    archives += [tar.getvalue()[:3072], gzip.compress(tar.getvalue())]
    archives += [zipped({"x.npy": images.getvalue(), "y.npy": labels.getvalue()})]
    archives += [zipped({"a/1.pgm": b"P5 1 1 255 a", "class_names.json": b'["a"]'})]
    tables = [b"label,1x1,1x2\n1,2,3\n", b"1,0,0,0,0\n2,0,9,0,0\n", b'T\n;"y";p0\n0;a;1,0\n']
    tables += [b"1,0,.5,9,3\n2,1,7,0,2\n" * 12]
    groups = [packed, packed, archives, tables, [(FOLDER / "model").read_bytes()]]
    np.save(names := io.BytesIO(), ["cat", "Cat"])
    np.save(one_hot := io.BytesIO(), np.eye(2))
    groups += [[images.getvalue()], [labels.getvalue(), names.getvalue(), one_hot.getvalue()]]
    groups += [tables, tables, [b"id,label\n0,cat\n"], [b'{"0": "a", "1": "b", "2": "c"}']]
    groups += [LAYOUTS, LAYOUTS]
    return [(reader, data) for reader, group in enumerate(groups) for data in group]


def try_one(data: bytes) -> None:
    """Give one input to one reader."""
    with suppress(ml.MnistlabError), warnings.catch_warnings(action="ignore"):
        READERS[data[0] % len(READERS) if data else 0](data[1:])


if __name__ == "__main__":
    ml.limits.unpacked_bytes = 2**26  # libFuzzer takes a large allocation for a fault.
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for number, (reader, seed) in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(bytes([reader]) + seed)
    atheris.Setup([*sys.argv, "-timeout=20", f"-artifact_prefix={corpus}/"], try_one)
    atheris.Fuzz()
