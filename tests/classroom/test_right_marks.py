"""What an LMS's files say about lateness, groups and drafts, and what a total is made of."""

import io
import json
import zipfile

import nbformat
import pytest

from mnistlab.classroom.course.ledger import KERNEL_DIED, NotGraded
from tests.classroom import tiny
from tests.classroom.support import complaint, run, table, write_table
from tests.classroom.test_exporting import CANVAS, exported
from tests.classroom.tiny import ONE, THREE, TWO

pytestmark = pytest.mark.grading
DUE, EARLY, LATE = (f"Friday, {day} October 2026, 5:00 PM" for day in (9, 2, 16))


@pytest.fixture
def strict(quick):
    quick.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    quick.do("due", ONE, "2026-10-09 17:00")
    return quick


def worksheet(teacher, **students):
    """Each student's number in Moodle is the place of their name in the alphabet."""
    usual = {"Status": "Submitted for grading", "Group": "", "Due date": DUE, "Grade": ""}
    usual |= {"Maximum grade": "5.00", "Last modified (submission)": EARLY}
    rows = [
        {"Identifier": f"Participant {ord(it) - 96}", "Full name": it.upper(), "ID number": it}
        | usual
        | own
        for it, own in students.items()
    ]
    teacher.do("roster", write_table(teacher.scratch(".csv"), rows))


def in_moodle(student, name="x.ipynb"):
    return f"{student.upper()}_{ord(student) - 96}_assignsubmission_file/{name}"


def at(time, **others):
    return {"Last modified (submission)": time, **others}


@pytest.mark.parametrize("is_worksheet_first", [True, False])
def test_moodles_own_dates_and_drafts_are_heeded(strict, is_worksheet_first):
    extended = f"Submitted for grading - Extension granted until: {LATE} - Graded"
    students = {"a": at(LATE), "b": at(LATE, **{"Due date": LATE}), "c": at(LATE, Status=extended)}
    students["d"] = {"Status": "Draft (not submitted)"}
    steps = [
        lambda: worksheet(strict, **students),
        lambda: strict.grade({in_moodle(it): strict.notebook() for it in "abcd"}),
    ]
    for step in steps if is_worksheet_first else steps[::-1]:
        step()
    assert list(strict.column("penalty").values()) == ["3", "", "", ""]
    notes = list(strict.column("notes").values())
    assert ["until 2026-10-16" in it for it in notes] == [False, True, True, False]
    assert "a draft" in strict.page("report")
    assert "drafts, marked all the same: d." in strict.do("report").casefold()


def test_a_notebook_has_its_own_time_in_moodle(strict):
    worksheet(strict, a={}, b={}, c={}, d={})
    strict.grade({in_moodle(it): strict.notebook() for it in "abcd"})
    # One adds a PDF, and two change their notebooks, of which one comes before its worksheet.
    strict.grade({in_moodle("c"): strict.notebook(2)})
    assert strict.column("late")["c"] == "unknown"
    strict.grade({"d.ipynb": strict.notebook(2)})
    worksheet(strict, a=at(LATE), b=at(LATE), c=at(LATE), d={})
    strict.grade(
        {
            in_moodle("a"): strict.notebook(),
            in_moodle("a", "x.pdf"): "",
            in_moodle("b"): strict.notebook(2),
        }
    )
    week = "by 7 days, 0:00:00"
    assert strict.column("late") == {"a": "", "b": week, "c": week, "d": "unknown"}
    assert "not known whether this was late" in strict.page("report")


@pytest.mark.parametrize("order", ["together", "forwards", "backwards"])
@pytest.mark.parametrize(
    "names",
    [
        ("L_a_attempt_2026-10-02-10-00-00_x.ipynb", "L_a_attempt_2026-10-16-10-00-00_x.ipynb"),
        ("a_7_100_x.ipynb", "a_LATE_7_200_x-1.ipynb"),
    ],
)
def test_the_same_notebook_sent_again_late_was_on_time(strict, names, order):
    batches = {"together": [names], "forwards": zip(names), "backwards": zip(names[::-1])}[order]
    for batch in [*batches, names[1:]]:
        strict.grade(dict.fromkeys(batch, strict.notebook()))
    assert strict.column("late", "score") == {"a": " / 3"}
    strict.grade({"a.ipynb": strict.notebook(2)})
    assert strict.column("late", "score") == {"a": "unknown / 2"}


def test_a_resubmission_that_will_not_run_leaves_the_mark_and_the_time(strict, monkeypatch):
    name = "L_a_attempt_2026-10-{}-10-00-00_x.ipynb"
    strict.grade({name.format("02"): (first := strict.notebook())})
    strict.mark({"a": 2})

    def die(*arguments):
        raise NotGraded(KERNEL_DIED, "The kernel died.")

    monkeypatch.setattr("mnistlab.classroom.marking.grader.run_steps", die)
    for _ in range(2):
        strict.grade({name.format(16): (second := strict.notebook(1, why="New."))})
        assert strict.column("status", "late", "final") == {"a": "graded /  / 5"}
        assert strict.column("notes")["a"].count("the earlier one counts. The kernel died.") == 1
    assert (strict.course / "submitted" / "a" / ONE / f"{ONE}.ipynb").read_bytes() == first
    assert second in [it.read_bytes() for it in strict.course.glob("replaced/a/*")]

    monkeypatch.setattr("mnistlab.classroom.marking.grader.run_steps", tiny.run_here)
    strict.grade({name.format(16): second})
    assert strict.column("score", "penalty") == {"a": "1 / 1"}


def test_every_member_of_a_moodle_group_gets_its_mark(quick):
    worksheet(quick, a={"Group": "Team 1"}, b={"Group": "Team 1"}, c={"Group": "Team 2"})
    for _ in range(2):
        quick.grade({"Team 1_77_assignsubmission_file/x.ipynb": quick.notebook(2)})
        assert quick.column("score") == {"a": "2", "b": "2", "c": ""}


def test_a_canvas_file_that_may_be_a_groups_is_listed(quick):
    quick.do("roster", quick.file(CANVAS.format("")))
    batch = {
        "teamone_201_90_x.ipynb": quick.notebook(),
        "cstudent_203_91_x.ipynb": quick.notebook(1),
    }
    said = quick.do("grade", ONE, "--submissions", quick.zip(batch))
    for text in (said, quick.page("report"), exported(quick, "--missing-as-zero")[1]):
        assert text.count("is named for") == text.count("is named for teamone") == 1


def test_brightspace(quick):
    sheet = quick.file(
        "OrgDefinedId,Username,Last Name,First Name,Email,"
        "Lab Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n"
        "#001,#ada,Byron,Ada,ada@example.org,,#\n"
    )
    assert "Brightspace list" in quick.do("roster", sheet)
    name = "111-5 - Ada Byron - Oct 9, 2026 {} - x.ipynb"
    times = {"1005 AM": 3, "105 PM": 1, "205 PM": 2, "1205 PM": 0}
    quick.grade(
        {name.format(time): quick.notebook(points) for time, points in times.items()}
        | {"index.html": ""}
    )
    assert quick.column("score", "handed_in") == {"ada": "2 / 2026-10-09 14:05:00"}
    quick.mark({"ada": 1})
    [row], _ = exported(
        quick, "--sheet", sheet, "--scale", "--feedback", pages := quick.scratch(".zip")
    )
    assert list(row.values()) == ["#001", "#ada", "Byron", "Ada", "ada@example.org", "6", "#"]
    assert zipfile.ZipFile(pages).namelist()[0].startswith("111-5 - Ada Byron - ")


@pytest.mark.parametrize("lesson", [ONE, "01"])
@pytest.mark.parametrize("folder", ["", "Week 1/"])
def test_no_file_goes_unmentioned(quick, folder, lesson):
    names = [f"Ada - {lesson}.ipynb", f"{lesson}.ipynb", f"{lesson}(1).ipynb"]
    batch = quick.zip({folder + name: quick.notebook(n) for n, name in enumerate(names, 1)})
    said = quick.do("grade", ONE, "--submissions", batch)
    assert [name for name in names if f" {folder}{name}" not in said] == []
    assert [score for who, score in quick.column("score").items() if "Ada" in who] == ["1"]


def test_a_column_is_filled_only_by_its_whole_title_and_is_named(quick):
    quick.grade({"astudent_201_90_x.ipynb": quick.notebook()})
    sheet = quick.file(CANVAS.format("").replace("Lab 1 (71)", "Notes"))
    assert "Lab 10 (72)" in complaint(
        "export", quick.course, "--sheet", sheet, "--column", "Lab 1", "--scale"
    )
    assert "Column:   Lab 10 (72)" in exported(quick, "--sheet", sheet, "--scale")[1]


def test_canvas_feedback_is_of_the_kind_that_was_handed_in(quick):
    own_zip = quick.zip({"x.ipynb": quick.notebook()}).read_bytes()
    quick.grade({"a_1_90_x.ipynb": quick.notebook(why="<b>"), "b_2_91_work.zip": own_zip})
    exported(quick, "--feedback", path := quick.scratch(".zip"))
    notebook, archive = map(zipfile.ZipFile(path).read, zipfile.ZipFile(path).namelist())
    nbformat.validate(json.loads(notebook))
    shown = nbformat.reads(notebook, as_version=4).cells[0].outputs[0].data["text/html"]
    assert ("3 of 3" in shown, "&lt;b&gt;" in shown) == (True, True)
    assert b"3 of 3" in zipfile.ZipFile(io.BytesIO(archive)).read("feedback.html")


def test_a_list_without_ids_a_blind_worksheet_and_a_row_of_totals_are_read(quick):
    quick.do("roster", quick.file("Name,Email\nAda Byron,ada@example.org\n"))
    blind = quick.file(
        "Identifier,Status,Grade,Maximum grade\nParticipant 5,,,5\nParticipant 6,,,5\n"
    )
    for _ in range(2):
        quick.do("roster", blind)
    quick.grade(
        {
            "Ada Byron.ipynb": quick.notebook(),
            "Participant_6_assignsubmission_file/x.ipynb": quick.notebook(1),
        }
    )
    assert quick.column("score") == {"ada@example.org": "3", "Participant (6)": "1"}
    rows = [row | {"mark": 2} for row in quick.answers()]
    total = dict.fromkeys(rows[0], "") | {"student": "Total", "mark": 4}
    quick.do("written", ONE, "--from", write_table(quick.scratch(".csv"), [*rows, total]))
    assert [row["Grade"] for row in exported(quick, "--sheet", blind)[0]] == ["", "3"]


def test_weights_and_excuses(quick):
    quick.do("roster", quick.file("id,name\na,A\nb,B\nc,C\n"))
    quick.grade({"a.ipynb": quick.notebook(3), "b.ipynb": quick.notebook(2)})
    quick.grade({"a.ipynb": quick.notebook(1)}, lesson=TWO)
    quick.grade({"a.ipynb": quick.notebook(1)}, lesson=THREE)  # It is never marked.
    quick.mark({"a": 2, "b": 2})
    quick.mark({"a": 0}, TWO)
    for lesson, points in {ONE: 30, TWO: 70, THREE: 0}.items():
        quick.do("weight", lesson, points)
    for lesson, student in [(TWO, "b"), (ONE, "c"), (TWO, "c")]:
        quick.do("excuse", lesson, student)
    rows, _ = exported(quick, "--missing-as-zero")
    assert [(row["total"], row["max"]) for row in rows] == [
        ("44", "100"),
        ("80", "100"),
        ("", "100"),
    ]
    assert (rows[1][TWO], quick.column("status", lesson=TWO)["b"]) == ("excused", "excused")
    assert exported(quick, "--lesson", ONE)[0][1]["total"] == "4"
    quick.do("excuse", TWO, "b", "--undo")
    assert exported(quick, "--missing-as-zero")[0][1]["total"] == "24"
    assert "not the id" in complaint("excuse", quick.course, ONE, "nobody")


def test_a_unit_has_only_its_lessons(tmp_path):
    assert "no lesson '44'" in complaint("init", tmp_path / "unit", "--lessons", "04,44")
    assert not (tmp_path / "unit").exists()
    run("init", tmp_path / "unit", "--lessons", "afternoon, 4")
    for step in ("source", "release"):
        assert sorted(it.name[:3] for it in (tmp_path / "unit" / step).iterdir()) == ["00a", "04_"]


def test_the_report_shows_people_and_the_table_can_hide_them(quick):
    quick.do("roster", quick.file("id,name\na,Ann\nb c,Bo\nd,Di\ne,Ed\n"))
    quick.grade(
        {"a.ipynb": quick.notebook(3), "b c.ipynb": quick.notebook(0), "d.ipynb": quick.notebook(1)}
    )
    links = [part.partition('"')[0] for part in quick.page("report").split('href="feedback/')[1:]]
    assert links == ["e.html", "b%20c.html", "d.html", "a.html"]
    assert "is not complete" in quick.page("feedback/a")

    quick.do("written", ONE, "--to", path := quick.scratch(".csv"), "--hide-names")
    assert {row["student"] for row in table(path)} == {""}
    quick.do(
        "written", ONE, "--from", write_table(path, [row | {"mark": 1} for row in table(path)])
    )
    assert quick.column("final") == {"a": "4", "b c": "1", "d": "2", "e": ""}
    assert "is not complete" not in quick.page("feedback/a")


def test_a_long_name_leaves_room_for_a_path_on_windows(quick):
    for _ in range(2):
        quick.grade({f"{'n' * 110}.ipynb": quick.notebook()})
    assert [len(student) for student in quick.column("score")] == [69]
