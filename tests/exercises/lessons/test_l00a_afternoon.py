import numpy as np

from tests.exercises.support import Answers

answers = Answers("00a_afternoon")


@answers.right("image_bytes")
def _(data, number, size):
    return data[16:][size * number : size * (number + 1)]


@answers.right("image_bytes")
def _(data, number, size):
    return [data[16 + number * size + place] for place in range(size)]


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


@answers.right("learn_from_batch")
def _(layers, x, labels, rate):
    pairs = zip(layers, by_hand(layers, x, labels), strict=True)
    return [(w - rate * dw, b - rate * db) for (w, b), (dw, db) in pairs]


@answers.right("learn_from_batch")
def _(layers, x, labels, rate):
    slopes = by_hand(layers, x, labels)
    return [[layers[n][part] - slopes[n][part] * rate for part in (0, 1)] for n in (0, 1)]


@answers.wrong("learn_from_batch", "biases never move")
def _(layers, x, labels, rate):
    pairs = zip(layers, by_hand(layers, x, labels), strict=True)
    return [(w - rate * dw, b) for (w, b), (dw, _) in pairs]


TestAnswers = answers.tests()
