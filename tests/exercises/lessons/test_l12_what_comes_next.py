import ast
import re
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import mnistlab as ml
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.lessons.l05_gradients import cross_entropy_gradient, linear_backward
from mnistlab.exercises.lessons.l12_what_comes_next import (
    backward_order,
    graph_backward,
    starting_values,
)
from tests.exercises.support import Answers

LESSON = "12_what_comes_next"
answers = Answers(LESSON)
right, wrong = answers.right, answers.wrong

right("multiply_rule")(lambda a, b, g: (b * g, a * g))
right("multiply_rule")(lambda a, b, g: [np.multiply(g, other) for other in (b, a)])
wrong("multiply_rule", "each input times itself")(lambda a, b, g: (a * g, b * g))
wrong("multiply_rule", "chain rule left out")(lambda a, b, g: (b, a))

right("loss_rule")(lambda z, y, g: (cross_entropy_gradient(z, y) * g, 0))
right("loss_rule")(lambda z, y, g: [np.float32(g * cross_entropy_gradient(z, y)), 0])
wrong("loss_rule", "chain rule left out")(lambda z, y, g: (cross_entropy_gradient(z, y), 0))
wrong("loss_rule", "nothing for the labels")(lambda z, y, g: cross_entropy_gradient(z, y) * g)


@right("record")
def _(values, tape, name, operation, inputs):
    tape += [[name, operation[1], list(inputs)]]
    values.update({name: operation[0](*map(values.get, inputs))})


@right("record")
def _(values, tape, name, operation, inputs):
    result = values[name] = operation[0](*(values[it] for it in inputs))
    tape.append((name, operation[1], inputs))
    return result


@wrong("record", "step not put on the tape")
def _(values, tape, name, operation, inputs):
    values[name] = operation[0](*map(values.get, inputs))
    tape = [*tape, (name, operation[1], inputs)]


@wrong("record", "result not stored")
def _(values, tape, name, operation, inputs):
    operation[0](*map(values.get, inputs))
    tape.append((name, operation[1], inputs))


@wrong("record", "function in place of rule")
def _(values, tape, name, operation, inputs):
    values[name] = operation[0](*map(values.get, inputs))
    tape.append((name, operation[0], inputs))


@wrong("record", "values in place of names")
def _(values, tape, name, operation, inputs):
    inputs = [values[it] for it in inputs]
    values[name] = operation[0](*inputs)
    tape.append((name, operation[1], inputs))


def ancestors(tape, last):
    inputs = {name: inputs for name, _, inputs in tape}.get(last, [])
    return {last}.union(*(ancestors(tape, name) for name in inputs))


right("backward_order")(lambda tape, last: [s for s in tape if s[0] in ancestors(tape, last)][::-1])
wrong("backward_order", "dead ends kept")(lambda tape, last: list(reversed(tape)))
wrong("backward_order", "inputs never needed")(lambda tape, last: [s for s in tape if s[0] == last])
wrong("backward_order", "earliest step first")(
    lambda tape, last: [step for step in tape if step[0] in ancestors(tape, last)]
)
wrong("backward_order", "only the names")(
    lambda tape, last: [step[0] for step in tape[::-1] if step[0] in ancestors(tape, last)]
)


@right("backward_order")
def _(tape, last):
    needed, order = {last}, []
    for step in tape[::-1]:
        if step[0] in needed:
            order += [step]
            needed.update(step[2])
    return order


@right("graph_backward")
def _(values, tape, last):
    slopes = {name: np.zeros(np.shape(value)) for name, value in values.items()}
    slopes[last] += 1
    for name, rule, inputs in reversed(tape):
        for position, slope in enumerate(rule(*map(values.get, inputs), slopes[name])):
            slopes[inputs[position]] += slope  # Safe, since each has an array of its own.
    return slopes


def going_back(again, arriving=lambda slopes, name: slopes[name]):
    def answer(values, tape, last):
        slopes = {last: 1}
        for name, rule, inputs in backward_order(tape, last):
            passed = rule(*map(values.get, inputs), arriving(slopes, name))
            for source, slope in zip(inputs, passed, strict=True):
                if source in slopes:
                    again(slopes, source, slope)
                else:
                    slopes[source] = slope
        return slopes

    return answer


def add_anew(slopes, name, slope):
    slopes[name] = slope + slopes[name]


def add_in_place(slopes, name, slope):
    slopes[name] += slope


right("graph_backward")(going_back(add_anew))
wrong("graph_backward", "shared array changed")(going_back(add_in_place))
wrong("graph_backward", "a route forgotten")(going_back(dict.__setitem__))
wrong("graph_backward", "a route forgotten")(going_back(dict.setdefault))
wrong("graph_backward", "chain rule left out")(going_back(add_anew, lambda slopes, name: 1))


def named_by(spell):
    def answer(layers, x, labels):
        places = np.ndindex(len(layers), 2)
        return {spell("wb"[k], n): layers[n][k] for n, k in places} | {"labels": labels, "x": x}

    return answer


right("starting_values")(named_by(lambda letter, number: letter + str(number)))
wrong("starting_values", "layers counted from 1")(named_by(lambda letter, n: f"{letter}{n + 1}"))
wrong("starting_values", "f missing")(named_by(lambda letter, number: letter + "{number}"))


@right("starting_values")
def _(layers, x, labels):
    values = {}
    for n in range(len(layers)):
        values[f"w{n}"], values[f"b{n}"] = map(np.copy, layers[n])
    return dict(values, x=x, labels=labels)


def returning(choose):
    def answer(network, layers, x, labels):
        network(values := starting_values(layers, x, labels), tape := [])
        slopes = graph_backward(values, tape, "loss")
        return choose(
            values, slopes, lambda d: [[d[f"w{n}"], d[f"b{n}"]] for n in range(len(layers))]
        )

    return answer


right("tape_gradients")(returning(lambda v, g, pairs: (float(v["loss"]), pairs(g))))
right("tape_gradients")(returning(lambda v, g, pairs: [v["loss"], tuple(pairs(g))]))
for _name, _choose in {
    "gradient in place of loss": lambda v, g, pairs: (g["loss"], pairs(g)),
    "values in place of gradients": lambda v, g, pairs: (v["loss"], pairs(v)),
    "only the gradients": lambda v, g, pairs: pairs(g),
}.items():
    wrong("tape_gradients", _name)(returning(_choose))


def under(image, weights):
    return sliding_window_view(image, weights.shape)


right("convolve")(lambda image, w: np.einsum("rcij,ij->rc", under(image, w), w))
right("convolve")(lambda im, w: np.array([[np.sum(p * w) for p in row] for row in under(im, w)]))
wrong("convolve", "last place missed")(lambda im, w: (under(im, w)[:-1, :-1] * w).sum((2, 3)))
wrong("convolve", "matrix product")(lambda image, w: (under(image, w) @ w).sum((2, 3)))
wrong("convolve", "mean in place of sum")(lambda image, w: (under(image, w) * w).mean((2, 3)))


def windows(images, size):
    return sliding_window_view(images, (size, size), axis=(1, 2))


right("image_patches")(lambda x, n: windows(x, n).reshape(len(x), -1, n * n))
right("image_patches")(
    lambda x, n: np.array([[p.ravel() for row in image for p in row] for image in windows(x, n)])
)
for _name, _answer in {
    "places first": lambda x, n: np.moveaxis(windows(x, n), 0, 2).reshape(-1, len(x), n * n),
    "images mixed up": lambda x, n: np.moveaxis(windows(x, n), 0, 2).reshape(len(x), -1, n * n),
    "patches not flattened": lambda x, n: windows(x, n).reshape(len(x), -1, n, n),
    "down before across": lambda x, n: windows(x, n).swapaxes(1, 2).reshape(len(x), -1, n * n),
}.items():
    wrong("image_patches", _name)(_answer)

right("convolution_rule")(lambda p, w, b, g: (g @ w.T, np.einsum("npi,npf->if", p, g), sum(sum(g))))
wrong("convolution_rule", "rows not folded back")(
    lambda p, w, b, g: linear_backward(np.concatenate(p), w, np.concatenate(g))
)
wrong("convolution_rule", "mean over the places")(
    lambda p, w, b, g: (g @ w.T, np.einsum("npi,npf->pif", p, g).mean(0), sum(g).mean(0))
)


@right("convolution_rule")
def _(patches, weights, bias, g):
    each = [linear_backward(patches[n], weights, g[n]) for n in range(len(g))]
    return [np.array([it[0] for it in each]), sum(it[1] for it in each), sum(it[2] for it in each)]


right("max_pool")(lambda maps: np.sort(maps, axis=1)[:, -1])
right("max_pool")(lambda maps: np.array([np.max(image, 0) for image in maps]))
wrong("max_pool", "largest of the filters")(lambda maps: np.max(maps, -1))
wrong("max_pool", "place in place of value")(lambda maps: np.argmax(maps, 1))


def winners(maps):
    return np.arange(maps.shape[1])[:, None] == maps.argmax(axis=1, keepdims=True)


right("max_pool_rule")(lambda maps, g: (winners(maps) * g[:, None],))
for _name, _answer in {
    "not in a list": lambda maps, g: winners(maps) * g[:, None],
    "chain rule left out": lambda maps, g: [winners(maps) * 1.0],
    "every place gets the gradient": lambda maps, g: [np.stack([g] * maps.shape[1], axis=1)],
    "a tie counted twice": lambda maps, g: [np.where(maps < maps.max(1)[:, None], 0, g[:, None])],
}.items():
    wrong("max_pool_rule", _name)(_answer)


@right("max_pool_rule")
def _(maps, g):
    slopes = np.zeros_like(maps)
    np.put_along_axis(slopes, maps.argmax(1)[:, None], g[:, None], axis=1)
    return [slopes]


TestAnswers = answers.tests()


def cells():
    return read_notebook(lessons()[LESSON]).cells


@pytest.fixture
def lesson():
    """The references, with the lesson's own tensors, rules and networks."""
    names = {name: exercise.reference for name, exercise in all_exercises().items()}
    names |= {"np": np, "ml": SimpleNamespace(recall=dict(names).get)}
    given = [cell.source for cell in cells() if cell.kind == "code" and not cell.grade_id]
    for statement in ast.parse("\n".join(given)).body:
        source = ast.unparse(statement)
        if re.match(r"def |class |[A-Z]+ = ", source):
            exec(source, names)
    return names


def test_an_expression_has_the_gradients_that_algebra_gives(lesson):
    a, b, unused = lesson["tensors"]([3.0, 5.0, 7.0])
    cube = a * a * a
    result = cube + a * b + b
    assert (result.value, cube.value) == (47, 27)
    assert lesson["gradients_of"](result, [a, b, unused]) == [32, 4, 0]
    assert lesson["gradients_of"](cube, [a, b]) == [27, 0]


def test_a_step_refuses_a_plain_number_and_a_tensor_from_another_tape(lesson):
    [ours], [theirs] = lesson["tensors"]([3.0]), lesson["tensors"]([5.0])
    for other in (2, theirs):
        with pytest.raises(TypeError, match="one call of tensors"):
            ours * other


@pytest.mark.parametrize(("layer", "part"), list(np.ndindex(2, 2)))
def test_the_convolutional_networks_gradients_are_what_nudging_measures(lesson, layer, part):
    generator = np.random.default_rng(0)
    start = lesson["new_network"]([81, 2, 10], generator)
    x, labels = generator.random((2, 784)), np.array([3, 8])

    def found(nudged):
        layers = [list(pair) for pair in start]
        layers[layer][part] = nudged
        return lesson["convolutional_gradients"](layers, x, labels)

    at = start[layer][part].astype(float)
    measured = lesson["numeric_gradient"](lambda nudged: found(nudged)[0], at)
    assert np.abs(measured).max() > 0.01
    np.testing.assert_allclose(found(at)[1][layer][part], measured, atol=1e-7)


@pytest.mark.peers
def test_the_pytorch_listing_learns_and_is_the_same_network(lesson):
    [listing] = re.findall(r"```python\n(.*?)```", "\n".join(c.source for c in cells()), re.DOTALL)
    exec(listing, program := {})
    assert program["share"] > 0.85

    network, x, labels = program["network"].double(), program["x"][:16], program["labels"][:16]
    network.zero_grad()
    loss = program["measure"](network(x.double()), labels)
    loss.backward()

    def ours(tensor):
        return tensor.detach().numpy().reshape(len(tensor), -1).T.squeeze()

    theirs = [(layer.weight, layer.bias) for layer in (network[0], network[-1])]
    layers = [(ours(weights), ours(bias)) for weights, bias in theirs]
    our_loss, gradients = lesson["convolutional_gradients"](
        layers, x.numpy().reshape(16, 784), labels.numpy()
    )
    assert our_loss == pytest.approx(loss.item())
    for layer, part in np.ndindex(2, 2):
        wanted = ours(theirs[layer][part].grad)
        np.testing.assert_allclose(gradients[layer][part], wanted, atol=1e-9)


def test_names_of_several_letters_are_tried():
    def spelled_out(tape, last):
        needed, order = list(last), []
        for step in reversed(tape):
            if step[0] in needed:
                order.append(step)
                needed += step[2]
        return order

    assert ml.check(spelled_out, "backward_order").outcome == "wrong"
