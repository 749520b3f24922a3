import numpy as np

from mnistlab.plots.lessons import l07_debugging_and_evaluation as draw


def test_the_patients_are_lettered_as_the_lessons_answers_say():
    panels = draw.patients([([loss, 1], loss / 10) for loss in (0, 1, 2, 3, 4, 9)])
    assert [ax.lines[0].get_ydata()[0] for ax in panels] == [0, 4, 2, 9, 1, 3]
    assert panels[3].get_title() == "C: starts at 9.0,\nvalidation accuracy 90%"
    assert [ax.get_yscale() for ax in panels].index("log") == 3


def test_a_loss_that_blows_up_leaves_the_top_of_its_panel():
    [ax] = draw.right_and_wrong({"long steps": [[2, 1], [2, 1e300]]})
    assert [line.get_label() for line in ax.lines] == ["right", "mask forgotten"]
    assert ax.get_ylim()[1] < ax.lines[1].get_ydata()[1] < 100


def test_slopes_of_opposite_signs_do_not_cancel():
    gradient = np.zeros((784, 2))
    gradient[30] = 3, -1
    assert draw.slope_sizes(gradient).images[0].get_array()[1, 2] == 2


def test_each_method_has_its_curve_over_the_rates():
    ax = draw.sweep([0.1, 1], {"one": [0.5, 0.9], "other": [0.8, 0.1]})
    curves = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert curves == {"one": [[0.1, 0.5], [1, 0.9]], "other": [[0.1, 0.8], [1, 0.1]]}


def test_an_activation_is_drawn_beside_its_own_slope():
    left, right = draw.activations({"square": np.square})
    z, values = left.lines[0].get_data()
    assert np.allclose(values, z**2)
    assert np.allclose(right.lines[0].get_ydata(), 2 * z)


def test_vanishing_slopes_are_drawn_in_powers_of_ten_from_layer_one():
    ax = draw.slopes_by_layer({"sigmoid": [1e-6, 1e-2]})
    assert (ax.get_yscale(), ax.lines[0].get_xydata().tolist()) == ("log", [[1, 1e-6], [2, 1e-2]])


def test_a_regression_has_its_examples_as_dots_and_its_outputs_as_a_line():
    dots, line = draw.fitted_curve(*np.arange(6).reshape(3, 2, 1)).lines
    assert (dots.get_linestyle(), list(dots.get_ydata())) == ("None", [2, 3])
    assert list(line.get_ydata()) == [4, 5]
