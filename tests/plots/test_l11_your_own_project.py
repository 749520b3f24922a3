import matplotlib.pyplot as plt

import mnistlab as ml
from mnistlab.plots.lessons import l11_your_own_project as draw
from tests.support import noise


def test_each_run_gets_a_chart_of_its_three_marks():
    histories = {"a": {30: (0.7, 0.1, 0.6), 60: (0.9, 0.4, 0.5)}, "b": {30: (0.3, 0.2, 0.1)}}
    first, second = draw.runs(histories)
    curves = {line.get_label(): line.get_xydata().tolist() for line in first.get_lines()}
    assert curves == {
        "training, right labels": [[30, 0.7], [60, 0.9]],
        "training, wrong labels": [[30, 0.1], [60, 0.4]],
        "validation": [[30, 0.6], [60, 0.5]],
    }
    assert (first.get_title(), second.get_title()) == ("a", "b")
    plt.close(first.figure)


def test_misread_drawings_come_first_even_if_read_as_no_symbol():
    test = ml.Dataset(noise(3, 28, 28), [0, 1, 1], ["star", "moon"])
    ax = draw.readings(test, [0, 7, 0])
    captions = [text.get_text().replace("\n", " ") for text in ax.texts]
    assert captions == ["moon, read as 7", "moon, read as star", "star"]
    plt.close(ax.figure)
