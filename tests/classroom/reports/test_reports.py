import csv
import io

import nbformat
import pytest

from mnistlab.classroom.course.ledger import GRADED, TIMED_OUT
from mnistlab.classroom.marking.diagnosis import Diagnosis
from mnistlab.classroom.reports import pages
from mnistlab.classroom.reports.report_files import grades_csv
from mnistlab.classroom.reports.sheet import Mark, Row, Sheet, questions_in
from tests.classroom.support import cell

pytestmark = pytest.mark.grading

CELLS = [cell("", "test", "f-check"), cell("", "written", "why")]
QUESTIONS = questions_in(nbformat.v4.new_notebook(cells=CELLS))


def graded(student, mistake="", written=None):
    diagnosis = Diagnosis("wrong" if mistake else "passed", tuple(filter(None, mistake.split(";"))))
    marks = {"f": Mark(0 if mistake else 1, diagnosis), "why": Mark(written, Diagnosis())}
    return Row(student, GRADED, marks)


def sheet(*rows):
    return Sheet("lesson", QUESTIONS, list(rows))


def test_zero_not_graded_and_awaiting_are_three_different_things():
    late = Row("c", TIMED_OUT, notes=["Why."])
    results = sheet(graded("a", written=1.5), graded("b", "wrong axis"), late)
    assert grades_csv(results).splitlines() == [
        "student,status,score,max_score,f,why,notes,name,due,handed_in,late,penalty,final,max_final",
        "a,graded,1,1,1,1.5,,,,,,,2.5,3",
        "b,graded,0,1,0,awaiting teacher,,,,,,,,3",
        "c,timed out,,1,,,Why.,,,,,,,3",
    ]
    assert "<td>1 of 2</td><td>50%</td>" in pages.class_report(results, [])
    assert "Not graded: timed out" in pages.feedback(results, late)
    assert "0 of 1 students" in pages.class_report(sheet(late), [])


def test_both_mistakes_in_one_answer_are_counted():
    results = sheet(graded("a", "rare;common"), graded("b", "common"))
    counted = [(failure.mistake, failure.students) for failure in results.failures()]
    assert counted == [("common", ["a", "b"]), ("rare", ["a"])]


def test_the_commonest_mistake_comes_first():
    results = sheet(graded("a", "rare"), graded("b", "common"), graded("c", "common"), graded("d"))
    counted = [(failure.mistake, failure.students) for failure in results.failures()]
    assert counted == [("common", ["b", "c"]), ("rare", ["a"])]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", " =1", "\t=1", "a;=1", 'a,"b"\n=1'])
def test_no_name_becomes_a_formula(name):
    text = grades_csv(sheet(graded(name)))
    for delimiter in ",;\t":
        fields = [it for line in csv.reader(io.StringIO(text), delimiter=delimiter) for it in line]
        assert not any(field.lstrip().startswith(tuple("=+-@")) for field in fields)
    assert next(csv.DictReader(io.StringIO(text)))["student"].replace("'", "") == name


def test_whatever_a_student_supplies_stays_text():
    text = "`<img src=x onerror=alert(1)>`"
    mark = Mark(0, Diagnosis(text, text, text, [[text, text]], text), comment=text)
    row = Row(text, GRADED, {"f": mark, "why": mark}, [text], name=text * 2)
    refused = Row(text, TIMED_OUT, notes=[text])
    results = sheet(row, refused)
    for page in (
        pages.class_report(results, [(text, text)]),
        *(pages.feedback(results, it) for it in results.rows),
    ):
        assert "<img" not in page
        assert "&lt;img" in page


def test_columns_never_share_a_name():
    cells = [cell("", "test", name) for name in ("f", "f-check", "score", "status-check")]
    names = [question.name for question in questions_in(nbformat.v4.new_notebook(cells=cells))]
    assert names == ["f", "f-check", "score (question)", "status-check"]
