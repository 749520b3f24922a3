import threading
from concurrent.futures import Future

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mnistlab as ml
from mnistlab.backend import cores, threads
from mnistlab.backend.threads import matmul, using_threads, usual_threads
from mnistlab.errors import DivergedError, SettingError
from tests.support import write_files


def in_use():
    return {library["num_threads"] for library in threadpool_info() if "blas" in library.values()}


pytestmark = pytest.mark.skipif(not in_use(), reason="numpy's threads cannot be set here")


@pytest.fixture(scope="module")
def few(mnist):
    return mnist.train.sample(600)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(threads, "_PART_OF_A_PRODUCT", 100)
    monkeypatch.setattr(threads, "_PART_OF_A_VECTOR", 100)


@pytest.mark.parametrize("optimizer", ["sgd", ml.Adam(weight_decay=0.1)])
@pytest.mark.parametrize("hidden", [64, 700])
def test_a_seed_gives_the_same_bits_with_any_threads(hidden, optimizer, few):
    def run(numpys, ours):
        model = ml.MLP([784, hidden, 10], dropout=0.1)
        with threadpool_limits(numpys):
            history = ml.train(model, few, 1, 256, optimizer, few, augment=True, threads=ours)
            scores = model.logits(few).tobytes()
        return model.parameters.tobytes(), history.validation_loss[0], scores

    assert len({run(*counts) for counts in [(1, 1), (2, None), (1, 2), (3, 5)]}) == 1


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("shape", [(37, 9, 5), (5, 9, 37), (1, 300, 1), (3, 200, 2)])
def test_a_product_in_parts_is_the_product(shape):
    rows, inner, columns = shape
    generator = np.random.default_rng(0)
    left, right = generator.random((inner, rows)).T, generator.random((inner, columns))
    with using_threads(3):
        np.testing.assert_allclose(matmul(left, right), left @ right)


@pytest.mark.parametrize("kind", [ml.SGD, ml.Adam])
def test_an_optimizer_takes_the_same_steps_in_parts(kind, small_parts):
    gradients = np.random.default_rng(0).normal(size=(3, 1001))
    whole, parts = np.ones((2, 1001))
    first, second = kind(weight_decay=0.1), kind(weight_decay=0.1)
    for gradient in gradients:
        first.step(whole, gradient)
        with using_threads(3):
            second.step(parts, gradient)
    assert whole.tolist() == parts.tolist() != [1] * 1001


def test_helpers_take_parts_and_their_errors_come_back(small_parts):
    both, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work(part):
        both.wait()
        if threading.current_thread() is not caller:
            part[:] = np.float32(1e38) * 10

    with using_threads(2), np.errstate(all="raise"), pytest.raises(FloatingPointError):
        threads.in_parts(work, np.zeros(200))


def test_a_helper_that_never_gets_a_core_is_not_waited_for(small_parts, monkeypatch):
    monkeypatch.setattr(threads._helpers, "submit", lambda *job: Future())
    with using_threads(4):
        assert (matmul(np.ones((40, 9)), np.ones((9, 9))) == 9).all()


def test_numpy_is_left_as_it_was_between_steps_and_after_an_error(few):
    with threadpool_limits(3):
        next(steps := ml.training_steps(ml.MLP([784, 10]), few, threads=2))
        assert (in_use(), next(steps).history.threads) == ({3}, 2)
        with pytest.raises(DivergedError):
            ml.train(ml.MLP([784, 10]), few, optimizer=ml.SGD(1e30), validation=few)
        assert in_use() == {3}


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "400000 100000"}, 1),
        ("3:cpu,cpuacct:/docker/x", {"cpu,cpuacct/cpu.cfs_quota_us": "250000"}, 3),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_a_containers_quota_limits_the_threads(membership, files, expected, tmp_path, monkeypatch):
    files = files | {"self": membership, "cpu,cpuacct/cpu.cfs_period_us": "100000"}
    write_files(tmp_path, {name: f"{text}\n".encode() for name, text in files.items()})
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(64), raising=False)
    assert cores.usable_cores() == expected
    with threadpool_limits(4):
        assert usual_threads() == min(expected, 4)


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", 10**12])
def test_a_bad_count_is_refused_before_the_model_is_touched(count, few):
    model = ml.MLP([784, 10])
    with pytest.raises(SettingError, match="threads must be"):
        ml.train(model, few, threads=count)
    assert model.image_shape is None
