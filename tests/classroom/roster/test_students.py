"""Who a file belongs to, with a roster and without."""

import pytest

from tests.classroom.support import complaint
from tests.classroom.tiny import ONE, TWO

pytestmark = pytest.mark.grading

ROSTER = "id,name,email\n007,Stüdent A,a@example.org\ns2,Student B,\ns3,Student B,b@example.org\n"
WORKSHEET = (
    "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)\n"
    'Participant {},Student B,b@example.org,,5.00,"Friday, 9 October 2026, 6:03 PM"\n'
    "Participant {},Student B,other@example.org,,5.00,-\n"
)
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (71)\n    Points Possible,,,,,5.00\n"
    '"B, Student",201,,b1,S,\n"B, Student",202,,b2,S,\n"Student, Test",999,,x,S,\n'
)


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/{ONE}.ipynb"


def test_files_are_matched_to_the_roster_and_never_guessed(quick):
    quick.do("roster", quick.file(ROSTER))
    names = ["astüdent_55_90_x.ipynb", "Student B.ipynb", "stranger.ipynb", "B@example.org/x.ipynb"]
    batch = quick.zip(dict.fromkeys(names, quick.notebook()))
    before = (quick.course / "gradebook.db").read_bytes()
    plan = quick.grade(batch, "--dry-run")
    assert (quick.course / "gradebook.db").read_bytes() == before
    assert not (quick.course / "submitted").exists()
    assert plan["run"] == ["007", "s3"]
    assert plan["unmatched"] == {
        "Student B.ipynb": "it may be s2 or s3, or a namesake",
        "stranger.ipynb": "nobody on the roster fits",
    }
    said = quick.do("grade", ONE, "--submissions", batch)
    assert said.index("007: astüdent_55_90_x.ipynb (new)") < said.index("Missing: s2.")
    assert quick.column("status", "score", "name") == {
        "007": "graded / 3 / Stüdent A",
        "s2": "missing /  / Student B",
        "s3": "graded / 3 / Student B",
    }
    assert "identical to that of Student B (s3)" in quick.page("report")
    # The name fits, but Canvas has given that student another number.
    assert quick.grade({"astüdent_56_91_x.ipynb": quick.notebook()}, lesson=TWO)["run"] == []


def test_canvas_namesakes_are_two_for_good(quick):
    quick.grade({"bstudent_201_90_x.ipynb": quick.notebook(1)})
    quick.grade({"bstudent_202_91_x.ipynb": quick.notebook(2)}, lesson=TWO)
    assert "Canvas list: 2, 0 new" in quick.do("roster", quick.file(CANVAS))
    assert quick.column("score") == {"bstudent": "1", "bstudent (202)": ""}
    assert quick.column("score", lesson=TWO) == {"bstudent": "", "bstudent (202)": "2"}


def test_moodle_namesakes_need_each_assignments_worksheet(quick):
    quick.do("roster", quick.file(WORKSHEET.format(11, 12)))
    batch = quick.zip({moodle("Student B", 21): quick.notebook(1)})
    assert len(quick.grade(batch)["unmatched"]) == 1
    quick.do("roster", quick.file(WORKSHEET.format(22, 21)))
    quick.grade(batch)
    assert quick.column("score") == {"b@example.org": "", "other@example.org": "1"}


def test_a_second_kind_of_list_finds_the_same_students_and_their_times(quick):
    quick.do("roster", quick.file("id,name\ns1,Student A\n"))
    quick.do("due", ONE, "2026-10-09 17:00")
    quick.grade({moodle("Student A", 11): quick.notebook()})
    worksheet = WORKSHEET.format(11, 12).replace("Student B", "Student A", 1)
    assert "1 new" in quick.do("roster", quick.file(worksheet))
    assert quick.column("late") == {"other@example.org": "", "s1": "by 1:03:00"}
    assert "1 new" in quick.do("roster", quick.file("id,name\ns9,Student A\n"))
    # The same number under another name is another assignment's, or another site's.
    assert quick.grade({moodle("Student C", 11): quick.notebook(0)})["run"] == []


def test_without_a_roster_namesakes_never_share_a_row(quick):
    names = [moodle("a", 7), moodle("a", 8), moodle("b", 9), "c.ipynb", "c (1).ipynb", "C.ipynb"]
    batch = quick.zip(dict.fromkeys([*names, "d?.ipynb"], quick.notebook()))
    students = quick.grade(batch)["run"]
    assert students[:-1] == ["C", "a (7)", "a (8)", "b", "c (1)", "c (2)"]
    assert quick.grade(batch)["run"] == []
    assert quick.grade({moodle("b", 10): quick.notebook()})["run"] == ["b (10)"]
    # A file that is named after a row is a new submission for it.
    mended = dict.fromkeys(["a (8).ipynb", f"{students[-1]}.ipynb"], quick.notebook(1))
    assert quick.grade(mended)["run"] == ["a (8)", students[-1]]


def test_a_folder_with_one_student_in_it_may_be_the_courses_own(quick):
    (folder := quick.course / "submitted" / "a").mkdir(parents=True)
    (folder / "draft.ipynb").write_bytes(quick.notebook(double=None))
    (folder / "final.ipynb").write_bytes(quick.notebook())
    quick.grade(folder.parent)
    assert quick.column("score") == {"a": "3"}


def test_blackboards_attempts_are_one_student_and_the_last_counts(quick):
    name = "Lab_1_{}_attempt_2026-10-{}-14-03-22_01_one.ipynb"
    first = {name.format(student, "09"): quick.notebook(3) for student in ("101", "a_b", "c_b")}
    quick.grade(first | {name.format("101", 11): quick.notebook(1)})
    assert quick.grade({name.format("101", 10): quick.notebook(2)})["run"] == []
    assert list(quick.column("score").values()) == ["1", "3", "3"]


def test_blackboards_usernames_may_hold_underscores(quick):
    quick.do(
        "roster", quick.file("Last Name\tFirst Name\tUsername\nA\tS\tb\nB\tS\ta_b\n", "utf-16")
    )
    batch = {"Lab_1_a_b_attempt_2026-10-09-14-03-22_x.ipynb": quick.notebook()}
    assert quick.grade(batch)["run"] == ["a_b"]


def test_canvas_anonymous_links_and_late_work(quick):
    quick.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    own_zip = quick.zip({"work/x.ipynb": quick.notebook(2)}).read_bytes()
    first = {"anon_Ab3xZ_4567_x.ipynb": quick.notebook(1), "a_123_link.html": ""}
    quick.grade({"anon_Ab3xZ_4600_x-1.ipynb": quick.notebook(3), "b_LATE_5_91_work.zip": own_zip})
    quick.grade(first)
    assert quick.column("status", "score", "late", "penalty") == {
        "a": "no notebook /  /  / ",
        "anon_Ab3xZ": "graded / 3 /  / ",
        "b": "graded / 2 / yes / 2",
    }
    assert "A link or some text was handed in" in quick.column("notes")["a"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ROSTER.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        ("Class list,,\n\n" + ROSTER.replace("id,", " Student ID ,") + ",,\n", "utf-8-sig"),
        ("E-mail\tSurname\tFirst name\tID\n\tA\tStüdent\t007\n", "utf-16"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*was read as")
def test_a_roster_is_read_as_spreadsheets_save_it(tmp_path, text, encoding):
    from mnistlab.classroom.roster.class_list import read_class_list

    (tmp_path / "class.csv").write_bytes(text.encode(encoding))
    first = read_class_list(tmp_path / "class.csv").entries[0]
    assert (first.ids, first.name) == (["007"], "Stüdent A")


def test_a_bad_roster_is_refused_whole(quick):
    for text, reason in [
        ("", "is empty"),
        ("s1,Student A,a@example.org\n", "no header row"),
        ("id,name\n", "lists no students"),
        (ROSTER + "S2,Student C,\n", "line 5: s2 is also at"),
        (ROSTER + ",Student C,\n", "line 5 has no id"),
        (ROSTER + "Total: 3,,\n", "no name and no email"),
        (ROSTER + "2.02E+11,Student C,\n", "Format its column as text"),
        (ROSTER + "s4,C, Student,c@example.org\n", "more fields"),
        (ROSTER + 's4,"Student C,\ns5,Student D,\n', "unexpected end"),
        ("PK\x03\x04", "workbook"),
    ]:
        assert reason in complaint("roster", quick.course, quick.file(text))
    assert "3 new" in quick.do("roster", quick.file(ROSTER))
