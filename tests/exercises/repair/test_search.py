"""The search for a small edit that makes a wrong answer pass."""

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.exercises import Probe, exercise
from mnistlab.exercises.definition import Recorded
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.repair.edits import SLIPS, Change, Edit
from mnistlab.exercises.trials import known_mistakes, versions
from tools.kernel import answer_from, run_cell


@pytest.fixture(autouse=True)
def _time_enough(monkeypatch):
    """What is found must not depend on how fast this computer is."""
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 60)
    # The rules are on trial here, and a misreading would give some of these slips another name.
    monkeypatch.setattr(versions, "_misreadings", lambda lesson: {})
    monkeypatch.setattr(known_mistakes, "general_forms", lambda exercise: [])


def check(signature, *body):
    name = signature.partition("(")[0]
    return ml.check(answer_from("\n    ".join([f"def {signature}:", *body]), name))


def marked(result):
    """The characters that have a mark under them."""
    rows = [text.split("\n") for label, text in result.evidence if "line " in label]
    pairs = (zip(line, marks, strict=False) for line, marks in rows)
    return ["".join(character for character, mark in pair if mark == "^") for pair in pairs]


@pytest.mark.parametrize(
    ("signature", "body", "kind", "place"),
    [
        ("accuracy(z, y)", "return (z.argmax == y).mean()", "a function never called", "z.argmax"),
        ("accuracy(z, y)", "return (z.argmax() == y).mean()", "the wrong axis", "argmax()"),
        (
            "share_above(p, t)",
            "return (p > t and p == p).mean()",
            "masks joined by a word",
            "p > t and p == p",
        ),
        (
            "zero_velocities(net)",
            "a = b = []\n    for w, v in net: a += [0 * w]; b += [0 * v]\n    return [*zip(a, b)]",
            "one list under several names",
            "a = b = []",
        ),
        (
            "one_from_each_row(t, c)",
            "n, m = t.shape; return t[np.arange(m), c]",
            "the wrong variable",
            "m",
        ),
        (
            "row_shares(t)",
            "t = t * 1.0\n    for r in t: r = r / r.sum()\n    return t",
            "only the loop's variable changed",
            "r = r / r.sum()",
        ),
        ("top_half(a)", "return a[: a.shape[1] // 2]", "the wrong size", "a.shape[1]"),
        ("relu(x)", "return np.maximum(x.round(0), 0)", "a step too many", "round(0)"),
        (
            "read_shape(d)",
            "n = d[3]\n    return tuple([read_uint32(d, 4 + 4 * n) for i in range(n)])",
            "the wrong variable",
            "n",
        ),
        (
            "class_means(x, y, n)",
            "return np.array([x[y == k].mean(axis=0) for k in range(n - 1)])",
            "off by one",
            "n - 1",
        ),
        (
            "to_hex(b)",
            "return HEX_DIGITS[b / 16] + HEX_DIGITS[b % 16]",
            "a float where a whole number is needed",
            "/",
        ),
        (
            "numeric_slope(f, x)",
            "h = 10 ^ -5; return (f(x + h) - f(x - h)) / 2 / h",
            "^ is not a power",
            "^",
        ),
        (
            "numeric_slope(f, x)",
            "return f(x + 1e-5) - f(x - 1e-5) / 2e-5",
            "brackets in the wrong place",
            "f(x + 1e-5) - f(x - 1e-5) / 2e-5",
        ),
        ("relu(x)", "return max(x, 0)", "a function for single numbers", "max"),
        ("relu(x)", "y = x; y[y < 0] = 0; return y", "a second name, not a copy", "x"),
        ("linear(x, w, b)", "return x @ weights + b", "a name that does not exist", "weights"),
        ("linear(x, w, b)", "é = x @ w; return é - b", "the wrong sign", "-"),
        (
            "ink_fraction(byte)",
            "return round(byte / 255, 2)",
            "a step too many",
            "round(byte / 255, 2)",
        ),
        ("descent_step(p, g, rate)", "return p - 0.1 * g", "a fixed number", "0.1"),
        (
            "initial_weights(n, m, g)",
            "return g.standard_normal(n, m) * (2 / n) ** 0.5",
            "a tuple without its brackets",
            "g.standard_normal(n, m)",
        ),
    ],
)
def test_the_kind_and_the_place_are_shown_and_the_repair_passes(signature, body, kind, place):
    result = check(signature, body)
    assert (result.mistake, marked(result)) == (kind, [place])
    assert ml.check(answer_from(result.repair, result.exercise)).passed
    assert result.repair.splitlines()[1].strip() not in result.message


def test_a_known_mistake_keeps_its_name_and_gains_a_place():
    result = check("linear(x, w, b)", "return x * w + b")
    assert (result.mistake, marked(result)) == ("* in place of @", ["*"])


def test_the_repair_keeps_the_learners_own_text():
    body = ["total = 0  # So far.", "for n in range(4):", "    total = total*256 + data[at+n]"]
    result = check("read_uint32(data, at)", *body, "    return total")
    assert result.mistake == "return inside the loop"
    assert result.repair.splitlines()[1:] == [f"    {line}" for line in [*body, "return total"]]
    assert dict(result.evidence)["line 5"] == "return total\n^^^^^^^^^^^^"


def test_two_slips_are_both_found():
    result = check(
        "momentum_step(p, v, g, rate, momentum)", "v = 0.9 * v + g", "return v, p - rate * v"
    )
    assert (result.mistake, *result.other_mistakes) == ("a fixed number", "the wrong order")
    assert marked(result) == ["0.9", "v, p - rate * v"]


def test_a_slip_is_found_beside_a_missing_check():
    top, sizes = "abs(a - b).max()", "abs(a).max() + abs(b).max()"
    result = check("gradient_error(a, b)", f"return {top} / {sizes}")
    assert result.heading.endswith("(brackets in the wrong place; zero divided by zero)")
    assert result.repair is None


def test_a_second_edit_is_tried_without_the_first():
    text, kind = "a = 1\nb = 2\n", SLIPS[0]
    first = Edit(kind, (Change((0, 5), "pass"),))
    [alone] = Edit(kind, (Change((9, 10), "3"),)).without(first)
    assert alone.apply(text) == "a = 1\nb = 3\n"
    assert Edit(kind, (Change((1, 3), "x"),)).without(first) == []


def test_a_slip_in_a_helper_is_shown_there():
    source = "def full(): return 225\ndef ink_fraction(byte): return byte / full()"
    result = ml.check(answer_from(source, "ink_fraction"))
    assert dict(result.evidence)["full, line 1"].startswith("def full")
    assert "return 255" in result.repair


def test_a_notebooks_variable_is_not_called_an_assumed_size():
    source = "image_file = struct.pack('>4I', 2051, 60000, 28, 28)\ndef read_shape(data):\n"
    source += "    return struct.unpack_from(f'>{image_file[3]}I', image_file, 4)"
    assert ml.check(answer_from(source, "read_shape")).mistake == "a variable of the notebook"


def test_weights_that_round_to_zero_are_not_blamed_on_the_generator():
    result = check("initial_weights(n, m, g)", "return g.normal(size=(n, m)) * (2 // n) ** 0.5")
    assert (marked(result), "generator" in result.explanation) == (["//"], False)


def declare(source, *inputs):
    function = next(reversed(run_cell(source, {}).values()))
    exercise("99_extra", [Probe(*arguments) for arguments in inputs], ["Think."])(function)
    return lambda answer: ml.check(run_cell(answer, {})[function.__name__])


def test_a_teachers_exercise_gets_repairs_too():
    check = declare("def backwards(items): return items[::-1]", ([1, 2],), ([5, 3, 4],))
    result = check("def backwards(items):\n    out = list(items)\n    return out.reverse()")
    assert (result.outcome, result.mistake) == ("returned nothing", "None in place of a result")
    assert "`return`" not in result.explanation
    assert "out[::-1]" in result.repair


def test_an_edit_that_only_fits_the_probes_is_no_repair():
    check = declare("def doubled(x): return x + x", (np.array([2.0]),), (np.array([0.0, 2.0]),))
    assert "x * x" not in check("def doubled(x): return x - x").repair
    assert check("def doubled(x): return x ** 3").repair != "def doubled(x): return x ** 2\n"


def test_a_private_exercise_gives_nothing_away(capsys):
    exercise("99_extra", [Probe(2), Probe(-1)], ["Think."])(
        Recorded("half", ["n"], [1, ValueError()])
    )
    wrong = run_cell("def half(n): return n * 2", {})["half"]
    result = ml.check(wrong)
    assert (result.repair, dict(result.evidence)["expected"]) == (None, "1")
    assert [hint.title for hint in result.hints] == ["Hint 1 of 1"]
    assert "def " not in ml.solution("half").text
    assert ml.or_reference(wrong) is wrong


def test_hints_are_folded_one_inside_another_and_end_with_the_change():
    result = check("ink_fraction(byte)", "return byte * 255  # <b>")
    page = result._repr_html_()
    assert page.count("<details") == page[: page.index("</details>")].count("<details") == 3
    assert "<b>\n" not in page
    assert result.hints[-1].code.splitlines() == [
        "-     return byte * 255  # <b>",
        "+     return byte / 255  # <b>",
    ]
    shown = [ml.hint("ink_fraction").text for _ in range(3)]
    assert ["byte / 255" in text for text in shown] == [False, False, True]


def test_grading_shows_neither_hints_nor_the_repair(monkeypatch):
    shown = []
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setattr("IPython.display.display", shown.append)
    with pytest.raises(AssertionError, match="the wrong operator"):
        check("ink_fraction(byte)", "return byte * 255")
    assert "/ 255" not in shown[0]._repr_html_() + str(shown[0]._repr_mimebundle_())


def test_a_term_that_would_only_cancel_the_mistake_is_not_said_to_be_missing():
    body = "push = np.sign(g) * size", "push = np.clip(push, 0, 1)", "return x + push"
    assert check("adversarial_step(x, g, size)", *body).mistake is None


def test_a_reference_that_never_ends_on_a_further_input_does_not_hang_the_check():
    check = declare("def odd(n):\n    while n % 2 == 0: pass\n    return n", (1,), (99,))
    assert check("def odd(n): return n + 1").outcome == "wrong"


@pytest.mark.parametrize(
    ("name", "body", "place"),
    [
        (
            "row_shares",
            "(r):\n    totals = r.sum(1)[:, None]\n    shares = r / totals\n    return totals",
            "return totals",
        ),
        (
            "crop_to_ink",
            "(image):\n    mask = image > 127\n    at = np.argwhere(mask)\n"
            "    (a, b), (c, d) = at.min(0), at.max(0) + 1\n    return image[a:c, b:d]",
            "mask = image > 127",
        ),
    ],
)
def test_the_mistake_is_marked_and_not_a_sound_line_that_could_make_up_for_it(name, body, place):
    result = ml.check(answer_from(f"def {name}{body}", name), name)
    assert next(text for label, text in result.evidence if "line" in label).startswith(place)


def test_an_edit_that_only_cancels_out_a_mistake_is_not_offered():
    source = """def nearest_mean(images, means):
    table = []
    for mean in means:
        difference = (images - mean).sum(axis=(1, 2))
        table.append(difference ** 2)
    return np.array(table).argmin(axis=0)"""
    result = ml.check(answer_from(source, "nearest_mean"), "nearest_mean")
    assert (result.mistake, result.repair) == ("a step missing", None)


def test_a_repair_leaves_nothing_that_only_the_mistake_needed():
    body = "s = rows.std(0)", "s[s == 0] = 1", "return (rows - rows.mean(0)) / s"
    assert check("minus_average(rows)", *body).repair.count("\n") == 2
