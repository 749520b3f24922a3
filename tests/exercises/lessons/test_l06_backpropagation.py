import random
from itertools import pairwise

import numpy as np

from mnistlab.exercises.lessons.l04_scores_and_loss import cross_entropy, softmax
from mnistlab.exercises.lessons.l05_gradients import cross_entropy_gradient
from mnistlab.exercises.lessons.l06_backpropagation import (
    backpropagate,
    backward,
    forward,
    initial_weights,
    minibatches,
    momentum_step,
    update_network,
    zero_velocities,
)
from tests.exercises.support import Answers

answers = Answers("06_backpropagation")


@answers.right("relu")
def _(x):
    return np.where(x < 0, 0, x)


@answers.right("relu")
def _(x):
    return (x + abs(x)).astype(np.float32) / 2


@answers.wrong("relu", "max in place of maximum")
def _(x):
    return x.max(0)


@answers.wrong("relu", "only the mask")
def _(x):
    return x > 0


@answers.wrong("relu", "wrong half kept")
def _(x):
    return x * (x < 0)


@answers.right("relu_backward")
def _(x, g):
    return np.where(x >= 0, g, 0)


@answers.right("relu_backward")
def _(x, g):
    g = g.copy()
    g[x <= 0] = 0
    return g


@answers.wrong("relu_backward", "ReLU mask missing")
def _(x, g):
    return g * np.ones_like(x)


@answers.wrong("relu_backward", "mask taken from the gradient")
def _(x, g):
    return g * (g > 0)


@answers.wrong("relu_backward", "mask taken from the gradient")
def _(x, g):
    return np.where(g > 0, x, 0)


@answers.wrong("relu_backward", "value in place of slope")
def _(x, g):
    return np.maximum(0, x) * g


@answers.wrong("relu_backward", "chain rule left out")
def _(x, g):
    return np.where(x > 0, 1, 0)


@answers.right("initial_weights")
def _(inputs, outputs, generator):
    return generator.normal(0, (2 / inputs) ** 0.5, (outputs, inputs)).astype(np.float32).T


@answers.right("initial_weights")
def _(inputs, outputs, generator):
    limit = (6 / inputs) ** 0.5
    return np.array([generator.uniform(-limit, limit, outputs) for _ in range(inputs)])


@answers.wrong("initial_weights", "all zero")
def _(inputs, outputs, generator):
    return np.full([inputs, outputs], 0)


@answers.wrong("initial_weights", "too large")
def _(inputs, outputs, generator):
    return generator.normal(size=(inputs, outputs))


@answers.wrong("initial_weights", "too large")
def _(inputs, outputs, generator):
    return generator.normal(size=(inputs, outputs)) / np.sqrt(2 / inputs)


@answers.wrong("initial_weights", "too small")
def _(inputs, outputs, generator):
    return 0.01 * generator.normal(size=(inputs, outputs))


@answers.wrong("initial_weights", "too small")
def _(inputs, outputs, generator):
    return generator.normal(size=(inputs, outputs)) / np.sqrt(inputs)


@answers.wrong("initial_weights", "scaled by the outputs")
def _(inputs, outputs, generator):
    return generator.normal(0, (2 / outputs) ** 0.5, (inputs, outputs))


@answers.wrong("initial_weights", "all positive")
def _(inputs, outputs, generator):
    return generator.uniform(size=(inputs, outputs)) * (2 / inputs) ** 0.5


@answers.right("forward")
def _(layers, x):
    inputs, sums = [x], []
    for w, b in layers:
        sums.append(inputs[-1].dot(w) + b)
        inputs.append(sums[-1].clip(0))
    return sums[-1], list(zip(inputs, sums, strict=False))


@answers.right("forward")
def _(layers, x):
    kept = []
    for number, (w, b) in enumerate(layers):
        kept.append([x, x @ w + b])
        x = x @ w + b if number == len(layers) - 1 else np.maximum(x @ w + b, 0)
    return [x, kept]


@answers.wrong("forward", "ReLU on the logits")
def _(layers, x):
    kept = []
    for w, b in layers:
        kept.append((x, x @ w + b))
        x = np.maximum(x @ w + b, 0)
    return x, kept


@answers.wrong("forward", "ReLU left out")
def _(layers, x):
    kept = []
    for w, b in layers:
        z = x @ w + b
        kept += [(x, z)]
        x = z
    return z, kept


@answers.wrong("forward", "output kept in place of input")
def _(layers, x):
    kept = []
    for w, b in layers:
        z = x @ w + b
        x = np.maximum(z, 0)
        kept.append((x, z))
    return z, kept


@answers.wrong("forward", "only the logits")
def _(layers, x):
    for w, b in layers[:-1]:
        x = np.maximum(x @ w + b, 0)
    return x @ layers[-1][0] + layers[-1][1]


@answers.right("backward")
def _(layers, kept, g):
    found = []
    for (w, _), (x, _) in zip(layers[::-1], kept[::-1], strict=True):
        found.insert(0, (x.T @ g, g.sum(0)))
        g = (g @ w.T) * (x > 0)
    return found


@answers.right("backward")
def _(layers, kept, g):
    slopes = [g]
    for n in range(len(layers) - 1, 0, -1):
        slopes = [np.where(kept[n - 1][1] > 0, slopes[0] @ layers[n][0].T, 0), *slopes]
    return [[np.einsum("ni,no->io", kept[n][0], g), sum(g)] for n, g in enumerate(slopes)]


@answers.wrong("backward", "ReLU mask missing")
def _(layers, kept, g):
    found = []
    for (w, _), (x, _) in zip(layers[::-1], kept[::-1], strict=True):
        found.insert(0, (x.T @ g, g.sum(0)))
        g = g @ w.T
    return found


@answers.wrong("backward", "mask taken from the gradient")
def _(layers, kept, g):
    found = []
    for (w, _), (x, _) in zip(layers[::-1], kept[::-1], strict=True):
        found.insert(0, (x.T @ g, g.sum(0)))
        g = np.maximum(g @ w.T, 0)
    return found


@answers.wrong("backward", "mask taken from the gradient")
def _(layers, kept, g):
    found = []
    for (w, _), (x, z) in zip(layers[::-1], kept[::-1], strict=True):
        g = z * (g > 0) if found else g
        found.insert(0, (x.T @ g, g.sum(0)))
        g = g @ w.T
    return found


@answers.wrong("backward", "ReLU on the logits")
def _(layers, kept, g):
    found = []
    for (w, _), (x, z) in zip(layers[::-1], kept[::-1], strict=True):
        g = g * (z > 0)
        found.insert(0, (x.T @ g, g.sum(0)))
        g = g @ w.T
    return found


@answers.wrong("backward", "last layer first")
def _(layers, kept, g):
    found = []
    for (w, _), (x, _) in zip(layers[::-1], kept[::-1], strict=True):
        found.append((x.T @ g, g.sum(0)))
        g = (g @ w.T) * (x > 0)
    return found


def in_order(x, labels, order, size):
    return [(x[part], labels[part]) for part in np.split(order, range(size, len(order), size))]


@answers.right("minibatches")
def _(x, labels, size, generator):
    order = list(range(len(x)))
    generator.shuffle(order)
    while order:
        yield [x[n] for n in order[:size]], [labels[n] for n in order[:size]]
        order = order[size:]


@answers.right("minibatches")
def _(x, labels, size, generator):
    return in_order(x, labels, generator.random(len(x)).argsort(), size)


@answers.wrong("minibatches", "last batch dropped")
def _(x, labels, size, generator):
    order = generator.permutation(len(x))
    parts = [order[n * size : (n + 1) * size] for n in range(len(x) // size)]
    return [(x[part], labels[part]) for part in parts]


@answers.wrong("minibatches", "last batch dropped")
def _(x, labels, size, generator):
    order = generator.permutation(len(x))
    for start in range(0, len(x) - size, size):
        yield x[order[start : start + size]], labels[order[start : start + size]]


@answers.wrong("minibatches", "images and labels shuffled apart")
def _(x, labels, size, generator):
    generator.shuffle(x)
    generator.shuffle(labels)
    return in_order(x, labels, np.arange(len(x)), size)


@answers.wrong("minibatches", "images and labels shuffled apart")
def _(x, labels, size, generator):
    return in_order(x[generator.permutation(len(x))], labels, np.arange(len(x)), size)


@answers.wrong("minibatches", "not shuffled")
def _(x, labels, size, generator):
    generator.permutation(len(x))
    return in_order(x, labels, np.arange(len(x)), size)


@answers.wrong("minibatches", "examples repeated")
def _(x, labels, size, generator):
    parts = [generator.choice(len(x), size) for _ in range(0, len(x), size)]
    return [(x[part], labels[part]) for part in parts]


@answers.wrong("minibatches", "examples repeated")
def _(x, labels, size, generator):
    for start in range(0, len(x), size):
        part = generator.permutation(len(x))[start : start + size]
        yield x[part], labels[part]


@answers.wrong("minibatches", "generator not used")
def _(x, labels, size, generator):
    return in_order(x, labels, np.array(random.sample(range(len(x)), len(x))), size)


@answers.wrong("minibatches", "generator not used")
def _(x, labels, size, generator):
    return in_order(x, labels, np.random.default_rng(42).permutation(len(x)), size)


@answers.right("momentum_step")
def _(p, v, g, rate, momentum):
    return [p - rate * momentum * v - rate * g, g + v * momentum]


@answers.right("momentum_step")
def _(p, v, g, rate, momentum):
    v = v.astype(np.float32)
    v *= momentum
    v += g
    return p - v * rate, v


@answers.wrong("momentum_step", "velocity not stored")
def _(p, v, g, rate, momentum):
    new = v * momentum + g
    return p - new * rate, v


@answers.wrong("momentum_step", "step ignores the new velocity")
def _(p, v, g, rate, momentum):
    p = p - v * rate
    return p, v * momentum + g


@answers.wrong("momentum_step", "step ignores the new velocity")
def _(p, v, g, rate, momentum):
    v = v * momentum + g
    return p - g * rate, v


@answers.wrong("momentum_step", "a step uphill")
def _(p, v, g, rate, momentum):
    v = v * momentum + g
    return p + v * rate, v


@answers.wrong("momentum_step", "no friction")
def _(p, v, g, rate, momentum):
    return p - (v + g) * rate, v + g


@answers.wrong("momentum_step", "no friction")
def _(p, v, g, rate, momentum):
    v = v + momentum * g
    return p - v * rate, v


@answers.wrong("momentum_step", "results swapped")
def _(p, v, g, rate, momentum):
    v = v * momentum + g
    return v, p - v * rate


@answers.wrong("initial_weights", "generator not used")
def _(inputs, outputs, generator):
    return np.random.default_rng(42).normal(0, (2 / inputs) ** 0.5, (inputs, outputs))


@answers.right("new_network")
def _(sizes, generator):
    return [[initial_weights(m, n, generator), np.zeros(n, np.float32)] for m, n in pairwise(sizes)]


@answers.right("new_network")
def _(sizes, generator):
    layers = []
    for n in range(len(sizes) - 1, 0, -1):
        weights = generator.normal(0, (2 / sizes[n - 1]) ** 0.5, (sizes[n], sizes[n - 1])).T
        layers.insert(0, (weights, 0 * weights[0]))
    return layers


@answers.wrong("new_network", "bias sized by the inputs")
def _(sizes, generator):
    return [(initial_weights(m, n, generator), np.zeros(m)) for m, n in pairwise(sizes)]


@answers.wrong("new_network", "only the first layer")
def _(sizes, generator):
    for m, n in pairwise(sizes):
        return [(initial_weights(m, n, generator), np.zeros(n))]


@answers.wrong("new_network", "weights of zero")
def _(sizes, generator):
    return [(np.zeros((m, n)), np.zeros(n)) for m, n in pairwise(sizes)]


@answers.right("backpropagate")
def _(layers, x, labels):
    z, kept = forward(layers, x)
    return [cross_entropy(z, labels), backward(layers, kept, cross_entropy_gradient(z, labels))]


@answers.right("backpropagate")
def _(layers, x, labels):
    z, kept = forward(layers, x)
    p, targets = softmax(z), np.eye(z.shape[1])[labels]
    return -np.log(p[targets == 1]).mean(), backward(layers, kept, (p - targets) / len(x))


@answers.wrong("backpropagate", "logits in place of their gradient")
def _(layers, x, labels):
    z, kept = forward(layers, x)
    return cross_entropy(z, labels), backward(layers, kept, kept[-1][1])


@answers.wrong("backpropagate", "only the gradients")
def _(layers, x, labels):
    z, kept = forward(layers, x)
    return backward(layers, kept, cross_entropy_gradient(z, labels))


@answers.wrong("backpropagate", "results swapped")
def _(layers, x, labels):
    z, kept = forward(layers, x)
    return backward(layers, kept, cross_entropy_gradient(z, labels)), cross_entropy(z, labels)


@answers.right("zero_velocities")
def _(layers):
    return [(0 * w, 0 * b) for w, b in layers]


@answers.right("zero_velocities")
def _(layers):
    return [[np.zeros_like(array, np.float32) for array in layer] for layer in layers]


@answers.wrong("zero_velocities", "len in place of shape")
def _(layers):
    return [[np.zeros(len(array)) for array in layer] for layer in layers]


@answers.wrong("zero_velocities", "not in pairs")
def _(layers):
    found = []
    for w, b in layers:
        found += (0 * w, 0 * b)
    return found


def steps(layers, velocities, gradients, rate, momentum):
    """For each layer, (weights, their velocity) and (bias, its velocity)."""
    return [
        [momentum_step(*three, rate, momentum) for three in zip(*pairs, strict=True)]
        for pairs in zip(layers, velocities, gradients, strict=True)
    ]


@answers.right("update_network")
def _(*arguments):
    return [[[w[half], b[half]] for w, b in steps(*arguments)] for half in (0, 1)]


@answers.right("update_network")
def _(layers, velocities, gradients, rate, momentum):
    layers, velocities = list(layers), list(velocities)
    for n, (grad_w, grad_b) in enumerate(gradients):
        velocities[n] = momentum * velocities[n][0] + grad_w, momentum * velocities[n][1] + grad_b
        layers[n] = layers[n][0] - rate * velocities[n][0], layers[n][1] - rate * velocities[n][1]
    return layers, velocities


@answers.wrong("update_network", "old velocities returned")
def _(layers, velocities, *rest):
    return [(w[0], b[0]) for w, b in steps(layers, velocities, *rest)], velocities


@answers.wrong("update_network", "velocity and gradient swapped")
def _(layers, velocities, gradients, rate, momentum):
    new = steps(layers, gradients, velocities, rate, momentum)
    return [(w[0], b[0]) for w, b in new], [(w[1], b[1]) for w, b in new]


@answers.wrong("update_network", "paired by parameter")
def _(*arguments):
    return [w for w, _ in steps(*arguments)], [b for _, b in steps(*arguments)]


@answers.wrong("update_network", "only the first layer")
def _(*arguments):
    for w, b in steps(*arguments):
        return [(w[0], b[0])], [(w[1], b[1])]


@answers.right("train_network")
def _(find, layers, x, labels, generator, epochs, size, rate, momentum):
    speeds, losses = zero_velocities(layers), []
    for left in range(epochs, 0, -1):
        for batch in in_order(x, labels, generator.random(len(x)).argsort(), size):
            losses += [find(layers, *batch)[0]]
            slopes = find(layers, *batch)[1]
            layers, speeds = update_network(layers, speeds, slopes, rate * left / epochs, momentum)
    return layers, losses


@answers.right("train_network")
def _(find, layers, x, labels, generator, epochs, size, rate, momentum):
    state, losses = (layers, zero_velocities(layers)), []
    for now in np.linspace(rate, 0, epochs, endpoint=False):
        for batch_x, batch_labels in minibatches(x, labels, size, generator):
            loss, slopes = find(state[0], x=batch_x, labels=batch_labels)
            state = update_network(*state, slopes, now, momentum)
            losses.append(np.float32(loss))
    return [state[0], losses]


def plan(x, labels, generator, epochs, size, rate):
    """Each step's epoch, rate and batch."""
    for epoch in range(epochs):
        for batch in minibatches(x, labels, size, generator):
            yield epoch, rate - rate * epoch / epochs, batch


def follow(find, layers, planned, momentum):
    speeds, losses = zero_velocities(layers), []
    for _, rate, batch in planned:
        loss, slopes = find(layers, *batch)
        layers, speeds = update_network(layers, speeds, slopes, rate, momentum)
        losses.append(loss)
    return layers, losses


@answers.wrong("train_network", "rate never shrinks")
def _(find, layers, *rest):
    return follow(find, layers, [(e, rest[-2], b) for e, _, b in plan(*rest[:-1])], rest[-1])


@answers.wrong("train_network", "rate shrinks twice over")
def _(find, layers, x, labels, generator, epochs, size, rate, momentum):
    planned = []
    for epoch in range(epochs):
        rate *= 1 - epoch / epochs
        planned += plan(x, labels, generator, 1, size, rate)
    return follow(find, layers, planned, momentum)


@answers.wrong("train_network", "velocities reset in each epoch")
def _(find, layers, x, labels, generator, epochs, size, rate, momentum):
    losses = []
    for epoch in range(epochs):
        planned = plan(x, labels, generator, 1, size, rate * (1 - epoch / epochs))
        layers, more = follow(find, layers, planned, momentum)
        losses += more
    return layers, losses


@answers.wrong("train_network", "velocities not carried on")
def _(find, layers, *rest):
    return follow(find, layers, plan(*rest[:-1]), 0)


@answers.wrong("train_network", "layers never replaced")
def _(find, layers, *rest):
    return layers, [find(layers, *batch)[0] for _, _, batch in plan(*rest[:-1])]


@answers.wrong("train_network", "shuffled only once")
def _(find, layers, x, labels, generator, epochs, size, rate, momentum):
    batches = minibatches(x, labels, size, generator)
    planned = [(e, rate * (1 - e / epochs), batch) for e in range(epochs) for batch in batches]
    return follow(find, layers, planned, momentum)


@answers.wrong("train_network", "all the images at every step")
def _(find, layers, *rest):
    return follow(find, layers, [(e, r, rest[:2]) for e, r, _ in plan(*rest[:-1])], rest[-1])


@answers.wrong("train_network", "only one epoch")
def _(find, layers, x, labels, generator, epochs, size, rate, momentum):
    return follow(find, layers, plan(x, labels, generator, 1, size, rate), momentum)


@answers.wrong("train_network", "one loss for each epoch")
def _(find, layers, *rest):
    planned = list(plan(*rest[:-1]))
    layers, losses = follow(find, layers, planned, rest[-1])
    last = {epoch: loss for (epoch, _, _), loss in zip(planned, losses, strict=True)}
    return layers, list(last.values())


@answers.wrong("train_network", "find_gradients not used")
def _(find, layers, *rest):
    return follow(backpropagate, layers, plan(*rest[:-1]), rest[-1])


@answers.wrong("minibatches", "a copy of everything for each batch")
def _(x, labels, size, generator):
    order, batches = generator.permutation(len(x)), []
    for start in range(0, len(x), size):
        batches.append((x[order][start : start + size], labels[order][start : start + size]))
    return batches


@answers.wrong("train_network", "images replaced by a batch")
def _(find_gradients, layers, x, labels, generator, epochs, size, rate, momentum):
    velocities, losses = zero_velocities(layers), []
    for epoch in range(epochs):
        batches, shrunk = minibatches(x, labels, size, generator), rate * (1 - epoch / epochs)
        for x, labels in batches:
            loss, gradients = find_gradients(layers, x, labels)
            layers, velocities = update_network(layers, velocities, gradients, shrunk, momentum)
            losses.append(loss)
    return layers, losses


def descend(layers, batch, rate):
    pairs = zip(layers, backpropagate(layers, *batch)[1], strict=True)
    return [(w - rate * dw, b - rate * db) for (w, b), (dw, db) in pairs]


@answers.right("train_with_sgd")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        for batch in in_order(x, labels, generator.random(len(x)).argsort(), size):
            layers = descend(layers, batch, rate)
    return layers


@answers.right("train_with_sgd")
def _(layers, x, labels, size, rates, generator):
    layers = [[w.astype(np.float32), b.astype(np.float32)] for w, b in layers]
    for epoch in range(len(rates)):
        for batch in minibatches(x, labels, size, generator):
            for layer, slopes in zip(layers, backpropagate(layers, *batch)[1], strict=True):
                layer[0] -= rates[epoch] * slopes[0]
                layer[1] -= rates[epoch] * slopes[1]
    return layers


@answers.wrong("train_with_sgd", "steps thrown away")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        for batch in minibatches(x, labels, size, generator):
            descend(layers, batch, rate)
    return layers


@answers.wrong("train_with_sgd", "only each epoch's last step kept")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        layers = descend(layers, minibatches(x, labels, size, generator)[-1], rate)
    return layers


@answers.wrong("train_with_sgd", "steps not carried on")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        for batch in minibatches(x, labels, size, generator):
            moved = descend(layers, batch, rate)
    return moved


@answers.wrong("train_with_sgd", "one list for all the steps")
def _(layers, x, labels, size, rates, generator):
    moved = []
    for rate in rates:
        for batch in minibatches(x, labels, size, generator):
            moved += descend(layers, batch, rate)
    return moved


@answers.wrong("train_with_sgd", "returned too soon")
def _(layers, x, labels, size, rates, generator):
    for batch in minibatches(x, labels, size, generator):
        layers = descend(layers, batch, rates[0])
    return layers


@answers.wrong("train_with_sgd", "shuffled only once")
def _(layers, x, labels, size, rates, generator):
    batches = minibatches(x, labels, size, generator)
    for rate in rates:
        for batch in batches:
            layers = descend(layers, batch, rate)
    return layers


@answers.wrong("train_with_sgd", "all the images at every step")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        for _ in minibatches(x, labels, size, generator):
            layers = descend(layers, (x, labels), rate)
    return layers


@answers.wrong("train_with_sgd", "images replaced by a batch")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        batches = minibatches(x, labels, size, generator)
        for x, labels in batches:
            layers = descend(layers, (x, labels), rate)
    return layers


@answers.wrong("train_with_sgd", "old layers overwritten")
def _(layers, x, labels, size, rates, generator):
    for rate in rates:
        for batch in minibatches(x, labels, size, generator):
            for (w, b), (dw, db) in zip(layers, backpropagate(layers, *batch)[1], strict=True):
                w -= rate * dw
                b -= rate * db
    return layers


TestAnswers = answers.tests()
