import matplotlib.pyplot as plt
import numpy as np

from mnistlab.plots.lessons import l00a_afternoon as draw


def test_a_walk_lies_on_its_curve_however_far_it_strays():
    draw.walk(np.square, [2, -9])
    curve, walk = plt.gca().lines
    assert walk.get_xydata().tolist() == [[2, 4], [-9, 81]]
    assert curve.get_xdata().min() == -9


def test_only_wrong_answers_are_shown():
    draw.misread(np.zeros((3, 784)), np.array([0, 2, 2]), np.eye(3))
    assert [text.get_text() for text in plt.gca().texts] == ["1, not 2"]
