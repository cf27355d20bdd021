"""Rosters in, spreadsheets out."""

import csv
import io

import pytest

from grader.classroom.cells import inert, number
from grader.classroom.lms.enrolment import enrol
from grader.classroom.lms.grades import Grade, GradeColumn
from grader.classroom.lms.roster_file import read_roster
from grader.classroom.lms.uploads import find_lms_column, import_files
from grader.classroom.records import Student
from grader.errors import UsageError
from grader.submission.files import File

FILE = File(("total.py",), 0, bytes)
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Total (5512),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Lovelace, Ada",4021,007,ada@example.edu,A,5,,
"Núñez, José",4022,008,jn@example.edu,B,4,3,
"Ray, Bob",4023,009,bob@example.edu,B,4,3,
"""
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Ada Lovelace,Submitted for grading - 2 days late,,100.00,-,"two
lines, ""quoted"" too"
Participant 12,José Núñez,Submitted for grading,,100.00,-,
Participant 13,Bob Ray,No submission,40.00,100.00,"Monday, 2 March 2026, 9:00 AM",
"""


@pytest.fixture
def roster(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "roster.csv")

    return read


def cells(content, delimiter=","):
    text = content.decode("utf-8-sig") if isinstance(content, bytes) else content
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def lms_file(roster, students, *scores, column=None):
    grades = [Grade(student, score) for student, score in zip(students, scores, strict=False)]
    target = find_lms_column(roster, "Total", column)
    (content,) = import_files(roster, [GradeColumn(target, 3, grades)]).files.values()
    return content


@pytest.mark.parametrize("delimiter", ",;\t")
def test_canvas_gets_graded_students_only_on_its_own_scale(roster, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["Autumn term"], [], *cells(CANVAS), []])
    listed = roster(text.getvalue(), "utf-8-sig")
    students = enrol(
        [Student("x_4021", lms="canvas", lms_id="4021"), Student("jose_nunez")], listed
    )
    assert [(each.key, each.doubt) for each in students[2:]] == [
        ("raybob_4023", "Nothing was handed in.")
    ]
    assert cells(lms_file(listed, students, 2, 0)) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Total (5512)"],
        ["Points Possible", "", "", "", "", "10"],
        ["Lovelace, Ada", "4021", "007", "ada@example.edu", "A", "6.67"],
        ["Núñez, José", "4022", "008", "jn@example.edu", "B", "0"],
    ]


def test_canvas_without_a_roster():
    students = [Student("ada_7", lms="canvas", lms_id="7"), Student("anon_x", lms="canvas")]
    assert cells(lms_file(None, students, 2.5, 3))[1:] == [
        ["Points Possible", "", "", "", "", "3"],
        ["ada_7", "7", "", "", "", "2.5"],
    ]


def test_moodles_worksheet_changes_only_in_its_grades(roster):
    listed = roster(MOODLE, "utf-8-sig")
    handed_in = [
        Student("a", "Ada Lovelace", "moodle", "11", files=[FILE]),
        Student("j", "Jose Nunez", "moodle", "12", files=[FILE]),
        Student("group", "Team Red", "moodle", "13", files=[FILE]),  # not participant 13
    ]
    students = enrol(handed_in, listed)
    assert [student.late for student in students] == [True, False, None, None]
    assert students[2].notes == ["Matches nobody on the roster."]
    expected = cells(MOODLE)
    expected[1][3], expected[2][3] = "100", "33.33"
    expected[1][-1] = '<p>two</p><p>lines, "quoted" too</p>'  # Moodle imports it as HTML
    assert cells(lms_file(listed, students, 3, 1, 3)) == expected


def test_a_translated_worksheet_needs_its_column_named(roster):
    listed = roster(
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert\n"
        "Teilnehmer/in11;Ada Lovelace;Zur Bewertung abgegeben;;10,00;-\n"
    )
    students = enrol([Student("a", "Ada Lovelace", "moodle", "11", files=[FILE])], listed)
    assert students[0].late is None
    with pytest.raises(UsageError, match=r"--column.*Bewertung"):
        lms_file(listed, students, 1)
    assert cells(lms_file(listed, students, 1, column="Bewertung"), ";")[1][3] == "3,33"


@pytest.mark.parametrize("text", [MOODLE.replace("100.00", "Pass"), CANVAS.replace("10.00", "n/a")])
def test_points_that_cant_be_read_are_refused(roster, text):
    with pytest.raises(UsageError, match="grade the assignment in points"):
        find_lms_column(roster(text), "Total", None)


def test_matching_never_guesses(roster):
    listed = roster("Last Name,First Name,Username\nLi,Wei,wl1\nLi,Wei,wl2\nRay,Bob,bray\n")
    students = enrol([Student("wei li"), Student("BRay"), Student("bob.ray")], listed)
    assert students[0].notes == ["Matches several people on the roster."]
    assert {each.key: each.doubt for each in students[1:]} == {
        "BRay": "BRay and bob.ray are the same person on the roster.",
        "bob.ray": "BRay and bob.ray are the same person on the roster.",
        "wl1": "The work filed as wei li could be theirs or a namesake's.",
        "wl2": "The work filed as wei li could be theirs or a namesake's.",
    }


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (CANVAS, "cp1252", "CSV UTF-8"),
        ("", "utf-8", "no header"),
        ("Student,ID\n", "utf-8", "lists no students"),
        ("a,b\n1,2\n", "utf-8", "no header"),
        (CANVAS, "utf-8", "Nobody in .* matches a submission, such as 'zed'"),
        (CANVAS.replace("4022", "4021"), "utf-8", "gives the id 4021 to Lovelace, Ada and Núñez"),
    ],
)
def test_a_roster_that_cant_be_used_says_why(roster, text, encoding, message):
    with pytest.raises(UsageError, match=message):
        enrol([Student("zed")], roster(text, encoding))


def test_names_stay_text_in_a_spreadsheet():
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1", "\t=1", "\x1b[2J", "O'Neil-Ray"]
    assert list(map(inert, names)) == [
        *("'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1", "a;'=1", "\\t=1", "\\x1b[2J", "O'Neil-Ray")
    ]
    assert [number(0.1 + 0.2), number(3.0), number(None)] == ["0.3", "3", ""]


def test_blind_marking_in_moodle(roster):
    listed = roster("Identifier,Status,Grade,Maximum Grade\nParticipant 11,Submitted,,6.00\n")
    students = enrol([Student("Participant_11", "Participant", "moodle", "11")], listed)
    assert cells(lms_file(listed, students, 1))[1] == ["Participant 11", "Submitted", "2", "6.00"]
