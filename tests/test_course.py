"""The shape that every lesson has, and what the README and the docs say of the course."""

import re
from pathlib import Path

import pytest

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.questions.definition import all_questions
from mnistlab.workbook.ways import WAYS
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


def test_the_readme_counts_the_exercises_and_the_questions():
    assert f" {len(all_exercises())} exercises" in README
    assert f" {len(all_questions())} [questions]" in README


@pytest.mark.parametrize("way", WAYS, ids=lambda way: way.name)
def test_a_way_takes_no_longer_than_it_says(way):
    parts = [it for name in way.lessons or lessons().keys() - {AFTERNOON} for it in parts_of(name)]
    minutes = sum(minutes for _, optional, minutes in parts if not (optional and way.lessons))
    assert way.hours - 1 < minutes / 60 <= way.hours
    assert f"| {way.name} | {way.hours} |" in README
    assert f"| **{way.name}** | {way.hours}" in prose_of("00_start_here")


def text_of(lesson):
    return "\n".join(cell.source for cell in read_notebook(lessons()[lesson]).cells)


def asked_in(text):
    return re.findall(r'^ml\.ask\("(\w+)"\)$', text, re.MULTILINE)


@pytest.mark.parametrize("lesson", lessons())
def test_each_question_is_asked_once_and_none_is_left_in_a_fold(lesson):
    declared = [name for name, home in all_questions().items() if home == lesson]
    assert sorted(asked_in(text_of(lesson))) == sorted(declared)
    assert "Show the answer" not in text_of(lesson)


@pytest.mark.parametrize("lesson", [it for it in lessons() if not it.startswith("00")])
def test_a_sitting_opens_with_questions_from_earlier_on_its_way(lesson):
    way = next((way.lessons for way in WAYS if lesson in way.lessons), lessons())
    earlier = [name for it in way if it < lesson for name in asked_in(text_of(it))]
    opening, *parts = text_of(lesson).split("\n## Part ")
    earlier += asked_in(opening)
    for part in parts:
        [names] = re.findall(r'^ml\.review\("(\w+)", "(\w+)"\)$', part, re.MULTILINE)
        assert set(names) <= set(earlier)
        earlier += asked_in(part)


def test_the_glossary_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == glossary()


def test_the_teachers_plan_has_every_lesson_once_with_its_hours():
    plan = (PAGE.parent / "teaching.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?:\d+|spare) \| (.+?) \| ([\d.]+) \|", plan, re.MULTILINE)
    minutes = {it.partition("_")[0]: sum(part[2] for part in parts_of(it)) for it in lessons()}
    for numbers, hours in rows:
        assert abs(sum(map(minutes.pop, numbers.split(", "))) / 60 - float(hours)) <= 0.25
    assert minutes == {}
