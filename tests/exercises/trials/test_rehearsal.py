"""No step of an answer freezes the kernel or fills the memory, and no right answer is stopped."""

import tracemalloc

import pytest

from mnistlab.exercises.diagnosis import causes
from tests.exercises.repair.test_search import check, marked


@pytest.mark.parametrize(
    ("body", "place"),
    [
        (["n = 3", "for b in data: n = n ** 256 + b", "return n"], "n ** 256"),
        (["return 9 ** 9 ** 9"], "9 ** 9 ** 9"),
        (["return np.ones((60000, 60000))"], "np.ones((60000, 60000))"),
        (["return [0] * 256**4"], "[0] * 256**4"),
        (["t = [[1]]", "t.append(t); t.append(t)", "return np.array(t)"], "np.array(t)"),
        (["return sum(range(256**5))"], "sum(range(256**5))"),
    ],
)
def test_a_step_that_is_too_large_is_shown_and_not_taken(body, place, monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)
    tracemalloc.start()
    try:
        result = check("read_uint32(data, at)", *body)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    assert (result.outcome, marked(result)) == ("never finished", [place])


@pytest.mark.parametrize("result", ["range(256**3)", "[range(256**3)]", "total + 256**3"])
def test_a_long_range_is_never_unrolled_be_it_the_result_of_an_answer_or_of_an_edit(result):
    tracemalloc.start()
    try:
        assert not check("read_uint32(data, at)", "total = data[at]", f"return {result}")
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_a_power_typed_for_a_product_is_repaired(monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 60)
    body = "n = 0", "for b in data[at : at + 4]: n = n ** 256 + b", "return n"
    assert "n * 256 + b" in check("read_uint32(data, at)", *body).repair


@pytest.mark.parametrize(
    "line",
    [
        "np.random.default_rng(2**40).integers(2**50)",
        "next(iter(range(10**12)))",
        "np.full(2, 2**40), np.arange(2**40, 2**40 + 2), 1**10**9, 0 << 10**9, hex(2**99)",
    ],
)
def test_a_large_number_that_is_no_size_stops_nothing(line):
    assert check("ink_fraction(byte)", line, "return byte / 255").passed


def test_a_list_that_holds_itself_is_not_compared_even_without_a_rehearsal():
    body = "class Own: pass", "t = [[1]]", "t += [t, t]", "return t"
    assert "holds itself" in check("as_rows(images)", *body).message
