"""The misreadings: each is a real mistake, can be told from the others, and combines with them."""

import tomllib
from importlib.resources import files

import pytest

from mnistlab.exercises import lessons
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.trials import known_mistakes
from mnistlab.exercises.trials.known_mistakes import Catalogue
from mnistlab.exercises.trials.trial import failing
from tests.exercises.repair.test_search import check

MISREAD = [
    (path.name.removesuffix(".toml"), name)
    for path in sorted((files(lessons) / "misreadings").iterdir(), key=str)
    for name in tomllib.loads(path.read_text("utf-8"))
]


@pytest.fixture(autouse=True)
def _only_known_mistakes(monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)
    monkeypatch.setattr(known_mistakes, "COMBINING_SECONDS", 60)


@pytest.mark.parametrize(("lesson", "name"), MISREAD)
def test_each_form_fails_the_probes_in_a_way_of_its_own(lesson, name):
    exercise = all_exercises()[name]
    catalogue = Catalogue(exercise)
    assert exercise.lesson == lesson
    assert [form for form, _ in catalogue.versions] == catalogue.maker.forms
    for form, trials in catalogue.versions[len(exercise.mistakes) :]:
        assert failing(exercise, trials, catalogue.expected), form
        assert any(it.has_result for it in trials), form
        assert not any(isinstance(it.error, NameError) for it in trials), form
        twins = {
            other.name
            for other, theirs in catalogue.versions
            if all(map(catalogue.acts_alike, trials, theirs, catalogue.expected))
        }
        assert twins == {form.name}, form


@pytest.mark.parametrize(
    ("signature", "body", "names"),
    [
        (
            "to_hex(b)",
            "return '0x%X' % b",
            {"0x in front", "capital letters", "leading zero missing"},
        ),
        (
            "share_above(p, t)",
            "return 100 * sum(int(v >= t) for v in p.flat) / p.size",
            {"level included", "a percentage"},
        ),
        (
            "momentum_step(p, v, g, rate, m)",
            "v = 0.9 * v - rate * g; return p + v, v",
            {"rate folded into the velocity", "momentum fixed at 0.9"},
        ),
        (
            "centre_of_mass(image)",
            "r, c = image.nonzero(); return (c.min() + c.max()) / 2, (r.min() + r.max()) / 2",
            {"middle of the box", "row and column swapped"},
        ),
    ],
)
def test_mistakes_made_together_are_all_named(signature, body, names):
    result = check(signature, body)
    assert {result.mistake, *result.other_mistakes} >= names


@pytest.mark.parametrize(
    ("signature", "body", "name"),
    [
        (
            "linear_backward(x, w, g)",
            "return g @ w, g.T @ x, g.sum(axis=0)",
            "weights as (outputs, inputs)",
        ),
        (
            "cross_entropy_gradient(z, y)",
            "return (softmax(z) - y) / len(z) + 0 * y[0, 0]",
            "one-hot labels expected",
        ),
        (
            "cross_entropy_gradient(z, y)",
            "p = softmax(z.T).T; p[y, np.arange(len(y))] -= 1; return p / z.shape[1]",
            "examples in columns",
        ),
        (
            "relu(x)",
            "return np.array([[max(v, 0) for v in row] for row in x])",
            "two axes assumed",
        ),
    ],
)
def test_another_convention_or_an_assumption_is_named(signature, body, name):
    assert check(signature, body).mistake == name


def test_a_mistake_that_fits_only_the_probes_is_not_named():
    body = "return x * (x < 0) if x.shape in [(4,), (2, 3), (1, 1, 3)] else x + 1"
    assert check("relu(x)", body).mistake is None


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        ("initial_weights(n, m, g)", "return np.tile(g.normal(0, (2 / n) ** 0.5, (n, 1)), m)"),
        (
            "minibatches(x, y, size, g)",
            "o = np.roll(np.arange(len(x)), g.integers(1, len(x)))\n"
            "    return [(x[o[n : n + size]], y[o[n : n + size]]) for n in range(0, len(x), size)]",
        ),
        ("accuracy(z, y)", "return (z[np.arange(len(y)), y] >= z.max(axis=1)).mean()"),
        ("relu_backward(x, g)", "return g * (x > 0.01)"),
        ("numeric_slope(f, x)", "return (f(x + 1e-7) - f(x)) / 1e-7"),
        (
            "confusion_matrix(y, p, n)",
            "return np.bincount(y * n + p, minlength=n * n).reshape(n, n)",
        ),
    ],
)
def test_each_property_that_a_task_states_is_tried(signature, body):
    assert not check(signature, body).passed


@pytest.mark.parametrize(
    ("ending", "fault"),
    [("moved if down or right else image", "a new array"), ("moved * 1.0", "an array of uint8")],
)
def test_a_shifted_image_is_a_new_one_of_the_same_type(ending, fault):
    moved = "moved = np.roll(np.pad(image, 20), (down, right), (0, 1))[20:-20, 20:-20]"
    assert fault in check("shift_image(image, down, right)", moved, f"return {ending}").explanation
