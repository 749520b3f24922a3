"""Run with: uv run --with-requirements benchmarks/peers.txt pytest tests -m peers"""

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.training.loop import training_step
from tests.test_docs import examples
from tools.torch_twin import torch_twin

pytestmark = pytest.mark.peers

SIZES = (784, 256, 128, 10)


@pytest.fixture
def torch():
    import torch

    return torch


def flattened(tensors):
    return np.concatenate([tensor.detach().numpy().T.ravel() for tensor in tensors])


# In float32, rounding now and then flips a ReLU, so the runs drift apart. float64 shows that
# rounding is all there is to it.
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-9), ("float32", 5e-3)])
@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_loss_gradients_and_fifty_steps_agree(optimizer, dtype, tolerance, mnist, torch):
    model = ml.MLP(SIZES, dtype=dtype)
    twin = torch_twin(model)
    if optimizer == "sgd":
        ours, theirs = ml.SGD(0.05), torch.optim.SGD(twin.parameters(), 0.05, momentum=0.9)
    else:
        ours = ml.Adam(0.001, weight_decay=0.01)
        theirs = torch.optim.AdamW(twin.parameters(), 0.001, weight_decay=0.01)

    for step, (x, labels, _) in enumerate(mnist.train.sample(6400).batches(128, dtype=dtype)):
        loss = training_step(model, ours, x, labels, label_smoothing=0.1)
        theirs.zero_grad()
        expected = torch.nn.functional.cross_entropy(
            twin(torch.from_numpy(x)), torch.from_numpy(labels), label_smoothing=0.1
        )
        expected.backward()
        theirs.step()
        assert loss == pytest.approx(expected.item(), rel=tolerance)
        if step == 0:
            gradients = flattened(parameter.grad for parameter in twin.parameters())
            np.testing.assert_allclose(model.gradients, gradients, atol=min(tolerance, 1e-6))
    difference = model.parameters - flattened(twin.parameters())
    assert np.linalg.norm(difference) < tolerance * np.linalg.norm(model.parameters)


def test_a_dataloader_takes_a_dataset(mnist, torch):
    images, labels = next(iter(torch.utils.data.DataLoader(mnist.test, batch_size=3)))
    assert (images.shape, labels.tolist()) == ((3, 28, 28), [7, 2, 1])


def test_the_documented_way_into_pytorch(mnist, torch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ml.MLP([784, 32, 16, 10])
    ml.train(model, mnist.test, 1)
    model.save("model.safetensors")
    [example] = [code for code in examples("docs/file-formats.md") if "import torch" in code]
    exec(example, namespace := {})
    scores = namespace["network"](torch.from_numpy(mnist.test.features()))
    np.testing.assert_allclose(scores.detach(), model.logits(mnist.test.images), atol=1e-4)
