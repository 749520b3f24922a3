"""What a training run reports."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mnistlab.backend import Array


@dataclass
class History:
    """A run so far. The lists have an entry for each epoch, and `step_loss` for each step."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)
    step_loss: list[float] = field(default_factory=list)
    seconds: float = 0.0
    interrupted: bool = False
    stalled: bool = False
    threads: int = 1

    def __repr__(self) -> str:
        parts = [f"{len(self.loss)} epochs", *(f"loss={loss:.4f}" for loss in self.loss[-1:])]
        parts += [f"validation_accuracy={share:.2%}" for share in self.validation_accuracy[-1:]]
        if self.interrupted:
            parts.append("interrupted")
        return f"History({', '.join(parts)})"


@dataclass(frozen=True)
class Progress:
    """Where a run stands after one step. `loss` stays on the device until you call `float`."""

    epoch: int
    step: int
    total_steps: int
    loss: Array
    history: History


def with_bar(steps: Iterable[Progress]) -> Iterator[Progress]:
    """The same steps, with a progress bar on standard error."""
    from tqdm import tqdm

    with tqdm(desc="Training", unit="step", leave=False) as bar:
        for record in steps:
            bar.total = record.total_steps
            if record.history.loss:
                bar.set_postfix_str(f"loss {record.history.loss[-1]:.3f}", refresh=False)
            bar.update()
            yield record
