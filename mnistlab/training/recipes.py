"""Settings that are known to work together. They were chosen on a validation split."""

import math
from dataclasses import dataclass

from mnistlab._checks import require_choice, require_whole
from mnistlab.data import Dataset
from mnistlab.data.augment import Distortion
from mnistlab.nn import MLP
from mnistlab.training.loop import LABEL_SMOOTHING, History, train
from mnistlab.training.settings import OPTIMIZERS, suited_rate


@dataclass(frozen=True)
class Recipe:
    """A network and a way to train it. Vary one with `dataclasses.replace`."""

    hidden: tuple[int, ...] = (256, 128)
    activation: str = "relu"
    dropout: float = 0.0
    epochs: int = 5
    batch_size: int = 128
    optimizer: str = "sgd"
    learning_rate: float | None = None  # None is the rate that suits the optimizer and batch size.
    weight_decay: float = 0.0
    label_smoothing: float = LABEL_SMOOTHING
    distortion: Distortion | None = None

    def build(self, data: Dataset, seed: int = 0, backend: str = "numpy") -> MLP:
        """An untrained model, with as many inputs and outputs as `data` needs."""
        sizes = [math.prod(data.images.shape[1:]), *self.hidden, len(data.class_names)]
        return MLP(sizes, self.activation, self.dropout, seed, backend)

    def rate_for(self, data: Dataset) -> float:
        """The learning rate that was given, or else the one that suits."""
        require_choice("optimizer", self.optimizer, OPTIMIZERS)
        require_whole("batch_size", self.batch_size, least=1)
        if self.learning_rate is None:
            return suited_rate(self.optimizer, self.batch_size, len(data))
        return self.learning_rate

    def train(
        self,
        model: MLP,
        data: Dataset,
        validation: Dataset | None = None,
        seed: int = 0,
        progress: bool = False,
        threads: int | None = None,
    ) -> History:
        """Train `model` by this recipe."""
        rate = self.rate_for(data)
        optimizer = OPTIMIZERS[self.optimizer](rate, weight_decay=self.weight_decay)
        return train(
            model,
            data,
            self.epochs,
            self.batch_size,
            optimizer,
            validation,
            seed,
            label_smoothing=self.label_smoothing,
            augment=self.distortion,
            threads=threads,
            progress=progress,
        )


RECIPES = {
    "quick": Recipe(),
    "best": Recipe(
        (1024, 512, 256), epochs=50, batch_size=256, weight_decay=1e-4, distortion=Distortion()
    ),
}
