import pytest

from mnistlab.errors import SettingError
from mnistlab.exercises.ipynb.worked import match_lesson

NAMES = ["00_start", "01_bytes", "02_reader", "02b_arrays", "10_more"]


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("0", "00_start"),
        ("1", "01_bytes"),
        ("01", "01_bytes"),
        ("01_by", "01_bytes"),
        ("01_bytes.ipynb", "01_bytes"),
        ("2", "02_reader"),
        ("2b", "02b_arrays"),
        ("10", "10_more"),
    ],
)
def test_a_lesson_goes_by_its_number_or_its_name(wanted, name):
    assert match_lesson(wanted, NAMES) == name


@pytest.mark.parametrize("wanted", ["", "3", "-1", "1.0", "byte"])
def test_anything_else_gets_the_list(wanted):
    with pytest.raises(SettingError, match="Choose from: 00_start"):
        match_lesson(wanted, NAMES)
