"""Each LMS, from its download and roster to the files that it takes back."""

import csv
import io
import re
import zipfile
from datetime import datetime, timezone
from pathlib import Path

import pytest

from grader.classroom.lms.download import find_students
from grader.classroom.lms.enrolment import enrol
from grader.classroom.lms.grades import Grade, GradeColumn
from grader.classroom.lms.roster_file import parse_roster
from grader.classroom.lms.systems import gradescope
from grader.classroom.lms.systems.base import local_time
from grader.classroom.lms.uploads import UPLOAD_FILES, feedback_zips, find_lms_column, import_files
from grader.errors import UsageError
from grader.submission.files import File


class Class:
    """A download, as its paths or a dict of their texts, and perhaps a roster."""

    def __init__(self, tree, roster=None, encoding="utf-8"):
        tree = tree if isinstance(tree, dict) else dict.fromkeys(tree, "")
        files = [File((*path.split("/"),), len(text), text.encode) for path, text in tree.items()]
        self.roster = roster and parse_roster(roster.encode(encoding), Path("roster.csv"))
        students = find_students(files, "total", self.roster)
        students = enrol(students, self.roster) if roster else students
        self.students = {student.key: student for student in students}

    def each(self, field):
        return {key: getattr(student, field) for key, student in self.students.items()}

    def work(self):
        return {
            key: "".join(f.read().decode() for f in fs) for key, fs in self.each("files").items()
        }

    def column(self, *scores, title="Total", chosen=None, several=False, comment=""):
        """Out of 4. The scores are in the students' order."""
        scores = [*scores, *[None] * len(self.students)]
        grades = [
            Grade(student, None if score == "excused" else score, score == "excused", comment)
            for student, score in zip(self.students.values(), scores, strict=False)
        ]
        return GradeColumn(find_lms_column(self.roster, title, chosen, several), 4, grades)

    def imported(self, *columns):
        """The rows of the import file, if there is one, and the notes."""
        uploads = import_files(self.roster, columns)
        assert set(uploads.files) <= set(UPLOAD_FILES)
        text = b"".join(uploads.files.values()).decode("utf-8-sig")
        return list(csv.reader(io.StringIO(text, newline=""))), " ".join(uploads.notes)

    def feedback(self):
        """Whose page each name in the zip holds."""
        uploads = feedback_zips(self.roster, [*self.students.values()], lambda s: s.key.encode())
        archives = [zipfile.ZipFile(io.BytesIO(content)) for content in uploads.files.values()]
        return {n: z.read(n).decode().splitlines()[-1] for z in archives for n in z.namelist()}


CANVAS = """\
Student,ID,Section,Total (5),Mean (6),Final Score
Points Possible,,,8,4,(read only)
"Lovelace, Ada",4021,A,,,
"Ray, Bob",4022,A,7,1,
Student 2,4023,A,,,
"""
ASSIGNMENT = ["lovelaceada_LATE_4021_901_total.py", "raybob_4022_902_total.py"]


def test_a_canvas_quiz_gives_each_student_their_own_id():
    names = ["lovelace_ada4021", "ray_bob4022", "_4024"]
    quiz = Class([f"{name}_question_77_90{n}_total.py" for n, name in enumerate(names)])
    assert quiz.each("lms_id") == {
        "lovelaceada_4021": "4021",
        "raybob_4022": "4022",
        "_4024": "4024",
    }
    assert set(quiz.each("late").values()) == {None}
    assert quiz.feedback() == {}


def test_the_roster_parts_a_quizs_id_from_a_name_that_ends_in_a_digit():
    quiz = Class(["student_24023_question_77_901_total.py"], CANVAS)
    assert quiz.imported(quiz.column(1))[0][2] == ["Student 2", "4023", "", "", "A", "2"]


def test_a_students_file_name_cant_make_it_a_quiz():
    room = Class(["raybob_4022_902_x4021_question_1_2_total.py"])
    assert room.each("lms_id") == {"raybob_4022": "4022"}


def test_canvas_finds_its_two_ids_in_each_feedback_name():
    room = Class([*ASSIGNMENT, "7_4023_903_total.py", "x_9_904_total.py"], CANVAS)
    ids = {key: re.findall(r"(?<![^_])\d+(?=_)", name) for name, key in room.feedback().items()}
    assert ids == {
        "lovelaceada_4021": ["4021", "901"],
        "raybob_4022": ["4022", "902"],
        "7_4023": ["4023", "903"],
    }


def test_two_who_claim_one_id_get_no_feedback_and_no_grade():
    room = Class([*ASSIGNMENT, "bob_4022_905_total.py"], CANVAS)
    assert list(room.feedback().values()) == ["lovelaceada_4021"]
    rows, notes = room.imported(room.column(1, 2, 3))
    assert [row[1] for row in rows[2:]] == ["4021"]
    assert "two grades for one column: raybob_4022" in notes


def test_an_anonymous_canvas_download_is_explained():
    room = Class(["anon_x7_901_total.py"])
    assert "The download is anonymous" in room.imported(room.column(1))[1]
    with pytest.raises(UsageError, match=r"anonymous.*leave out --roster"):
        Class(["anon_x7_901_total.py"], CANVAS)


@pytest.mark.parametrize("roster", [None, CANVAS])
@pytest.mark.parametrize("naming", ["title", "chosen"])
def test_a_column_that_canvas_skips_gets_a_note(roster, naming):
    room = Class(ASSIGNMENT, roster)
    _, notes = room.imported(room.column(1, **{naming: "Final Score"}))
    assert "won't import the column 'Final Score'" in notes


def test_a_column_that_canvas_lacks_gets_a_note():
    room = Class(ASSIGNMENT, CANVAS.replace("(read only)\n", "(read only)\n  \n"))
    assert room.imported(room.column(1))[1] == ""
    assert "will offer a new assignment" in room.imported(room.column(1, title="Mode"))[1]


def test_several_columns_erase_nothing():
    room = Class(ASSIGNMENT, CANVAS)
    rows, notes = room.imported(room.column(1, None), room.column("excused", 3, title="Mean"))
    assert [row[5:] for row in rows] == [
        ["Total (5)", "Mean (6)"],
        ["8", "4"],
        ["2", "EX"],
        ["7", "3"],
    ]
    assert "repeats roster.csv" in notes
    room = Class(ASSIGNMENT)
    rows, notes = room.imported(room.column(1, None), room.column(2, 3, title="Mean"))
    assert [row[1] for row in rows[2:]] == ["4021"]
    assert "could erase a grade: raybob_4022" in notes


GROUPS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 11,Ada Lovelace,Submitted for grading,R&D_1,,4.00
Participant 12,Bob Ray,Submitted for grading,R&D_1,,4.00
Participant 13,Cy Young,Submitted for grading,Default group,,4.00
Participant 14,Di Fox,No submission,Blue,,4.00
"""
TEAMS = {
    "Ramp;D 1_12_assignsubmission_file/total.py": "R",
    "Default group_assignsubmission_file/total.py": "D",
    "Gone_14_assignsubmission_file/total.py": "G",
}


@pytest.mark.parametrize("header", [None, "ID,Name,Stand,Gruppe,Bewertung,Bestwertung"])
def test_a_moodle_groups_work_is_each_members(header):
    room = Class(TEAMS, GROUPS.replace(GROUPS.splitlines()[0], header) if header else GROUPS)
    work = room.work()
    assert {id: work[key] for key, id in room.each("lms_id").items()} == {
        "11": "R",
        "12": "R",
        "13": "D",
        "": "G",
        "14": "",
    }
    rows, _ = room.imported(room.column(3, 3, 2, 1, chosen=header and "Bewertung"))
    assert [row[4] for row in rows[1:]] == ["3", "3", "2", ""]
    assert [name.split("_")[1] for name in room.feedback()] == ["12"]  # the group's number


def test_moodle_groups_with_one_name_go_to_a_person():
    room = Class(TEAMS | {"Ramp;D 1_13_assignsubmission_file/total.py": "X"}, GROUPS)
    assert room.students["Ramp;D 1_12"].doubt == "Several groups go by 'Ramp;D 1'."
    assert "Moodle has work of theirs" in room.students["Ada Lovelace_11"].doubt
    assert room.feedback() == {}


def test_without_a_worksheet_moodle_gets_nothing_for_an_id_may_be_a_groups():
    room = Class(TEAMS)
    assert room.feedback() == {}
    rows, notes = room.imported(room.column(1, 2, 3))
    assert rows == []
    assert "give its grading worksheet as --roster" in notes


def moodle(id=11, name="Ada Lovelace", status="Submitted for grading", text="", comment=""):
    sheet = io.StringIO()
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,"
    header += "Last modified (submission),Online text,Last modified (grade),Feedback comments"
    time = "Monday, 2 March 2026, 9:30 PM"
    row = [
        f"Participant {id}",
        name,
        "ada@example.edu",
        status,
        "",
        "8.00",
        time,
        text,
        "-",
        comment,
    ]
    csv.writer(sheet).writerows([header.split(","), row])
    folder = f"{name.replace('_', ' ')}_{id}_assignsubmission_file"
    return Class([f"{folder}/total.py"], sheet.getvalue())


@pytest.mark.parametrize(
    ("status", "late", "seconds"),
    [
        ("Submitted for grading - 2 days 3 hours late - Graded", True, 51 * 3600),
        ("Submitted for grading1 min 5 secs lateGraded", True, 65),
        ("Submitted for grading - late", True, None),
        ("Submitted for grading - Extension granted until: Friday, 6 March 2026", False, 0),
        ("Submitted for grading", False, None),
    ],
)
def test_moodles_lateness_is_data(status, late, seconds):
    (ada,) = moodle(status=status).students.values()
    assert (ada.late, ada.late_seconds) == (late, seconds)
    assert (ada.submitted_at, ada.notes) == (datetime(2026, 3, 2, 21, 30), [])


def test_a_moodle_draft_gets_a_note():
    (ada,) = moodle(status="Draft (not submitted)").students.values()
    assert ada.notes == ["Moodle has this as a draft, which was never submitted."]


def test_moodles_comment_is_text_and_replaces_only_its_own():
    room = moodle(comment="- See me.")
    rows, notes = room.imported(room.column(1, comment="<b> and x <= 1\nGood"))
    written = rows[1][-1]
    assert written.startswith(
        "<p>- See me.</p><p>Marks and feedback:<br>&lt;b&gt; and x &lt;<wbr>= 1<br>Good<br>"
    )
    assert "download a new worksheet" in notes
    again = moodle(comment=written)
    rows, _ = again.imported(again.column(1, comment="New"))
    assert rows[1][-1].startswith("<p>- See me.</p><p>Marks and feedback:<br>New<br>")


def test_a_students_text_stays_text_in_the_worksheet_and_the_zip():
    room = moodle(name="=Ada_12_x", text="=1+1")
    rows, _ = room.imported(room.column(1))
    assert [rows[1][1], *rows[1][-3:]] == ["'=Ada_12_x", "'=1+1", "-", ""]
    assert list(room.feedback()) == ["Ada 12 x_11_assignfeedback_file_feedback.html"]


def test_what_moodle_cant_take_is_told():
    room = moodle()
    assert "excuse them there by hand: Ada Lovelace_11" in room.imported(room.column("excused"))[1]
    rows, notes = room.imported(room.column(5))
    assert rows[1][rows[0].index("Grade")] == "8"  # Moodle would skip a 10
    assert "Above the maximum: Ada Lovelace_11" in notes
    room = Class(TEAMS, GROUPS)
    assert 'no "Feedback comments"' in room.imported(room.column(1, comment="Good"))[1]
    assert '"Email address"' in room.imported(room.column(1, several=True))[1]


def test_moodles_gradebook_joins_assignments_by_email():
    first, second = moodle(id=11), moodle(id=57)
    columns = first.column(1, several=True), second.column(2, title="Mean", several=True)
    rows, notes = second.imported(*columns)
    assert rows == [["Email address", "Total", "Mean"], ["ada@example.edu", "1", "2"]]
    assert "maxima: Total 4, Mean 4" in notes


BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 50 Score] |9"\t"Total [Total Pts: 10 Score] |123"
"Núñez"\t"José"\t"jn1"\t""\t"Needs Grading"
"Ray"\t"Bob"\t"bray"\t""\t"7.00"
"""  # noqa: E501
ATTEMPTS = ["HW_jn1_attempt_2026-03-02-09-30-00_total.py"]


def test_blackboards_download_in_utf16_gives_its_column():
    room = Class(ATTEMPTS, BLACKBOARD, "utf-16")
    assert room.each("name") == {"jn1": "José Núñez", "bray": "Bob Ray"}
    assert room.imported(room.column(3)) == (
        [["Username", "Total [Total Pts: 10 Score] |123"], ["jn1", "7.5"]],
        "",
    )
    with pytest.raises(UsageError, match=r"no column called 'Mean'.*\|123"):
        room.column(chosen="Mean")


def test_blackboard_without_a_roster_is_offered_a_new_column():
    room = Class(ATTEMPTS)
    rows, notes = room.imported(room.column(3))
    assert rows == [["Username", "Total"], ["jn1", "3"]]
    assert "new column of text" in notes


BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Total Points Grade <Numeric MaxPoints:8 Weight:5>,End-of-Line Indicator
#001,#ada,Lovelace,Ada,,#
#002,#wei,Li,Wei,,#
#003,#wl3,Li,Wei,,#
#,#bray,Ray,Bob,,#
"""  # noqa: E501
FOLDERS = {
    "index.html": "",
    "111-500 - Ada Lovelace - Mar 2, 2026 930 AM/total.py": "old",
    "111-500 - Ada Lovelace - Mar 2, 2026 1205 PM/total.py": "A",
    "111-500 - Ada Lovelace - Mar 2, 2026 1259 AM/util.py": "older",
    "112-500 - Wei Li - Mar 2, 2026 930 AM - hw - 2026.py": "W",
    "113-500 - wl3 Wei Li - Mar 2, 2026 930 AM/total.py": "W3",
    "114-500 - Bob Ray - Mar 2, 2026 930 AM.zip": "B",
}


def test_brightspace_takes_the_latest_attempt_whole():
    room = Class(FOLDERS)
    assert room.work() == {
        "Ada Lovelace_111": "A",
        "Wei Li_112": "W",
        "wl3 Wei Li_113": "W3",
        "Bob Ray_114": "B",
    }
    assert room.students["Ada Lovelace_111"].submitted_at == datetime(2026, 3, 2, 12, 5)
    assert room.students["Wei Li_112"].files[0].path == "hw - 2026.py"
    assert "give its export of grades as --roster" in room.imported(room.column(1))[1]


def test_brightspace_attempts_whose_dates_cant_be_read_go_to_a_person():
    room = Class([f"111-500 - Ada - {day} mars 2026 0930/total.py" for day in ("1er", "2")])
    assert room.each("doubt") == {"Ada_111": "Which of 2 attempts is the latest can't be told."}


def test_brightspaces_import_leaves_out_namesakes():
    room = Class(FOLDERS, BRIGHTSPACE)
    rows, notes = room.imported(room.column(1, 2, 3, 4))
    header = BRIGHTSPACE.splitlines()[0].split(",")
    assert rows == [
        [*header[:2], *header[4:]],
        ["#001", "#ada", "2", "#"],
        ["#003", "#wl3", "6", "#"],
        ["#", "#bray", "8", "#"],
    ]
    assert notes == "Not in the file for Brightspace, for want of their id there: Wei Li_112."
    rows, notes = room.imported(room.column(1, title="Mean"))
    assert rows[0][2] == "Mean Points Grade"
    assert "numeric item out of 4" in notes


GITHUB = """\
"identifier","github_username","github_id","name","group_name"
"s1","Ada","1","Ada Lovelace","Team Red"
"s2","x-ada","2","","Team Red"
"s3","","","",""
"","cy","4","",""
"""


def test_a_repository_is_its_owners_whatever_hyphens_the_names_have():
    names = ["hw-1-ada", "hw-1-x-ada", "hw-1-cy", "hw-1-y-cy"]
    room = Class([f"hw-1-submissions/{name}/total.py" for name in names], GITHUB)
    assert room.each("lms_id") == dict(
        zip([*names, "s3"], ["s1", "s2", "cy", "", "s3"], strict=True)
    )
    with pytest.raises(UsageError, match="Nobody"):
        Class(["hw-x-ada/total.py"], GITHUB)


def test_a_teams_repository_is_each_members():
    room = Class({"hw-team-red/total.py": "R"}, GITHUB)
    assert room.work() == {"s1": "R", "s2": "R", "s3": "", "cy": ""}


def test_a_lone_repository_is_no_wrapper():
    paths = ["total/exercise.yaml", "total/total.py", "mean/mean.py"]
    assert list(Class([f"all/hw-ada/exercises/{path}" for path in paths]).students) == ["hw-ada"]


METADATA = """\
---
submission_1:
  :submitters:
  - {":name": A. Lovelace, ":sid": 007, ":email": ada@example.edu}
  - :name: Bob Ray
    :sid:
    :email: bob@example.edu
  :created_at: &1 2026-03-02 09:30:00.123456000 -08:00
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess {score: 1}
submission_2:
  :submitters:
  - {":name": Cy Young, ":sid": "4023", ":email": cy@example.edu}
  :created_at: 2026-03-02 09:30:00.000000000 Z
"""
EXPORT = {f"assignment_9_export/submission_{n}/total.py": str(n) for n in (1, 2, 3)}


def exported(metadata=METADATA, roster=None):
    return Class(EXPORT | {"assignment_9_export/submission_metadata.yml": metadata}, roster)


def test_gradescopes_export_names_each_member_and_the_instant():
    room = exported()
    assert room.work() == {
        "submission_3": "3",
        "ada@example.edu": "1",
        "bob@example.edu": "1",
        "cy@example.edu": "2",
    }
    ada = room.students["ada@example.edu"]
    assert (ada.lms_id, ada.group) == ("007", "submission_1")
    assert ada.submitted_at == datetime(2026, 3, 2, 17, 30, tzinfo=timezone.utc)
    assert list(Class(EXPORT).students) == ["submission_1", "submission_2", "submission_3"]


def test_a_gradescope_student_number_is_not_a_canvas_id():
    roster = "Student,ID,SIS User ID,Section\nAda,1,007,A\nBob Ray,2,008,A\nDi,4023,009,A\n"
    room = exported(roster=roster)
    rows, _ = room.imported(room.column(None, 1, 2, 3))
    assert [(row[1], row[-1]) for row in rows[2:]] == [("1", "1"), ("2", "2")]


@pytest.mark.parametrize("metadata", ["", "[", "- a", "submission_1: {':submitters': [a]}"])
def test_damaged_metadata_is_refused(metadata):
    with pytest.raises(UsageError, match="not as Gradescope writes it"):
        exported(metadata)


def test_metadata_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(gradescope, "METADATA_MB", 0)
    with pytest.raises(UsageError, match="over 0 MB"):
        exported()


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Sep 5, 2026 1159\u202fPM", "2026-09-05 23:59:00"),
        ("Sep 5, 2026 111 AM", "2026-09-05 01:11:00"),
        ("Monday, March 2, 2026, 12:00 AM", "2026-03-02 00:00:00"),
        ("02 March 2026 1730", "2026-03-02 17:30:00"),
        ("02/03/2026 17:30", ""),
        ("Feb 30, 2026 930 AM", ""),
        ("-", ""),
    ],
)
def test_dates_in_words(text, time):
    assert local_time(text) == time
