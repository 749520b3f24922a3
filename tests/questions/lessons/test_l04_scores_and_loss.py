import numpy as np

import mnistlab as ml
from mnistlab.exercises.lessons.l04_scores_and_loss import accuracy, cross_entropy
from tests.questions.support import Solvers, numbers_in, option_with

solvers = Solvers("04_scores_and_loss")


@solvers.of("modest_or_bold")
def _(seen):
    classes, sure = numbers_in(seen.text)
    bold = np.log([[sure] + [(1 - sure) / (classes - 1)] * (classes - 1)] * classes)
    labels = np.arange(classes)
    ratio = cross_entropy(bold, labels) / cross_entropy(np.zeros_like(bold), labels)
    return option_with(seen, "bold one is more than twice" if ratio > 2 else "by a little")


@solvers.of("weighted_sum_and_bias")
def _(seen):
    numbers = numbers_in(seen.text)
    return np.dot(numbers[:3], numbers[3:6]) + numbers[6]


@solvers.of("image_that_a_neuron_likes")
def _(seen):
    return max(seen.options, key=lambda it: np.vdot(it.values, seen.picture.values))


@solvers.of("sigma_of_squares")
def _(seen):
    return np.linalg.norm(numbers_in(seen.text)) ** 2


@solvers.of("one_score_of_a_layer")
def _(seen):
    *numbers, image, neuron = numbers_in(seen.text)
    x, weights, bias = numbers[:6], numbers[6:12], numbers[12:]
    return sum(x[3 * image + i] * weights[2 * i + neuron] for i in range(3)) + bias[neuron]


@solvers.of("accuracy_from_scores")
def _(seen):
    numbers = numbers_in(seen.text)[3:-2]
    rows = zip(np.reshape(numbers[:15], (5, 3)), numbers[15:], strict=True)
    return np.mean([row[label] == max(row) for row, label in rows])


@solvers.of("exp_of_a_difference")
def _(seen):
    u, v = np.log(numbers_in(seen.text)[:2])
    return np.exp(u - v)


@solvers.of("log_of_a_probability")
def _(seen):
    number = numbers_in(seen.text)[0]
    ranges = {it: np.exp(numbers_in(it)) for it in seen.options}
    [option] = [it for it, (low, high) in ranges.items() if low < number < high]
    return option


@solvers.of("log_of_a_share")
def _(seen):
    z, total = numbers_in(seen.text)[2:]
    return np.log(np.exp(z) / total)


@solvers.of("share_of_a_zero_score")
def _(seen):
    scores = numbers_in(seen.text)[:3]
    return ml.nn.softmax(np.array([scores], float))[0, scores.index(0)]


@solvers.of("every_score_raised")
def _(seen):
    numbers = numbers_in(seen.text)
    before, after = ml.nn.softmax(np.array([numbers[:3], numbers[4:]], float))
    return option_with(seen, "stay" if np.allclose(before, after) else "larger share")


@solvers.of("what_the_loss_notices")
def _(seen):
    label, _, _, *shares = numbers_in(seen.text)
    before, after = np.log(shares).reshape(2, 1, 2)

    def change_in(measure):
        change = measure(after, np.array([label])) - measure(before, np.array([label]))
        return ["stays the same", "rises", "falls"][int(np.sign(change))]

    return option_with(seen, f"{change_in(accuracy)}, and the loss {change_in(cross_entropy)}")


@solvers.of("loss_of_two_images")
def _(seen):
    *logs, first, second = numbers_in(seen.text)[3:]
    shares = np.exp(logs).reshape(2, 3)
    return np.log(1 / np.sqrt(shares[0, first] * shares[1, second]))


TestQuestions = solvers.tests()
