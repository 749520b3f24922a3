import numpy as np
import pytest

import mnistlab as ml
from mnistlab.backend import get_backend, simulated, to_host
from mnistlab.training.feed import Feed


@pytest.mark.parametrize(("count", "batch_size"), [(2500, 100), (2500, 300), (2500, 2000), (7, 7)])
def test_every_example_comes_once_with_its_label(count, batch_size, backend):
    numbers = np.arange(count)
    images = np.repeat(numbers, 784).reshape(-1, 28, 28)
    feed = Feed(images, numbers, get_backend(backend), None, seed=3)
    shuffler = np.random.default_rng(3)
    for _ in range(2):
        x, labels = zip(*feed.epoch(batch_size, lambda rows: rows * 2), strict=True)
        assert [len(batch) for batch in x[:-1]] == [batch_size] * ((count - 1) // batch_size)
        x, labels = (np.concatenate([to_host(batch) for batch in part]) for part in (x, labels))
        assert labels.tolist() == (x[:, 0] // 2).tolist() == shuffler.permutation(count).tolist()


def test_a_users_augmenter_is_given_one_batch_at_a_time(mnist):
    sizes = []

    def noting(images, generator):
        sizes.append(len(images))
        return images

    ml.train(ml.MLP([784, 10]), mnist.train.sample(250), 1, 100, augment=noting)
    assert sizes == [100, 100, 50]


@pytest.mark.parametrize(("augment", "most"), [(None, 40), (ml.Distortion(), 60)])
def test_a_step_takes_few_launches(augment, most, mnist):
    model = ml.MLP([784, 256, 128, 10], backend="simulated")
    with simulated.counting() as counts:
        ml.train(model, mnist.train.sample(16 * 128), 1, augment=augment)
    assert counts.launches / 16 <= most


@pytest.mark.parametrize(
    ("dropout", "augment", "made"), [(0, None, 0), (0.1, None, 1), (0, True, 1)]
)
def test_no_device_generator_is_made_that_is_not_used(dropout, augment, made, mnist, monkeypatch):
    seeds, make = [], simulated.random.default_rng
    monkeypatch.setattr(simulated.random, "default_rng", lambda it: seeds.append(it) or make(it))
    model = ml.MLP([784, 8, 8, 10], dropout=dropout, backend="simulated")
    ml.train(model, mnist.train.sample(100), 1, augment=augment)
    assert len(seeds) == made
