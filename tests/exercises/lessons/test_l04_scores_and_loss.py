import math

import numpy as np

import mnistlab as ml
from mnistlab.exercises.diagnosis import causes
from tests.exercises.support import Answers

answers = Answers("04_scores_and_loss")


@answers.right("linear")
def _(x, weights, bias):
    return np.einsum("ni,io->no", x, weights).astype(np.float32) + bias.astype(np.float32)


@answers.right("linear")
def _(x, weights, bias):
    return np.array([[sum(row * weights[:, k]) + bias[k] for k in range(len(bias))] for row in x])


@answers.wrong("linear", "bias left out")
def _(x, weights, bias):
    return np.dot(x, weights)


@answers.wrong("linear", "* in place of @")
def _(x, weights, bias):
    return bias + weights * x


@answers.wrong("linear", "factors swapped")
def _(x, weights, bias):
    return weights.dot(x) + bias


@answers.wrong("linear", "weights transposed")
def _(x, weights, bias):
    return np.matmul(x, weights.transpose()) + bias


@answers.right("accuracy")
def _(logits, labels):
    right = [list(row).index(max(row)) == labels[n] for n, row in enumerate(logits)]
    return sum(right) / len(right)


@answers.right("accuracy")
def _(logits, labels):
    return 1 - np.count_nonzero(np.argmax(logits, -1) - labels) / labels.size


@answers.wrong("accuracy", "wrong axis")
def _(logits, labels):
    return np.mean(np.argmax(logits, 0) == labels)


@answers.wrong("accuracy", "(N, 1) against (N,)")
def _(logits, labels):
    return np.mean(np.argmax(logits, axis=1).reshape(-1, 1) == labels)


@answers.wrong("accuracy", "(N, 1) against (N,)")
def _(logits, labels):
    return np.sum(np.argmax(logits, axis=1) == labels[:, None]) / len(logits)


@answers.wrong("accuracy", "max in place of argmax")
def _(logits, labels):
    return np.mean(np.max(logits, axis=1) == labels)


@answers.wrong("accuracy", "a count")
def _(logits, labels):
    return np.count_nonzero(np.argmax(logits, axis=1) == labels)


@answers.wrong("accuracy", "a percentage")
def _(logits, labels):
    return sum(np.argmax(logits, axis=1) == labels) / len(labels) * 100


def powers_of(logits):
    return np.exp(logits - np.max(logits, axis=1)[:, None])


def probabilities_of(logits):
    return powers_of(logits) / powers_of(logits).sum(1)[:, None]


def logs_of(logits):
    return logits - np.logaddexp.reduce(logits, axis=1)[:, None]


@answers.right("softmax")
def _(logits):
    rows = [[math.exp(score - max(row)) for score in row] for row in logits]
    return np.array([[power / sum(row) for power in row] for row in rows])


@answers.right("softmax")
def _(logits):
    return probabilities_of(logits.astype(np.float32))


@answers.wrong("softmax", "wrong axis")
def _(logits):
    return np.exp(logits) / np.sum(np.exp(logits), axis=0)


@answers.wrong("softmax", "wrong axis")
def _(logits):
    powers = np.exp(logits - logits.max(axis=0))
    return powers / powers.sum(axis=0)


@answers.wrong("softmax", "wrong axis")
def _(logits):
    return powers_of(logits) / sum(powers_of(logits))


@answers.wrong("softmax", "the whole array")
def _(logits):
    return np.exp(logits) / np.sum(np.exp(logits))


@answers.wrong("softmax", "the whole array")
def _(logits):
    return powers_of(logits) / np.sum(powers_of(logits))


@answers.wrong("softmax", "keepdims left out")
def _(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=1)


@answers.wrong("softmax", "keepdims left out")
def _(logits):
    powers = np.exp(logits - logits.max(axis=1))
    return powers / powers.sum(axis=1)


@answers.wrong("softmax", "keepdims left out")
def _(logits):
    return powers_of(logits) / powers_of(logits).sum(axis=1)


@answers.wrong("softmax", "overflow")
def _(logits):
    return np.e**logits / (np.e**logits).sum(axis=1)[:, None]


@answers.wrong("softmax", "overflow")
def _(logits):
    return [[math.exp(score) / sum(map(math.exp, row)) for score in row] for row in logits]


@answers.wrong("softmax", "one maximum for all rows")
def _(logits):
    powers = np.exp(logits - np.max(logits))
    return powers / np.sum(powers, axis=-1, keepdims=True)


@answers.right("log_softmax")
def _(logits):
    return logs_of(logits)


@answers.right("log_softmax")
def _(logits):
    return np.array([row - max(row) - math.log(sum(np.exp(row - max(row)))) for row in logits])


@answers.wrong("log_softmax", "log of zero")
def _(logits):
    return np.log(probabilities_of(logits))


@answers.wrong("log_softmax", "wrong axis")
def _(logits):
    return logits - np.log(np.exp(logits).sum(axis=0))


@answers.wrong("log_softmax", "the whole array")
def _(logits):
    shifted = logits - logits.max(axis=1)[:, None]
    return shifted - np.log(np.sum(np.exp(shifted)))


@answers.wrong("log_softmax", "keepdims left out")
def _(logits):
    shifted = logits - logits.max(axis=1)[:, None]
    return shifted - np.log(np.sum(np.exp(shifted), axis=1))


@answers.wrong("log_softmax", "overflow")
def _(logits):
    return logits - np.log(np.exp(logits).sum(axis=1))[:, None]


@answers.wrong("log_softmax", "one maximum for all rows")
def _(logits):
    shifted = logits - np.max(logits)
    return shifted - np.log(np.exp(shifted).sum(axis=1))[:, None]


@answers.right("cross_entropy")
def _(logits, labels):
    return sum(-row[labels[n]] for n, row in enumerate(logs_of(logits))) / len(labels)


@answers.right("cross_entropy")
def _(logits, labels):
    return np.float32(-(np.eye(logits.shape[1])[labels] * logs_of(logits)).sum(axis=1).mean())


@answers.wrong("cross_entropy", "sum for mean")
def _(logits, labels):
    return np.sum(-np.log(probabilities_of(logits)[range(len(labels)), labels]))


@answers.wrong("cross_entropy", "wrong sign")
def _(logits, labels):
    return np.mean(logs_of(logits)[range(len(labels)), labels])


@answers.wrong("cross_entropy", "every row with every label")
def _(logits, labels):
    return np.mean(-logs_of(logits)[:, labels])


@answers.wrong("cross_entropy", "every row with every label")
def _(logits, labels):
    rows = np.arange(len(labels)).reshape(-1, 1)
    return -np.sum(logs_of(logits)[rows, labels]) / len(labels)


@answers.wrong("cross_entropy", "log of zero")
def _(logits, labels):
    return np.mean(-np.log(probabilities_of(logits))[range(len(labels)), labels])


@answers.wrong("cross_entropy", "log of zero")
def _(logits, labels):
    chosen = probabilities_of(logits)[range(len(labels)), labels]
    return -np.mean(np.log(np.clip(chosen, 1e-12, 1)))


@answers.wrong("cross_entropy", "scores taken for probabilities")
def _(logits, labels):
    return np.mean(-np.log(logits[range(len(labels)), labels]))


@answers.wrong("cross_entropy", "scores taken for probabilities")
def _(logits, labels):
    return -np.mean(logits[range(len(labels)), labels])


@answers.wrong("cross_entropy", "log missing")
def _(logits, labels):
    chances = np.exp(logits) / np.exp(logits).sum(axis=1)[:, None]
    return -np.mean([row[label] for row, label in zip(chances, labels, strict=True)])


def test_a_log_taken_twice_is_not_mistaken_for_another_source_of_nan(monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)  # What a search finds depends on time.

    def cross_entropy(logits, labels):
        logs = logits - np.log(np.exp(logits).sum(axis=1))[:, None]
        return -np.log(logs[np.arange(len(labels)), labels]).mean()

    result = ml.check(cross_entropy)
    assert (result.mistake, "negative number" in result.explanation) == (None, True)


@answers.wrong("log_softmax", "only the total shifted")
def _(z):
    return z - np.log(np.exp(z - z.max(axis=1)[:, None]).sum(axis=1))[:, None]


TestAnswers = answers.tests()
