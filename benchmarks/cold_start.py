"""Seconds from starting Python to a network that scores 98%: imports, loading and compiling too."""

import statistics

from benchmarks.measuring import in_fresh_process, table

# Each trains for the fewest epochs with which it reaches 98%.
EPOCHS = {"mnistlab": 2, "pytorch": 2, "jax": 2, "scikit_learn": 2}

RUN = """
import mnistlab as ml
from benchmarks import contenders
predict = contenders.{name}("sgd", 128, epochs={epochs}, recipe=True)()
test = ml.Dataset.from_idx(ml.mnist_file("test-images"), ml.mnist_file("test-labels"))
result = dict(accuracy=float((predict(test.images) == test.labels).mean()))
"""

if __name__ == "__main__":
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in EPOCHS}
    for _ in range(3):
        for name, epochs in EPOCHS.items():
            runs[name].append(in_fresh_process(RUN.format(name=name, epochs=epochs)))

    def median(name: str, measure: str) -> float:
        return statistics.median(run[measure] for run in runs[name])

    table(
        ["library", "epochs", "test accuracy", "seconds", "mnistlab / this", "peak MB"],
        (
            [
                name,
                epochs,
                f"{median(name, 'accuracy'):.2%}",
                f"{median(name, 'seconds'):.1f}",
                f"{median('mnistlab', 'seconds') / median(name, 'seconds'):.2f}",
                f"{median(name, 'megabytes'):.0f}",
            ]
            for name, epochs in EPOCHS.items()
        ),
    )
