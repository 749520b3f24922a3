"""The project's milestones. Those tests that train at length are behind the `copies` marker.

A wrong program is a right one with a slip made in it, as text, so that each slip is plain to see.
"""

import ast
import gzip
import linecache
import struct
import time
from dataclasses import replace

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.exercises import definition
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.lessons import project_challenge, project_readers

LESSON = "11_your_own_project"
NAMES = [name for name, it in definition.all_exercises().items() if it.lesson == LESSON]
slow = pytest.mark.copies

UNPACK = """
def unpack_array(data):
    if data.startswith(b"\\x1f\\x8b"):
        return unpack_array(gzip.decompress(data))
    shape = struct.unpack_from(f">{data[3]}I", data, 4)
    kind = {8: "u1", 13: ">f4", 14: ">f8"}[data[2]]
    return np.frombuffer(data, kind, offset=4 + 4 * len(shape)).reshape(shape)
"""

UNPACK_BY_HAND = """
def unpack_array(data):
    data = gzip.decompress(data) if data[0] else data
    sizes = np.frombuffer(data[4 : 4 + 4 * data[3]], ">u4")
    count, letter = int(sizes.prod()), {8: "B", 13: "f", 14: "d"}[data[2]]
    values = struct.unpack(f">{count}{letter}", data[4 + 4 * data[3] :])
    return np.array(values).reshape(sizes)
"""

LINEAR = """
def flat(images):
    return images.reshape(-1, 784).astype("float32") / 255

def read(model, images):
    return np.argmax(flat(images) @ model[0] + model[1], axis=1)

def baseline_reader(images, labels):
    w, b = np.zeros((784, 10), "float32"), np.zeros(10, "float32")
    order = np.random.default_rng(1).permutation(len(images))
    for rows in np.array_split(order, len(order) // 100):
        x, y = flat(images[rows]), labels[rows]
        p = np.exp(x @ w + b)
        p /= p.sum(axis=1, keepdims=True)
        p[range(len(y)), y] -= 1
        w -= 0.5 * x.T @ p / len(y)
        b -= 0.5 * p.mean(axis=0)
    return [w, b], read
"""

PERCEPTRON = """
def baseline_reader(images, labels):
    weights, total = np.zeros((10, 784)), np.zeros((10, 784))
    for image, label in zip(images, labels):
        guess = (weights @ image.ravel()).argmax()
        if guess != label:
            weights[label] += image.ravel()
            weights[guess] -= image.ravel()
            total += weights
    return (total,), lambda model, images: [(model[0] @ it.ravel()).argmax() for it in images]
"""

DEEP = """
def layers(model, images):
    seen = [images.reshape(len(images), -1).astype(np.float32) / 255]
    for n in range(0, len(model), 2):
        z = seen[-1] @ model[n] + model[n + 1]
        seen.append(np.maximum(z, 0) if n < len(model) - 2 else z)
    return seen

def network_reader(images, labels):
    generator, model, sizes = np.random.default_rng(5), [], [784, 128, 64, 10]
    for m, n in zip(sizes, sizes[1:]):
        model += [generator.normal(0, (2 / m) ** 0.5, (m, n)).astype("f4"), np.zeros(n, "f4")]
    speeds, epochs = [0 * it for it in model], 4
    for epoch in range(epochs):
        for rows in np.array_split(generator.permutation(len(images)), len(images) // 128):
            *seen, z = layers(model, images[rows])
            g = np.exp(z - z.max(axis=1, keepdims=True))
            g /= g.sum(axis=1, keepdims=True)
            g[np.arange(len(rows)), labels[rows]] -= 1
            g /= len(rows)
            for n in reversed(range(len(seen))):
                slopes = seen[n].T @ g, g.sum(axis=0)
                if n:
                    g = g @ model[2 * n].T * (seen[n] > 0)
                for k in (0, 1):
                    speeds[2 * n + k] = 0.9 * speeds[2 * n + k] + slopes[k]
                    model[2 * n + k] -= 0.1 * (1 - epoch / epochs) * speeds[2 * n + k]
    return model, lambda model, images: layers(model, images)[-1].argmax(axis=1)
"""

# Slow, as a beginner's may be: tanh, float64, and batches gathered one image at a time.
PLODDING = """
def scores(model, x):
    return np.tanh(x @ model[0] + model[1]) @ model[2] + model[3]

def network_reader(images, labels):
    state = np.random.RandomState(3)
    a, b = state.randn(784, 100) * 0.03, np.zeros(100)
    c, d = state.randn(100, 10) / 10, np.zeros(10)
    for epoch in range(8):
        order, rate = state.permutation(len(images)), 0.3 if epoch < 6 else 0.05
        for start in range(0, len(images), 32):
            x, wanted = [], []
            for position in order[start : start + 32]:
                x.append(images[position].flatten() / 255)
                wanted.append([float(digit == labels[position]) for digit in range(10)])
            x = np.array(x)
            h = np.tanh(x @ a + b)
            e = np.exp(h @ c + d)
            g = (e / e.sum(axis=1, keepdims=True) - wanted) / len(x)
            k = g @ c.T * (1 - h**2)
            a, b = a - rate * x.T @ k, b - rate * k.sum(axis=0)
            c, d = c - rate * h.T @ g, d - rate * g.sum(axis=0)
    return [a, b, c, d], lambda model, new: scores(model, new.reshape(-1, 784) / 255).argmax(1)
"""

STORE = """
def store_model(model, folder):
    for n in range(len(model)):
        array = model[n]
        code = {1: 8, 4: 13, 8: 14}[array.itemsize]
        with open(f"{folder}/{n}.idx", "wb") as file:
            file.write(struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape))
            file.write(array.astype(array.dtype.newbyteorder(">")).tobytes())
"""

RESTORE = f"""{UNPACK}
def restore_model(folder):
    paths = sorted(folder.iterdir(), key=lambda path: int(path.stem))
    return [unpack_array(path.read_bytes()) for path in paths]
"""

DECAY = """
def decay_step(weights, gradient, rate, decay):
    return (1 - rate * decay) * weights - rate * gradient
"""

TUNE = """
def tuned_model(slopes, budget):
    draw = np.random.default_rng(4).normal
    model = [draw(0, 0.05, (784, 64)), np.zeros(64), draw(0, 0.15, (64, 10)), np.zeros(10)]
    model = [it.astype("f4") for it in model]
    speeds = [0 * it for it in model]
    for left in range(budget, 0, -1):
        for array, speed, slope in zip(model, speeds, slopes(model)):
            speed *= 0.9
            speed += slope + 0.012 * array
            array -= 0.08 * left / budget * speed
    return model
"""


def check(source, *edits, **notebook):
    """The verdict on the last function in `source`, after replacing each text by the next."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    notebook |= {"__name__": "__main__", "np": np, "gzip": gzip, "struct": struct, "ml": ml}
    exec(compile(source, file, "exec"), notebook)
    return ml.check(notebook[ast.parse(source).body[-1].name])


def shown(name):
    return ml.solution(name).text.strip("`").removeprefix("python")


def case(expected, *program, marks=()):
    return pytest.param(expected, program, id=expected, marks=marks)


@pytest.mark.parametrize("name", NAMES)
def test_the_notebooks_solution_is_the_reference(name):
    [worked] = [it.source for it in read_notebook(lessons()[LESSON]).cells if it.grade_id == name]
    assert ast.unparse(ast.parse(worked)) == ast.unparse(ast.parse(shown(name)))


@pytest.mark.parametrize(
    ("style", "program"),
    [
        case("struct", UNPACK),
        case("by hand", UNPACK_BY_HAND),
        case("one epoch", LINEAR),
        case("a perceptron", PERCEPTRON, marks=slow),
        case("three layers and momentum", DEEP, marks=slow),
        case("plodding", PLODDING, marks=slow),
        case("open and struct", STORE),
        case("byteswap", STORE, 'astype(array.dtype.newbyteorder(">"))', "byteswap()"),
        case("sorted", RESTORE),
        case("a tuple", RESTORE, "return [", "return tuple([", "in paths]", "in paths])"),
        case("shrink first", DECAY),
        case(
            "three terms", DECAY, "(1 - rate * decay) * weights", "weights - rate * decay * weights"
        ),
        case("momentum", TUNE),
        case("no momentum", TUNE, "*= 0.9", "*= 0", "0.08", "0.6", "64", "128", marks=slow),
    ],
)
def test_other_right_answers_pass(style, program):
    result = check(*program)
    assert result.passed, result.message


@slow
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", ["baseline_reader", "network_reader", "tuned_model"])
def test_the_goals_leave_room_for_other_seeds(name, seed):
    lent = definition.find("decay_step").reference
    result = check(shown(name), "default_rng(0)", f"default_rng({seed})", decay_step=lent)
    assert result.passed, result.message


ONE_EPOCH = "for it in model], 4", "for it in model], 1"
WRONG = [
    case("values in the wrong byte order", UNPACK, '">f', '"<f'),
    case("left flat", UNPACK, ".reshape(shape)", ""),
    case("sizes in reverse order", UNPACK, "reshape(shape)", "reshape(shape[::-1])"),
    case("never unwrapped", UNPACK, "data.startswith(", "list(data[:2]) == ("),
    case("signed bytes", UNPACK, '"u1"', '"i1"'),
    case("no decay", DECAY, "(1 - rate * decay) * ", ""),
    case("the weights grow", DECAY, "1 - rate", "1 + rate"),
    case("decay not scaled by the rate", DECAY, "rate * decay", "decay"),
    case("the same pull for every weight", DECAY, "(1 - rate * decay) *", "-rate * decay +"),
    case("not a model and a function", LINEAR, "[w, b], read", "[w, b]"),
    case("not a model and a function", LINEAR, "read(model, images)", "read(images)"),
    case("not a list of arrays", LINEAR, "[w, b], read", "[(w, b)], read"),
    case("not one digit for each image", LINEAR, "model[1], axis=1)", "model[1])"),
    case("the model is not used", LINEAR, ", read\n", ", lambda _, images: read([w, b], images)\n"),
    case("unscaled pixels", LINEAR, " / 255", ""),
    case("weights that are not finite", LINEAR, "w -= 0.5", "w += 0.5"),
    case("it learns nothing", LINEAR, "w -= ", "w - ", "b -= ", "b - "),
    case("no link from images to labels", LINEAR, "labels[rows]", "labels[np.sort(rows)]"),
    case("short of the goal", LINEAR, "0.5 *", "0.01 *"),
    case("just short of the goal", LINEAR, "0.5 *", "0.04 *", marks=slow),
    case(
        "pixels prepared in two ways",
        *(LINEAR, "argmax(flat(images)", "argmax(flat(images / 255)"),
        marks=slow,
    ),
    case(
        "part of the model is not used",
        *(DEEP, *ONE_EPOCH, "layers(model, images)[-1]", "layers(model[:2], images)[-1]"),
        marks=slow,
    ),
    case("unscaled pixels", DEEP, *ONE_EPOCH, " / 255", "", marks=slow),
    case("weights still at zero", DEEP, *ONE_EPOCH, "(2 / m) ** 0.5", "0", marks=slow),
    case("one answer for every image", DEEP, *ONE_EPOCH, "-= 0.1 *", "-= 3 *", marks=slow),
    case("no better than a linear model", DEEP, *ONE_EPOCH, "128, 64, ", "", marks=slow),
    case("just short of the goal", DEEP, *ONE_EPOCH, "-= 0.1 *", "-= 0.07 *", marks=slow),
    case("no gate on the way back", DEEP, *ONE_EPOCH, " * (seen[n] > 0)", "", marks=slow),
    case("wrong files", STORE, "{n}.idx", "{n + 1}.idx"),
    case("not an IDX file", STORE, 'f">HBB', 'f"<HBB'),
    case("wrong byte order", STORE, 'newbyteorder(">")', 'newbyteorder("<")'),
    case("weights rounded", STORE, "model[n]", 'model[n].astype("f4")'),
    case("shape changed", STORE, "model[n]", "model[n].ravel()"),
    case("weights changed", STORE, "tobytes()", 'tobytes("F")'),
    case("arrays out of order", RESTORE, ", key=lambda path: int(path.stem)", ""),
    case("not one array for each file", RESTORE, "in paths]", "in paths[:4]]"),
    case("over the budget of steps", TUNE, "budget, 0, -1", "budget, -1, -1"),
    case("shapes that do not chain", TUNE, "(64, 10)", "(10, 64)"),
    case("no steps taken", TUNE, "budget, 0, -1", "budget, 0"),
    case("it learned the wrong labels", TUNE, "0.012", "0"),
    case("it has not learned the right labels", TUNE, "0.012", "0.1", marks=slow),
    case("no better than guessing", TUNE, "array -= ", "array - ", marks=slow),
    case("weights that are not finite", TUNE, "array -= ", "array += ", marks=slow),
    case("short of the goal", TUNE, "0.012", "0", "0.08", "0.012", marks=slow),
]


@pytest.mark.parametrize(("mistake", "program"), WRONG)
def test_each_mistake_gets_its_own_diagnosis(mistake, program, monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)
    result = check(*program)
    assert (result.passed, result.mistake) == (False, mistake), result.message


SCALED = "x = images.reshape(len(images), 784) / 255"
RATES, GATE = "0.5, 0.5, 0.5, 0.1", " * (hidden > 0)"


@slow
@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("network_reader", ()),  # It reaches 97% all the same.
        ("network_reader", (RATES, "0.3, 0.2")),  # It falls just short.
        ("baseline_reader", ()),
    ],
)
def test_a_guessing_function_that_forgets_to_divide_is_told_so(name, edits):
    result = check(shown(name), SCALED, SCALED.removesuffix(" / 255"), *edits)
    assert (result.passed, result.mistake) == (False, "pixels prepared in two ways")


def test_a_program_may_do_without_dividing_if_it_does_so_throughout():
    result = check(LINEAR, " / 255", "", "w -= 0.5", "w -= 0.5 / 255**2", "b -= 0.5", "b -= 0.01")
    assert result.passed, result.message


@slow
@pytest.mark.parametrize("rates", ["0.1, 0.1", "0.5"])
@pytest.mark.parametrize("gate", ["", " * (hidden >= 0)"])
def test_a_missing_gate_is_found_on_the_way_back(rates, gate):
    result = check(shown("network_reader"), GATE, gate, RATES, rates)
    assert result.mistake == "no gate on the way back", result.message


@slow
def test_without_a_seed_the_gate_is_suspected_and_the_forward_pass_is_not():
    result = check(shown("network_reader"), GATE, "", RATES, "0.05", "rng(0)", "rng()")
    assert result.mistake == "no better than a linear model"
    assert "has its ReLU" in result.explanation


@slow
@pytest.mark.parametrize(
    "edits",
    [
        (),
        (GATE, "", "np.maximum(", "np.add("),  # No ReLU at all.
        ("rng(0)", "rng()", "np.zeros(100)", "generator.normal(0, 0.1, 100)"),
    ],
)
def test_a_gate_that_is_there_or_is_not_needed_is_not_blamed(edits):
    result = check(shown("network_reader"), RATES, "0.05", *edits)
    assert result.mistake in ("no better than a linear model", "short of the goal"), result.message


@slow
@pytest.mark.parametrize("units", ["64", "100", "256"])
@pytest.mark.parametrize("rate", ["0.3", "0.3 * (1 - step / budget)", "0.1 * (1 - step / budget)"])
def test_the_lessons_best_run_does_not_meet_the_challenge_even_with_a_falling_rate(units, rate):
    edits = "128", units, "0.5 * (1 - step / budget)", rate, "0.015", "0.02"
    result = check(shown("tuned_model"), *edits, decay_step=definition.find("decay_step").reference)
    assert dict(result.evidence)["goal"] == "89.4%"
    assert not result.passed


def test_every_known_mistake_is_covered():
    known = {it.name for name in NAMES for it in definition.find(name).mistakes}
    assert known <= {it.id for it in WRONG}


def test_a_crash_in_the_guessing_function_is_explained():
    result = check(LINEAR, "@ model[0]", "@ model[0].T")
    assert result.outcome == "raised"
    assert "middle sizes must agree" in result.explanation


@pytest.mark.parametrize(
    ("mistake", "program"),
    [
        case(
            "too slow", LINEAR, "        x, y =", "        spend(len(images) / 1e5)\n        x, y ="
        ),
        case("", LINEAR, "    return [w", "    while len(w):\n        b += 0\n    return [w"),
    ],
)
def test_a_slow_program_is_told_from_an_endless_one(mistake, program, monkeypatch):
    def spend(seconds):
        until = time.thread_time() + seconds
        while time.thread_time() < until:
            pass

    project_readers.digits()
    hurried = replace(definition.find("baseline_reader"), seconds=0.7)
    monkeypatch.setitem(definition._exercises, "baseline_reader", hurried)
    monkeypatch.setattr(project_readers, "EXPERIMENT_SECONDS", 0.3)
    result = check(*program, spend=spend)
    assert (result.outcome, result.mistake) == ("never finished", mistake or None)
    assert result.evidence[0][0].startswith("stopped at line")


@pytest.mark.parametrize(
    "edits",
    [
        ("p /= p.sum(axis=1, keepdims=True)", "p = ml.nn.softmax(x @ w + b)"),
        ("p /= p.sum(axis=1, keepdims=True)", "p = softmax(x @ w + b)"),
        (
            "np.argmax(flat(images) @ model[0] + model[1],",
            "np.argmax(linear(flat(images), *model),",
        ),
    ],
)
def test_the_library_and_recalled_references_are_refused(edits):
    lent = {name: definition.find(name).reference for name in ("softmax", "linear")}
    assert check(LINEAR, *edits, **lent).outcome == "delegated"


def test_a_model_that_was_trained_outside_the_function_is_refused():
    ready = definition.find("baseline_reader").reference(
        *(it[:2000] for it in project_readers.digits())
    )
    result = check(LINEAR, "    w, b = np", "    return ready, read\n    w, b = np", ready=ready[0])
    assert (result.outcome, result.mistake) == ("delegated", "trained elsewhere")


def test_slopes_from_another_challenge_are_refused():
    other = project_challenge.Challenge()
    assert check(TUNE, "slopes(model))", "other.slopes(model))", other=other).outcome == "delegated"


def test_an_earlier_milestone_may_be_borrowed_by_the_one_that_builds_on_it():
    lent = definition.find("unpack_array").reference
    assert check(shown("restore_model"), unpack_array=lent).passed


def test_the_challenges_slopes_are_those_of_its_loss():
    generator = np.random.default_rng(0)
    shapes = [(784, 5), (5,), (5, 4), (4,), (4, 10), (10,)]
    model, direction = ([generator.normal(0, 0.3, it) for it in shapes] for _ in range(2))
    challenge = project_challenge.Challenge()
    challenge.images, challenge.labels[:] = np.repeat(challenge.images[:1], 2000, axis=0), 3

    def loss(nudge):
        a, b, c, d, e, f = (it + nudge * way for it, way in zip(model, direction, strict=True))
        x = challenge.images[0].ravel() / 255
        logits = np.maximum(np.maximum(x @ a + b, 0) @ c + d, 0) @ e + f
        return np.log(np.exp(logits).sum()) - logits[3]

    slopes = challenge.slopes(model)
    assert all(it.any() for it in slopes)
    slope = sum((it * way).sum() for it, way in zip(slopes, direction, strict=True))
    assert slope == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, rel=1e-4)


def test_one_label_in_five_is_wrong():
    differs = project_challenge.Challenge().labels != project_readers.digits()[1][:2000]
    assert differs.tolist() == [True, False, False, False, False] * 400
