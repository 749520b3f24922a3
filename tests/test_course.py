"""The shape that every lesson has, and what the README and the docs say of the course."""

import re
from pathlib import Path

import pytest

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.worked import lessons
from tools.glossary import PAGE, glossary, prose_of, words_in

README = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")


def parts_of(lesson):
    """Each part's number, whether it is optional, and its minutes."""
    headings = r"^## Part (\d+): .* \((optional, )?(\d+) minutes\)$"
    found = re.findall(headings, prose_of(lesson), re.MULTILINE)
    return [(int(number), bool(optional), int(minutes)) for number, optional, minutes in found]


@pytest.mark.parametrize("lesson", lessons())
def test_a_lesson_comes_in_sittings_with_a_place_to_stop_between_them(lesson):
    parts = parts_of(lesson)
    assert [number for number, _, _ in parts] == list(range(1, max(len(parts), 1) + 1))
    assert max(minutes for _, _, minutes in parts) <= 55
    for part in prose_of(lesson).split("\n## Part ")[1:-1]:
        assert "**A good place to stop.**" in part


@pytest.mark.parametrize("lesson", lessons())
def test_a_lesson_ends_with_its_words_and_further_reading(lesson):
    assert len(words_in(lesson)) >= 3
    assert "](https://" in prose_of(lesson).partition("\n## Further reading\n")[2]


@pytest.mark.parametrize("lesson", lessons())
def test_a_lessons_links_lead_to_lessons(lesson):
    linked = re.findall(r"\]\((\w+)\.ipynb", prose_of(lesson))
    assert set(linked) <= set(lessons())


@pytest.mark.parametrize("lesson", lessons())
def test_the_readme_gives_each_lessons_sittings_and_hours(lesson):
    parts = parts_of(lesson)
    hours = round(sum(minutes for _, _, minutes in parts) / 30) / 2
    [row] = [line for line in README.splitlines() if f"](notebooks/{lesson}.ipynb) |" in line]
    assert row.endswith(f"| {len(parts)} | {hours:g} |")


def test_the_readme_counts_the_exercises():
    assert f" {len(all_exercises())} exercises" in README


def test_the_glossary_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == glossary()


def test_the_teachers_plan_has_every_lesson_once_with_its_hours():
    plan = (PAGE.parent / "teaching.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?:\d+|spare) \| (.+?) \| ([\d.]+) \|", plan, re.MULTILINE)
    minutes = {it.partition("_")[0]: sum(part[2] for part in parts_of(it)) for it in lessons()}
    for numbers, hours in rows:
        assert abs(sum(map(minutes.pop, numbers.split(", "))) / 60 - float(hours)) <= 0.25
    assert minutes == {}
