"""What Moodle's worksheet knows that we don't: due times, statuses and a teacher's comments."""

import html
import re
from pathlib import Path

import pytest
from graded_folders import SUMS, finals, graded_folder

from grader.classroom.lms.download import find_students
from grader.classroom.lms.enrolment import enrol
from grader.classroom.lms.roster_file import parse_roster
from grader.classroom.lms.systems.moodle_comments import with_comment
from grader.classroom.records import NOTHING_HANDED_IN
from grader.submission.files import File

HEADER = "Identifier;Full name;Status;Due date;Last modified (submission)\n"
DAILY = "due: 2026-03-02 23:59\nzone: Europe/Paris\npenalty: 1 point per day\n"


def enrolled(worksheet, *handed_in):
    files = [File((f"{who}_assignsubmission_file", "total.py"), 0, bytes) for who in handed_in]
    return enrol(find_students(files, "total"), parse_roster(worksheet.encode(), Path("w.csv")))


def march(day, clock="11:59 PM"):
    return f"Monday, {day} March 2026, {clock}"


@pytest.mark.parametrize(
    ("status", "due", "submitted", "policy", "penalty"),
    [
        ("", march(5), march(4), DAILY, 0),
        (" - 5 hours late", march(4), march(5, "4:59 AM"), DAILY, 1),
        (" - 5 hours late", march(1), march(2, "4:59 AM"), DAILY, 1),  # an earlier section
        (" - 5 hours late", march(1), march(2, "4:59 AM"), DAILY.replace("03-02", "03-03"), 0),
        (" - 30 secs late", march(2), march(2), DAILY, 1),
        (" - 30 secs late", march(2), march(2), DAILY + "extensions: {Ada: 1 hour}", 0),
        (" - 5 mins 9 secs late", march(2), march(3, "12:04 AM"), DAILY + "grace: 5 min", 1),
        ("", march(6), march(6), DAILY + "extensions: {Ada: 1 day}", 0),
        (f" - Extension granted until: {march(4)}", march(2), march(4), DAILY, 0),
        ("", march(5), march(4), DAILY + "submitted: {Ada: 2026-03-06 08:00}", 1),
    ],
)
def test_each_students_own_due_time(tmp_path, status, due, submitted, policy, penalty):
    rows = f"Participant 1;Ada;Submitted for grading{status};{due};{submitted}\n"
    rows += f"Participant 2;Bob;No submission;{march(2)};-\n"
    (tmp_path / "late.yaml").write_text(policy)
    graded_folder(tmp_path, [(each, 6) for each in enrolled(HEADER + rows, "Ada_1")], [SUMS])
    assert finals(tmp_path)["Ada_1"].penalty == penalty


@pytest.mark.parametrize("status", ["No submission", "Reopened - 30 days late"])
def test_work_that_the_worksheet_has_no_time_for_has_no_final_score(tmp_path, status):
    (ada,) = enrolled(f"{HEADER}Participant 1;Ada;{status};;{march(30)}\n", "Ada_1")
    (tmp_path / "late.yaml").write_text(DAILY)
    assert finals(graded_folder(tmp_path, [(ada, 6)], [SUMS]))["Ada_1"].state == "lateness_unknown"


def test_a_translated_worksheet_still_shows_who_has_work_and_who_may_be_late():
    time = "Montag, 2. März 2026, 10:00"
    worksheet = f"""\
ID;Name;E-Mail;Status;Bewertung;Bestwertung;Geändert (Abgabe);Geändert (Bewertung);Kommentar
Teilnehmer/in1;Ada;a@x.de;Abgegeben -  - ;;10,00;{time};-;Gut - 2 Fehler
Teilnehmer/in2;Bob;b@x.de;Abgegeben - 2 Tage verspätet -  - ;;10,00;{time};-;
Teilnehmer/in3;Cy;c@x.de;Erneut geöffnet -  - ;;10,00;{time};-;
Teilnehmer/in4;Di;d@x.de;Keine Abgabe -  - ;;10,00;-;-;
"""
    ada, bob, cy, di = enrolled(worksheet, "Ada_1", "Bob_2")
    assert (ada.email, ada.time_doubt, di.doubt) == ("a@x.de", "", NOTHING_HANDED_IN)
    assert "not in English" in bob.time_doubt and "Moodle has work of theirs" in cy.doubt


def exported(cell):
    """The text of a comment, as Moodle puts it into the next worksheet."""
    return html.unescape(re.sub(r"<[^>]*>", "", cell.replace("</p>", "   ")))


@pytest.mark.parametrize(
    "typed", ["while i<n: x &= 1", "<p>Hi</p>", "a &lt; b; =1", "<class 'int'>"]
)
@pytest.mark.parametrize("ours", ["", "Score: 1 of 2.\nEssay: x<y,    twice"])
def test_a_teachers_comment_survives_any_number_of_uploads(typed, ours):
    cell = with_comment(f"{typed}   See me.   ", ours)
    assert exported(cell).startswith(f"{typed}   See me.   ")
    assert with_comment(cell, ours) == cell
    assert with_comment(exported(cell), "New.") == with_comment(f"{typed}   See me.   ", "New.")


@pytest.mark.parametrize(("old", "new"), [("]</p>", "]</p><p>See me.</p>"), ("Weak.", "See me.")])
def test_what_a_teacher_typed_below_or_into_our_comment_is_kept(old, new):
    edited = with_comment("", "Score: 1.5 of 2.\nWeak.").replace(old, new)
    shown = exported(with_comment(exported(edited), "Score: 2 of 2."))
    assert re.fullmatch(r"See me\.   Marks and feedback:Score: 2 of 2\.\[ref \w+\]   ", shown)


def test_a_comment_from_the_released_version_loses_its_score_and_no_other_word():
    old = "Hello.   Marks and feedback:Score: 9 - 1 for lateness = 8 of 10.Same. See me.   "
    shown = exported(with_comment(old, "Score: 9 of 10.\nSame."))
    assert shown.startswith("Hello.   See me.   Marks and feedback:Score: 9 of 10.Same.")


@pytest.mark.parametrize(
    ("status", "due"), [("", march(4)), (f" - Extension granted until: {march(4)}", march(2))]
)
def test_more_time_for_the_class_holds_though_one_student_had_it_already(tmp_path, status, due):
    rows = f"Participant 1;Ada;Submitted for grading - 1 day late;{march(2)};{march(3)}\n"
    rows += f"Participant 2;Bob;No submission;{march(2)};-\n"
    rows += f"Participant 3;Cy;No submission{status};{due};-\n"
    (tmp_path / "late.yaml").write_text(DAILY.replace("03-02", "03-04"))
    graded_folder(tmp_path, [(each, 6) for each in enrolled(HEADER + rows, "Ada_1")], [SUMS])
    assert finals(tmp_path)["Ada_1"].score == 6
