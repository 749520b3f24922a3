import numpy as np

from tests.exercises.support import Answers

answers = Answers("05_gradients")

H = 1e-5


@answers.right("numeric_slope")
def _(f, x):
    return np.mean([(f(x + h) - f(x)) / h for h in (1e-6, -1e-6)])


@answers.right("numeric_slope")
def _(f, x):
    left, right = x - 0.0001, x + 0.0001
    return (f(right) - f(left)) / (right - left)


@answers.wrong("numeric_slope", "run of one nudge")
def _(f, x):
    return (f(x + H) - f(x - H)) / H


@answers.wrong("numeric_slope", "not divided by the run")
def _(f, x):
    return f(x + H) - f(x - H)


@answers.wrong("numeric_slope", "brackets missing")
def _(f, x):
    return (f(x + H) - f(x - H)) / 2 * H


@answers.wrong("numeric_slope", "wrong sign")
def _(f, x):
    return (f(x - H) - f(x + H)) / (2 * H)


@answers.right("numeric_gradient")
def _(f, x):
    steps = H * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + step) - f(x - step)) / (2 * H) for step in steps], x.shape)


@answers.right("numeric_gradient")
def _(f, x):
    x = x.astype(float)
    slopes = np.empty_like(x)
    for index, value in np.ndenumerate(x):
        x[index] = value + H
        above = f(x)
        x[index] = value - H
        slopes[index] = (above - f(x)) / (2 * H)
        x[index] = value
    return slopes


@answers.wrong("numeric_gradient", "run of one nudge")
def _(f, x):
    steps = H * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + step) - f(x - step)) / H for step in steps], x.shape)


@answers.wrong("numeric_gradient", "several entries nudged at once")
def _(f, x):
    return (f(x + H) - f(x - H)) / (2 * H)


@answers.wrong("numeric_gradient", "several entries nudged at once")
def _(f, x):
    slopes, step = np.zeros(x.shape), np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step[index] = H
        slopes[index] = (f(x + step) - f(x - step)) / (2 * H)
    return slopes


@answers.wrong("numeric_gradient", "several entries nudged at once")
def _(f, x):
    slopes = np.zeros(x.shape)
    for index in range(len(x)):
        step = np.zeros(x.shape)
        step[index] = H
        slopes[index] = (f(x + step) - f(x - step)) / (2 * H)
    return slopes


@answers.wrong("numeric_gradient", "no slope at all")
def _(f, x):
    slopes = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        above = below = x
        above[index] += H
        below[index] -= H
        slopes[index] = (f(above) - f(below)) / (2 * H)
    return slopes


@answers.wrong("numeric_gradient", "nudge lost in integers")
def _(f, x):
    slopes = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        step = np.zeros_like(x)
        step[index] = H
        slopes[index] = (f(x + step) - f(x - step)) / (2 * H)
    return slopes


@answers.wrong("numeric_gradient", "nudge lost in integers")
def _(f, x):
    slopes = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = np.copy(x), np.copy(x)
        up[index], down[index] = x[index] + H, x[index] - H
        slopes[index] = (f(up) - f(down)) / (2 * H)
    return slopes


@answers.right("descent_step")
def _(parameter, gradient, rate):
    moved = parameter.astype(np.float32)
    moved -= gradient * rate
    return moved


@answers.right("descent_step")
def _(parameter, gradient, rate):
    return np.array(
        [value + rate * -slope for value, slope in zip(parameter, gradient, strict=True)]
    )


@answers.wrong("descent_step", "a step uphill")
def _(parameter, gradient, rate):
    return gradient * rate + parameter


@answers.wrong("descent_step", "step not stored")
def _(parameter, gradient, rate):
    np.subtract(parameter, rate * gradient)
    return parameter


@answers.wrong("descent_step", "learning rate ignored")
def _(parameter, gradient, rate):
    return np.subtract(parameter, gradient)


@answers.wrong("descent_step", "only the step")
def _(parameter, gradient, rate):
    return -(gradient * rate)


def probabilities_of(logits):
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1)[:, None])


def targets_of(logits, labels):
    return labels[:, None] == np.arange(logits.shape[1])


@answers.right("cross_entropy_gradient")
def _(logits, labels):
    return (probabilities_of(logits) - targets_of(logits, labels)) / logits.shape[0]


@answers.right("cross_entropy_gradient")
def _(logits, labels):
    slopes = probabilities_of(logits).astype(np.float32) / len(labels)
    for row, label in enumerate(labels):
        slopes[row, label] -= 1 / len(labels)
    return slopes


@answers.wrong("cross_entropy_gradient", "batch averaging missing")
def _(logits, labels):
    return probabilities_of(logits) - targets_of(logits, labels)


@answers.wrong("cross_entropy_gradient", "batch averaging doubled")
def _(logits, labels):
    slopes = (probabilities_of(logits) - targets_of(logits, labels)) / len(logits)
    return slopes / len(labels)


@answers.wrong("cross_entropy_gradient", "wrong sign")
def _(logits, labels):
    return (targets_of(logits, labels) - probabilities_of(logits)) / len(labels)


@answers.wrong("cross_entropy_gradient", "softmax left out")
def _(logits, labels):
    logits[range(len(labels)), labels] -= 1
    return logits / len(labels)


@answers.wrong("cross_entropy_gradient", "every row with every label")
def _(logits, labels):
    slopes = probabilities_of(logits)
    slopes[:, labels] = slopes[:, labels] - 1
    return slopes / len(slopes)


@answers.right("linear_backward")
def _(x, w, g):
    return np.einsum("no,io->ni", g, w), np.einsum("ni,no->io", x, g), np.einsum("no->o", g)


@answers.right("linear_backward")
def _(x, w, g):
    return [np.array([w @ row for row in g]), sum(map(np.outer, x, g)), sum(g)]


@answers.wrong("linear_backward", "batch averaging doubled")
def _(x, w, g):
    return g.dot(w.T), x.T.dot(g) / x.shape[0], np.mean(g, axis=0)


@answers.wrong("linear_backward", "batch averaging doubled")
def _(x, w, g):
    return g.dot(w.T), x.T.dot(g), np.mean(g, axis=0)


@answers.wrong("linear_backward", "bias summed over the wrong axis")
def _(x, w, g):
    return g.dot(w.T), x.T.dot(g), np.sum(g, axis=-1)


@answers.wrong("linear_backward", "bias summed over the wrong axis")
def _(x, w, g):
    return g.dot(w.T), x.T.dot(g), np.sum(g)


@answers.wrong("linear_backward", "bias not summed")
def _(x, w, g):
    return g.dot(w.T), x.T.dot(g), g * 1


@answers.wrong("linear_backward", "a missing transpose")
def _(x, w, g):
    return g.dot(w), x.T.dot(g), sum(g)


@answers.wrong("linear_backward", "a missing transpose")
def _(x, w, g):
    return g.dot(w.T), x.dot(g), sum(g)


@answers.wrong("linear_backward", "a missing transpose")
def _(x, w, g):
    return g.dot(w), x.dot(g), sum(g)


@answers.wrong("linear_backward", "weight gradient transposed")
def _(x, w, g):
    return g.dot(w.T), g.T.dot(x), sum(g)


def slopes_by(formula, start=lambda x: np.zeros(x.shape)):
    def answer(function, x):
        result = start(x)
        for index in np.ndindex(x.shape):
            unit = np.zeros(x.shape)
            unit[index] = 1
            result[index] = formula(lambda h, unit=unit: function(x + h * unit))
        return result

    return answer


for _name, _answer in {
    "brackets missing": slopes_by(lambda at: (at(1e-5) - at(-1e-5)) / 2 * 1e-5),
    "nudge too large": slopes_by(lambda at: (at(0.1) - at(-0.1)) / 0.2),
    "nudged one way only": slopes_by(lambda at: (at(1e-5) - at(0)) / 1e-5),
    "nudge lost in integers": slopes_by(lambda at: (at(1e-5) - at(-1e-5)) / 2e-5, np.zeros_like),
}.items():
    answers.wrong("numeric_gradient", _name)(_answer)


def loss_of(logits, labels):
    return -np.log(probabilities_of(logits)[targets_of(logits, labels)]).mean()


def errors_of(logits, labels):
    return (probabilities_of(logits) - targets_of(logits, labels)) / len(labels)


@answers.right("loss_and_gradients")
def _(x, labels, w, b):
    z = x.dot(w) + b
    return loss_of(z, labels), x.T.dot(errors_of(z, labels)), sum(errors_of(z, labels))


@answers.right("loss_and_gradients")
def _(x, labels, w, b):
    z = (x @ w + b).astype(np.float32)
    g = errors_of(z, labels)
    return [float(loss_of(z, labels)), sum(map(np.outer, x, g)), np.ones(len(x)) @ g]


def joined(change):
    def answer(x, labels, w, b):
        z = x @ w + b
        return change(x, labels, w, z, errors_of(z, labels))

    return answer


for _name, _change in {
    "softmax taken twice": lambda x, y, w, z, g: (
        loss_of(p := probabilities_of(z), y),
        x.T @ errors_of(p, y),
        sum(errors_of(p, y)),
    ),
    "scores sent back": lambda x, y, w, z, g: (loss_of(z, y), x.T @ z, sum(z)),
    "the loss left out": lambda x, y, w, z, g: (g @ w.T, x.T @ g, sum(g)),
    "results taken in the wrong order": lambda x, y, w, z, g: (loss_of(z, y), g @ w.T, x.T @ g),
    "gradients left packed": lambda x, y, w, z, g: (loss_of(z, y), (g @ w.T, x.T @ g, sum(g))),
}.items():
    answers.wrong("loss_and_gradients", _name)(joined(_change))


def slopes_at(x, labels, w, b):
    z = x @ w + b
    return loss_of(z, labels), x.T @ errors_of(z, labels), sum(errors_of(z, labels))


@answers.right("train_linear")
def _(x, labels, classes, rate, steps):
    w, b, history = np.zeros((len(x[0]), classes), "float32"), np.zeros(classes), []
    while len(history) < steps:
        loss, for_w, for_b = slopes_at(x, labels, w, b)
        history += [loss]
        w -= rate * for_w
        b -= rate * for_b
    return w, b, history


@answers.right("train_linear")
def _(x, labels, classes, rate, steps):
    both, history = np.zeros((x.shape[1] + 1, classes)), np.zeros(steps)
    for step in range(steps):
        history[step], *slopes = slopes_at(x, labels, both[:-1], both[-1])
        both = both - rate * np.vstack(slopes)
    return both[:-1], both[-1], history


def loop_with(slip):
    def answer(x, labels, classes, rate, steps):
        w, b, history = np.zeros((x.shape[1], classes)), np.zeros(classes), []
        for step in range(steps):
            if step == 0 or slip != "gradient found only once":
                loss, for_w, for_b = slopes_at(x, labels, w, b)
            if slip != "steps not stored":
                w = w + rate * for_w * (1 if slip == "a walk uphill" else -1)
            if slip not in ("steps not stored", "bias never moved"):
                b = b + rate * for_b * (1 if slip == "a walk uphill" else -1)
            if slip == "loss measured after the step":
                loss = loss_of(x @ w + b, labels)
            history = [loss] if slip == "only the last loss kept" else [*history, loss]
            if slip == "return inside the loop":
                break
        return w, b, history

    return answer


for _name in (
    "steps not stored",
    "bias never moved",
    "a walk uphill",
    "gradient found only once",
    "loss measured after the step",
    "only the last loss kept",
    "return inside the loop",
):
    answers.wrong("train_linear", _name)(loop_with(_name))


TestAnswers = answers.tests()
