"""Loading, one epoch and evaluation, on MNIST and on ten copies of it."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import mnistlab as ml
from benchmarks.measuring import in_fresh_process, table

RUN = """
import time, mnistlab as ml
started = time.perf_counter()
data = ml.load({folder!r}).train
model = ml.MLP([784, 256, 128, 10])
ml.train(model, data, epochs=1)
ml.evaluate(model, data)
result = dict(seconds=time.perf_counter() - started)
"""

if __name__ == "__main__":
    train = ml.load().train
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for folder, copies in ((small, 1), (large, 10)):
            ml.write_idx(Path(folder, "train-images"), np.tile(train.images, (copies, 1, 1)))
            ml.write_idx(Path(folder, "train-labels"), np.tile(train.labels, copies))
        rounds = [
            [in_fresh_process(RUN.format(folder=f)) for f in (small, large)] for _ in range(3)
        ]
    rows = []
    for measure in ("seconds", "megabytes"):
        one, ten = (statistics.median(pair[side][measure] for pair in rounds) for side in (0, 1))
        rows.append([measure, f"{one:.1f}", f"{ten:.1f}", f"{ten / one:.1f}"])
    table(["", "60,000 images", "600,000 images", "ratio"], rows)
