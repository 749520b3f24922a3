"""Nothing that a teacher ordinarily does changes a mark in silence."""

import shutil

import nbformat
import pytest

import mnistlab
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import GRADED, TIMED_OUT, NotGraded
from mnistlab.classroom.reports.sheet import Mark, Question, Row, Sheet
from tests.classroom.support import cell, complaint, nbgrader, write_table
from tests.classroom.tiny import ONE, RIGHT, WRONG

pytestmark = pytest.mark.grading


def time_out(*arguments):
    raise NotGraded(TIMED_OUT, "Too slow.")


def test_a_replaced_notebook_never_wins(quick):
    first = quick.zip({"a.ipynb": quick.notebook(1)})
    quick.grade(first)
    assert quick.grade({"a.ipynb": quick.notebook(3)})["changed"] == {"a": [1, 3]}
    for options in ([], ["--force"]):
        assert "later notebook" in quick.grade(first, *options)["found"][0]["outcome"]
        assert quick.column("score") == {"a": "3"}
    assert [it.read_bytes() for it in quick.course.glob("replaced/a/*")] == [quick.notebook(1)]

    quick.grade({"a.ipynb": b"{"})
    assert quick.column("score") == {"a": "3"}
    assert "Another upload was left out" in quick.page("report")


def test_marks_by_hand_stay_only_with_the_text_that_earned_them(quick):
    quick.grade(dict.fromkeys(["a.ipynb", "b.ipynb"], quick.notebook(1)))
    old_table = quick.answers()
    quick.mark({"a": 1.5, "b": 2})
    with Course(quick.course).gradebook() as gradebook:
        gradebook.find_grade("halve-check", ONE, ONE, "b").manual_score = 0.5
        gradebook.db.commit()
    quick.do("report")
    assert "halve: marked by your teacher (0.5 of 2)" in quick.page("feedback/b")

    quick.grade({"a.ipynb": quick.notebook(1, why="New."), "b.ipynb": quick.notebook(3)})
    assert quick.column("why", "final") == {"a": "awaiting teacher / ", "b": "2 / 5"}
    assert "Worth 1.5" not in quick.page("feedback/a")
    assert "your mark was withdrawn: 1.5" in quick.page("report")
    assert "Worth 1.5" in quick.page("report")

    stale = write_table(quick.scratch(".csv"), [old_table[0] | {"mark": 2}])
    assert "was left out" in quick.do("written", ONE, "--from", stale)
    assert quick.column("why")["a"] == "awaiting teacher"


def test_only_changed_tests_call_for_regrading(quick, monkeypatch):
    quick.grade({"a.ipynb": quick.notebook(1)})
    source = nbformat.read(quick.path("source"), as_version=4)
    source.cells[0].source += "."
    source.cells[3].source += "  # A comment."
    nbformat.write(source, quick.path("source"))
    quick.do("release", ONE, "--force")
    monkeypatch.setattr(mnistlab, "__version__", "99")
    assert quick.grade({"b.ipynb": quick.notebook(3)})["run"] == ["b"]
    assert quick.column("score") == {"a": "1", "b": "3"}

    quick.edit("halve-check", "assert halve(4) == 2")
    assert "with these tests: 2" in quick.do("release", ONE, "--force")
    assert "a goes from 1 to 3" in quick.do("grade", ONE)


def test_a_file_beside_the_lesson_counts_only_once_it_is_released(quick):
    module = quick.path("source").with_name("helpers.py")
    module.write_text("LIMIT = 1")
    quick.do("release", ONE, "--force")
    quick.grade({"a.ipynb": quick.notebook()})
    module.write_text("LIMIT = 2")
    assert "helpers.py has changed" in complaint("grade", quick.course, ONE)
    assert "with these tests: 1" in quick.do("release", ONE, "--force")


def test_a_failed_second_run_keeps_the_marks(quick, monkeypatch):
    quick.grade({"a.ipynb": quick.notebook()})
    monkeypatch.setattr("mnistlab.classroom.marking.grader.run_steps", time_out)
    assert "a keeps their marks" in quick.do("grade", ONE, "--force")
    shutil.rmtree(quick.course / "autograded")
    shutil.rmtree(quick.course / "reports")
    quick.do("report")
    assert quick.column("status", "score") == {"a": "graded / 3"}
    assert quick.answers() == []  # Rather than a blank answer, which would be given 0.


def test_a_notebook_that_timed_out_can_be_marked_by_hand(quick, monkeypatch):
    monkeypatch.setattr("mnistlab.classroom.marking.grader.run_steps", time_out)
    quick.grade({"a.ipynb": quick.notebook(why="=Mine.")})
    assert quick.answers()[0]["answer"] == "'=Mine."
    quick.mark({"a": "1,5"})
    assert quick.column("status", "score", "why", "final") == {"a": "timed out /  / 1.5 / "}
    with Course(quick.course).gradebook() as gradebook:
        for name in ("double-check", "halve-check"):
            gradebook.find_grade(name, ONE, ONE, "a").manual_score = 1
        gradebook.db.commit()
    quick.do("report")
    assert quick.column("status", "final") == {"a": "graded / 3.5"}


def test_a_table_of_marks_goes_in_whole_and_undoes_nothing(quick):
    quick.grade(dict.fromkeys(["007.ipynb", "b.ipynb"], quick.notebook()))
    first, second = quick.answers()

    def command(*rows):
        return "written", quick.course, ONE, "--from", write_table(quick.scratch(".csv"), rows)

    good = first | {"student": 7, "mark": 1}
    for mark, reason in [(3, "more than the 2 points"), (-1, "not a number"), ("nan", "not a num")]:
        assert reason in complaint(*command(good, second | {"mark": mark}))
    assert "earlier row" in complaint(*command(good, good))
    quick.mark({"b": 2})
    assert quick.column("why") == {"007": "awaiting teacher", "b": "2"}
    assert "--force" in complaint(*command(second | {"mark": 1}))
    quick.do("written", *command(second, good)[2:])
    assert quick.column("why") == {"007": "1", "b": "2"}
    assert "(it was 2)" in quick.do("written", *command(second | {"mark": 0})[2:], "--force")
    assert "exists already" in complaint("written", quick.course, ONE, "--to", command(good)[-1])


def test_answers_outside_their_cells_are_graded_and_shown(quick):
    everything = "import math\nHALF = 0.5\ndef twice(x): return 2 * x\n"
    everything += "def double(x): return twice(x)\ndef halve(x): return math.prod([x, HALF])"
    text = nbformat.v4.new_markdown_cell("My own words.")
    quick.grade(
        {
            "again.ipynb": quick.notebook(0, after={"halve": cell(RIGHT["halve"])}),
            "below.ipynb": quick.notebook(3, after={"why": cell(WRONG["halve"])}),
            "bottom.ipynb": quick.notebook(
                double=None, halve=None, after={"why": cell(everything)}
            ),
            "top.ipynb": quick.notebook(0, halve=None, after={"double": cell(RIGHT["halve"])}),
            "words.ipynb": quick.notebook(why=None, after={"why": text}),
        }
    )
    scores = {"again": "2", "below": "3", "bottom": "3", "top": "2", "words": "3"}
    assert quick.column("score") == scores
    for student, shown, note in [
        ("again", "x / 2", "defined again before its test"),
        ("below", "x / 2", "Its own cell was graded"),
        ("bottom", "math.prod", "defined outside its own cell"),
        ("words", "My own words.", "taken into that answer"),
    ]:
        page = quick.page(f"feedback/{student}")
        assert (shown in page, note in page, "x // 2" in page) == (True, True, False)
        assert note in quick.page("report")
    with Course(quick.course).gradebook() as gradebook:
        assert gradebook.find_grade("why", ONE, ONE, "words").needs_manual_grade
        assert gradebook.find_comment("why", ONE, ONE, "words").comment is None


def test_a_pasted_reference_is_listed_and_a_shared_one_liner_is_not(quick):
    pasted = 'def double(x):\n    "Mine."\n    result = TWO*x  # Honest.\n    return result'
    one_line = "def halve(x):\n    return x / TWO"
    quick.edit("why", f"### BEGIN SOLUTION\n{'Many words. ' * 20}\n### END SOLUTION")
    quick.grade(
        {"a.ipynb": quick.notebook(double=pasted, halve=one_line, why="Many words.\n" * 20)}
    )
    assert "line for line: double, why.<" in quick.page("report")


def test_due_dates_extensions_and_penalties(quick):
    quick.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    quick.do("roster", quick.file("id,name\na,A\nb,B\nc,C\n"))
    extension = "due", quick.course, ONE, "2026-10-12 17:00", "--student", "b"
    assert "no due date" in complaint(*extension)
    quick.do("due", ONE, "2026-10-08 17:00")
    quick.do("due", *extension[2:])
    quick.do("due", ONE, "2026-10-09 17:00")
    name = "Lab_{}_attempt_2026-10-10-18-00-00_x.ipynb"
    quick.grade(dict.fromkeys([name.format("a"), name.format("b"), "c.ipynb"], quick.notebook()))
    quick.grade({name.format("a").replace("-00_x", "-01_x"): quick.notebook(2)})
    quick.mark(dict.fromkeys("abc", 1))
    assert quick.column("due", "late", "penalty", "final") == {
        "a": "2026-10-09 17:00:00 / by 1 day, 1:00:01 / 3 / 0",
        "b": "2026-10-12 17:00:00 /  /  / 4",
        "c": "2026-10-09 17:00:00 / unknown /  / 4",
    }
    with Course(quick.course).gradebook() as gradebook:
        assert gradebook.find_submission(ONE, "a").late_submission_penalty == 3
    quick.do("due", ONE, "2026-10-09 16:00", "--student", "a", "--handed-in")
    quick.grade({name.format("a"): quick.notebook()})
    assert quick.column("late", "final")["a"] == " / 3"
    assert "one student" in complaint(*extension[:-1], "nobody")


@pytest.mark.parametrize(("asked", "shown"), [(-2, " / 4"), (1.5, "1.5 / 2.5"), (99, "4 / 0")])
def test_a_penalty_is_never_a_bonus_and_never_more_than_the_marks(quick, asked, shown):
    quick.configure(
        "from nbgrader.plugins import LateSubmissionPlugin\n"
        "class Fixed(LateSubmissionPlugin):\n"
        f"    late_submission_penalty = lambda *arguments: {asked}\n"
        "c.AssignLatePenalties.plugin_class = Fixed"
    )
    quick.do("due", ONE, "2026-10-09 17:00")
    quick.grade({"Lab_a_attempt_2026-10-10-18-00-00_x.ipynb": quick.notebook()})
    quick.mark({"a": 1})
    assert quick.column("penalty", "final") == {"a": shown}


def test_a_final_mark_has_a_floor_of_zero():
    # In Formgrader a mark can be lowered after its penalty was worked out.
    row = Row("a", GRADED, {"double": Mark(1, None)}, penalty=3)
    assert Sheet(ONE, [Question("double", "double-check", 2, False)], [row]).final(row) == 0


def test_what_fails_only_here_costs_no_mark(small):
    hidden = "### BEGIN HIDDEN TESTS\nimport numpy\nnumpy.log(0)\nassert halve(3) == 1.5\n"
    small.edit("halve-check", hidden + "### END HIDDEN TESTS")
    small.do("release", ONE)
    needs_setup = "def double(x):\n    return math.prod([TWO, x])"
    notebook = nbformat.reads(small.notebook(double=needs_setup).decode(), as_version=4)
    above = "from google.colab import drive\ndrive.mount('x')\n%matplotlib no_such_backend\n"
    notebook.cells[1].source = above + notebook.cells[1].source
    noisy = "def double(x):\n    import sys\n    print('Hm', file=sys.stderr)\n    return 2 * x"
    small.grade({"a.ipynb": nbformat.writes(notebook), "b.ipynb": small.notebook(double=noisy)})
    assert small.column("score") == {"a": "3", "b": "2"}
    assert "`from google.colab import drive` failed" in small.column("notes")["a"]
    assert "`%matplotlib` failed" in small.column("notes")["a"]
    assert "printed to standard error" in small.page("feedback/b")


def test_a_typo_in_a_test_is_not_released(small):
    released = small.path("release").read_bytes()
    small.edit("double-check", "assert dubble(3) == 6")
    reason = complaint("release", small.course, ONE)
    assert ("double-check gave 0 of 1" in reason, "dubble" in reason) == (True, True)
    assert small.path("release").read_bytes() == released


def test_nbgraders_own_command_agrees(small):
    moved = small.notebook(halve=None, after={"why": cell(RIGHT["halve"])})
    small.grade({"a.ipynb": moved})
    small.mark({"a": 1})
    before = small.reports()
    # An assignment that is no lesson stays nbgrader's own affair.
    for folder in ("source/other", "submitted/a/other"):
        (small.course / folder).mkdir()
        shutil.copy(small.path("source"), small.course / folder / "part.ipynb")
    nbgrader(small.course, "generate_assignment", "other")
    with pytest.raises(AssertionError, match="would run it with your rights"):
        nbgrader(small.course, "autograde", "other")
    nbgrader(small.course, "autograde", ONE, "--force")
    nbgrader(small.course, "autograde", "other", "--GradeLesson.unconfined=True")
    small.do("report")
    assert small.reports() == before
    with Course(small.course).gradebook() as gradebook:
        assert [gradebook.find_submission(it, "a").score for it in (ONE, "other")] == [4, 3]
