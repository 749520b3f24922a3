import numpy as np

from tests.exercises.support import Answers

answers = Answers("00a_afternoon")


@answers.right("image_bytes")
def _(data, number, size):
    return data[16:][size * number : size * (number + 1)]


@answers.right("image_bytes")
def _(data, number, size):
    return bytes(data[16 + number * size + place] for place in range(size))


@answers.wrong("image_bytes", "header left out")
def _(data, number, size):
    return data[size * number : size * (number + 1)]


@answers.wrong("image_bytes", "size for stop")
def _(data, number, size):
    return data[number * size + 16 : size]


@answers.right("two_layer_scores")
def _(layers, x):
    return (x @ layers[0][0] + layers[0][1]).clip(0) @ layers[1][0] + layers[1][1]


@answers.right("two_layer_scores")
def _(layers, x):
    for weights, bias in layers:
        z = np.dot(x, weights) + bias
        x = np.where(z > 0, z, 0)
    return z


@answers.wrong("two_layer_scores", "ReLU on the logits")
def _(layers, x):
    for weights, bias in layers:
        x = np.maximum(x @ weights + bias, 0)
    return x


def by_hand(layers, x, labels, gate=True):
    (a, b), (c, d) = layers
    hidden = np.maximum(x @ a + b, 0)
    powers = np.exp(hidden @ c + d)
    out = (powers / powers.sum(1)[:, None] - np.eye(len(d))[labels]) / len(x)
    back = out @ c.T * (hidden > 0 if gate else 1)
    return (x.T @ back, back.sum(0)), (hidden.T @ out, out.sum(0))


@answers.right("two_layer_gradients")
def _(layers, x, labels):
    return by_hand(layers, x, labels)


@answers.right("two_layer_gradients")
def _(layers, x, labels):
    each = [by_hand(layers, x[[row]], labels[[row]]) for row in range(len(x))]
    return [[np.mean([it[n][part] for it in each], axis=0) for part in (0, 1)] for n in (0, 1)]


@answers.wrong("two_layer_gradients", "no gate on the way back")
def _(layers, x, labels):
    return by_hand(layers, x, labels, gate=False)


def stepped(layers, x, labels, rate):
    pairs = zip(layers, by_hand(layers, x, labels), strict=True)
    return [(w - rate * dw, b - rate * db) for (w, b), (dw, db) in pairs]


@answers.right("one_epoch")
def _(layers, x, labels, size, rate):
    while len(x):
        layers, x, labels = stepped(layers, x[:size], labels[:size], rate), x[size:], labels[size:]
    return layers


@answers.right("one_epoch")
def _(layers, x, labels, size, rate):
    for rows in np.split(np.arange(len(x)), range(size, len(x), size)):
        layers = stepped(layers, x[rows], labels[rows], rate)
    return layers


@answers.wrong("one_epoch", "every batch starts afresh")
def _(layers, x, labels, size, rate):
    for at in range(0, len(x), size):
        new = stepped(layers, x[at : at + size], labels[at : at + size], rate)
    return new


@answers.wrong("one_epoch", "short batch dropped")
def _(layers, x, labels, size, rate):
    for n in range(len(x) // size):
        layers = stepped(layers, x[n * size :][:size], labels[n * size :][:size], rate)
    return layers


TestAnswers = answers.tests()
