"""Seconds for an epoch: beside other libraries, and while another program takes a core."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import click

from benchmarks import contenders
from benchmarks.measuring import Job, medians, print_kernel, table

PEERS = ("pytorch", "scikit_learn", "jax", "floor")
LOADS = {"idle": None, "a core taken": 0.0, "taken from the middle": 0.5}
NETWORKS = {"quick": contenders.mnistlab, "large": contenders.mnistlab_large}


def with_a_core_taken(setup: Callable[[], Job], start: float | None) -> Job:
    """The same job, during which a busy program starts when this share of it is done."""
    job = setup()
    if start is None:
        return job
    began = time.perf_counter()
    job()
    delay = start * (time.perf_counter() - began)
    program = f"import time\ntime.sleep({delay})\nwhile True: pass"

    def run() -> None:
        with subprocess.Popen([sys.executable, "-S", "-c", program]) as busy:
            try:
                job()
            finally:
                busy.kill()

    return run


@click.command()
@click.option("--batch-size", default=128)
@click.option("--rounds", default=21)
def main(batch_size: int, rounds: int) -> None:
    """All take turns in one series. The floor's two rows are one job, and show the noise."""
    print_kernel()
    setups = {}
    for optimizer in ("sgd", "adam"):
        for name in ("mnistlab", *PEERS):
            contender = getattr(contenders, name)
            setups[f"{optimizer} {name}"] = partial(contender, optimizer, batch_size)
    for network, contender in NETWORKS.items():
        for load, start in LOADS.items():
            for threads in (None, 1):
                setup = partial(contender, "sgd", batch_size, threads=threads)
                setups[f"{network} {load} {threads}"] = partial(with_a_core_taken, setup, start)
    seconds = medians(setups, rounds)

    def against(ours: str, theirs: str) -> str:
        return f"{seconds[theirs]:.2f} ({seconds[ours] / seconds[theirs]:.2f})"

    rows = []
    for optimizer in ("sgd", "adam"):
        ours = f"{optimizer} mnistlab"
        ratios = [against(ours, f"{optimizer} {peer}") for peer in PEERS]
        rows.append([optimizer, f"{seconds[ours]:.2f}", *ratios])
    table(["optimizer", "mnistlab", *PEERS], rows)
    rows = [
        [network, *(against(f"{network} {load} None", f"{network} {load} 1") for load in LOADS)]
        for network in NETWORKS
    ]
    table(["one thread's seconds (default over that)", *LOADS], rows)


if __name__ == "__main__":
    main()
