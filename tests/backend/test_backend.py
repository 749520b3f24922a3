import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import mnistlab as ml
from mnistlab import backend as backends
from mnistlab.backend import array_module, get_backend, simulated, to_host


def test_arrays_go_there_and_back(backend):
    device = get_backend(backend)
    array = device.to_device(np.arange(3))
    assert array_module(array) is device.xp
    device.synchronize()
    assert to_host(array * 2).tolist() == [0, 2, 4]


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (RuntimeError("cudaErrorInsufficientDriver"), "InsufficientDriver.*nvidia-smi"),
        (ImportError("libcublas.so.12: cannot open shared object file"), "cuBLAS.*cuda12"),
    ],
)
def test_cupy_that_cannot_work_falls_back_or_advises(error, remedy, monkeypatch, request):
    def broken(*arguments, **options):
        raise error

    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(__version__="14.2", ones=broken))
    backends._cupy_problem.cache_clear()
    request.addfinalizer(backends._cupy_problem.cache_clear)
    assert get_backend("auto").name == "numpy"
    assert re.search(remedy, get_backend("auto").reason)
    with pytest.raises(ml.MnistlabError, match=remedy):
        get_backend("cupy")


@pytest.fixture
def xp(backend):
    """CuPy and its stand-in, so that a run with CuPy shows that the two agree."""
    if backend == "numpy":
        pytest.skip("numpy has no device")
    return get_backend(backend).xp


@pytest.mark.parametrize(
    "misuse",
    [
        lambda xp, a: a + np.ones(2),
        lambda xp, a: np.ones(2) @ a,
        lambda xp, a: a * [1, 2],
        lambda xp, a: a[:, None] == range(2),
        lambda xp, a: a + (1, 2),  # noqa: RUF005
        lambda xp, a: xp.add(a, a, order="C"),
        lambda xp, a: xp.clip(a, min=0),
        lambda xp, a: np.asarray(a),
        lambda xp, a: xp.exp(np.ones(2)),
        lambda xp, a: a.sum(where=True),
        lambda xp, a: a.max(initial=0),
        lambda xp, a: a.take(0, mode="clip"),
        lambda xp, a: xp.ones((2, 2)).__setitem__(..., np.ones(2)),
        lambda xp, a: xp.errstate,
        lambda xp, a: xp.random.default_rng(0).permutation,
        lambda xp, a: float(a[:1]),
        lambda xp, a: int(a[:1]),
        lambda xp, a: xp.zeros((2, a.argmax() + 1)),
        lambda xp, a: xp.ones(a.argmax() + 1),
        lambda xp, a: a.astype("float32", casting="unsafe"),
        lambda xp, a: xp.sort(a, kind="quicksort"),
    ],
)
def test_cupy_and_the_stand_in_refuse_alike(misuse, xp):
    with pytest.raises((TypeError, AttributeError, ValueError)):
        misuse(xp, xp.ones(2))


def test_cupy_and_the_stand_in_accept_alike(xp):
    values = xp.arange(xp.asarray(4))
    values[xp.asarray([0, 1])] = np.array([8, 9])
    assert values.take(np.array([1, 2])).tolist() == [9, 2]
    assert values.clip(max=8).tolist() == [8, 8, 2, 3]
    assert isinstance(xp.allclose(values, values), xp.ndarray)
    assert isinstance(xp.random.default_rng(0).random(), xp.ndarray)


def test_the_stand_in_counts_transfers_that_do_not_show_in_the_code():
    values, places = simulated.ones(4), simulated.arange(2)
    with simulated.counting() as counts:
        values.take(np.array([1, 2]))
        values[places] = np.ones(2)
        simulated.arange(places.max())
    assert (counts.uploads, counts.downloads) == (2, 1)


@pytest.mark.parametrize("make", [simulated.array, simulated.asarray])
def test_the_stand_in_joins_device_values_where_they_are(make):
    values = [simulated.ones(2).sum(), simulated.ones(3).sum()]
    with simulated.counting() as counts:
        joined = make(values)
    assert (joined.tolist(), counts.uploads + counts.downloads) == ([2, 3], 0)
    assert make([[1, 2]]).shape == (1, 2)


def test_the_stand_in_counts():
    with simulated.counting() as counts:
        array = simulated.asarray(np.ones(4, dtype="float32"))
        total = (array + 1).sum()
        assert counts.downloads == 0
        assert float(total) == 8
        array[array > 0]
    assert counts == simulated.Counts(uploads=1, downloads=1, bytes_moved=20, waits=2, launches=4)


@pytest.mark.parametrize("kind", [list, tuple])
def test_lists_of_device_arrays_are_read_like_those_of_host_arrays(kind, backend, mnist):
    data, device = mnist.test.subset(slice(3)), get_backend(backend).to_device
    images, labels = kind(device(data.images)), kind(device(data.labels))
    made, model = ml.Dataset(images, labels), ml.MLP([784, 10], backend=backend)
    assert (made.images.tolist(), made.labels.tolist()) == (data.images.tolist(), [7, 2, 1])
    assert model.predict(images).tolist() == model.predict(data.images).tolist()
    assert ml.check_gradients(model, images, labels, samples=4) < 1e-6
    ours, theirs = (ml.plots.digit_grid(it).images[0].get_array() for it in (images, data.images))
    np.testing.assert_array_equal(ours, theirs)
