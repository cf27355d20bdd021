"""No grade or page goes to anyone who is not certain, and nobody's work passes for missing."""

from pathlib import Path

import pytest
from graded_folders import SUMS, finals, graded_folder, table

from grader.classroom.identity import NUMBER, Directory, Identity
from grader.classroom.lms.class_list import read_class_list
from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.classroom.term.book import GradebookOptions, write_gradebook
from grader.errors import UsageError
from grader.exercise import Exercise, Settings
from grader.submission.files import File

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,One (5),Two (6)
Points Possible,,,,,6,6
"Lovelace, Ada",4021,007,ada,A,,
"Ray, Bob",4022,008,bray,A,,
"Young, Cy",1,009,cy,A,,
"""
WORKSHEET = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"


class Term:
    def __init__(self, root):
        self.root, self.folders = root, []

    def saved(self, name, text):
        if text:
            (self.root / name).write_text(text, encoding="utf-8")
        return self.root / name if text else None

    def students(self, tree, roster=None, groups=None, title="One"):
        tree = tree if isinstance(tree, dict) else dict.fromkeys(tree, "")
        files = [File((*path.split("/"),), 1, text.encode) for path, text in tree.items()]
        paths = self.saved("roster.csv", roster), self.saved("groups.csv", groups)
        listed = read_class_list(title, *paths, None, None)
        exercise = Exercise(Path("total"), Settings(title, files="essay.md"))
        return {student.key: student for student in listed.students(exercise, files)}

    def grade(self, name, tree, roster=None):
        """Everyone whose work is clear gets 6 of 6."""
        students = self.students(tree, roster, title=name).values()
        scores = [(student, None if student.doubt else 6) for student in students]
        stored = {"roster": (roster or "").encode(), "roster_path": "roster.csv"}
        self.folders.append(graded_folder(self.root / name, scores, [SUMS], **stored))

    def join(self, roster=None, **options):
        out, roster = self.root / "term", self.saved("now.csv", roster)
        options = GradebookOptions(
            self.folders, out, missing_as_zero=True, roster=roster, **options
        )
        self.said = "\n".join(write_gradebook(options))
        rows = table(out / "gradebook.csv").items()
        return {key: [row[folder.name] for folder in self.folders] for key, row in rows}


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def worksheet(*people):
    rows = (
        f"Participant {id},{name},{email},Submitted for grading,,6.00\n"
        for id, name, email in people
    )
    download = [f"{name}_{id}_assignsubmission_file/total.py" for id, name, _ in people]
    return download, WORKSHEET + "".join(rows)


@pytest.mark.parametrize("roster", [None, CANVAS])
@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["team_1_4021_998877_total.py"], ["4021"]),
        (["team_1_LATE_4021_998877_total.py"], ["4021"]),
        (["team_101_4021_9001_total.py", "team_102_4022_9002_total.py"], ["4021", "4022"]),
        (["cs_2026_4021_998877_total.py", "red_4022_998878_total.py"], ["4021", "4022"]),
        (["raybob_4022_998877_4021_998878_total.py"], ["4022"]),  # Bob chose that file's name
        (["youngcy_1_901_2_total.py"], ["1"]),
    ],
)
def test_numbers_in_a_canvas_name_are_not_taken_for_the_users_id(term, roster, names, ids):
    assert [each.lms_id for each in term.students(names, roster).values() if each.files] == ids


@pytest.mark.parametrize(
    ("download", "doubt"),
    [
        (["lovelaceada_4021_9_total.py"], NOTHING_HANDED_IN),
        (["kingada_4021_9_total.py"], NOTHING_HANDED_IN),  # she has a new name
        (["lovelaceada_4021_9_total.py", "gone_77_8_total.py"], NOTHING_HANDED_IN),
        (["ada.py", "README.txt"], NOTHING_HANDED_IN),
        (["red_4021_9_total.py"], "They may be in a group: red_4021"),
        (["ada.py", "bobby.py"], "The work filed as bobby matches nobody"),
    ],
)
def test_who_has_no_work_is_missing_only_if_none_could_be_theirs(term, download, doubt):
    assert term.students(download, CANVAS)["raybob_4022"].doubt.startswith(doubt)


@pytest.mark.parametrize(
    "groups",
    [
        "student,group\nada,Red\nBob Ray,red\n1,\n",
        "name,canvas_user_id,user_id,login_id,sections,group_name\nA,4021,,,,Red\nB,4022,,,,Red\n",
    ],
)
@pytest.mark.parametrize("path", ["red_LATE_4021_9_total.py", "hw-red/total.py", "ada.py"])
def test_a_list_of_groups_gives_each_member_the_work(term, groups, path):
    students = term.students([path], CANVAS, groups).values()
    assert {each.lms_id: (len(each.files), each.doubt) for each in students} == {
        **{"4021": (1, ""), "4022": (1, ""), "1": (0, NOTHING_HANDED_IN)}
    }


def test_a_group_with_two_submissions_goes_to_a_person(term):
    students = term.students(
        {"ada.py": "1", "bray.py": "2"}, CANVAS, "student,group\nada,R\nbray,R"
    )
    assert students["raybob_4022"].doubt == "The group R has several submissions: ada and bray."


@pytest.mark.parametrize(
    ("roster", "groups", "problem"),
    [
        (None, "student,group\nada,Red", "--groups needs --roster"),
        (CANVAS, "who,with\nada,Red", "no header that names the groups"),
        (CANVAS, "student,group\nadda,Red", "line 2: `adda` matches nobody"),
        (CANVAS, "student,group\n,Red", "line 2: the student is missing"),
        (CANVAS, "student,group\nada,Red\n4021,Blue", "line 3: `4021` is in Red too"),
    ],
)
def test_a_bad_list_of_groups_says_why(term, roster, groups, problem):
    with pytest.raises(UsageError, match=problem):
        term.students(["ada.py"], roster, groups)


@pytest.mark.parametrize("second", ["ada (2).py", "ada-1.py"])
def test_a_second_copy_keeps_the_first_ones_grade_from_the_lms(term, second):
    students = term.students(["ada.py", second, "cy.py"], CANVAS)
    assert [key for key, each in students.items() if not each.doubt] == ["cy"]


@pytest.mark.parametrize(
    ("earlier", "later", "is_split"),
    [
        ({"util.py": ""}, {"total.py": "from util import add"}, True),
        ({"total.py": "import util"}, {"util.py": ""}, True),
        ({"essay.md": ""}, {"total.py": ""}, True),
        ({"words.txt": ""}, {"total.py": "open('words.txt')"}, True),
        ({"total.py": "import util", "util.py": ""}, {"total (1).py": "pass"}, False),
        ({"draft.py": ""}, {"total.ipynb": "{}"}, False),
    ],
)
@pytest.mark.parametrize(
    "form", ["1-5 - Ada - Mar 2, 2026 93{} AM/{}", "HW_ada_attempt_2026-03-02-09-3{}-00_{}"]
)
def test_work_that_is_split_over_attempts_goes_to_a_person(term, form, earlier, later, is_split):
    attempts = enumerate([earlier, later])
    tree = {form.format(n, name): text for n, files in attempts for name, text in files.items()}
    (ada,) = term.students(tree).values()
    assert ada.doubt.startswith("The work may be split") == is_split


@pytest.mark.parametrize(
    "roster",
    [
        "username\nAda\nbray\ncy\n",
        "username,first_name,last_name,email,section,github_id\nada,A,L,,,1\nbray,B,R,,,2\ncy,,,,,\n",
        "student\nada\nbray\ncy\n",
        "student,email\n1,ada@x.edu\n2,bray@x.edu\n3,cy@x.edu\n",
        CANVAS,
    ],
)
def test_repositories_go_with_any_roster(term, roster):
    students = term.students(["cs-1-hw-ada/total.py", "cs-1-hw-bray/total.py"], roster).values()
    assert sorted(each.doubt for each in students) == ["", "", NOTHING_HANDED_IN]
    assert all(each.roster_id and each.lms != "blackboard" for each in students)


def test_a_hyphen_alone_makes_no_repository(term):
    assert not term.students(["mary-ada.py", "bray.py"], CANVAS)["mary-ada"].roster_id


def test_a_name_never_matches_where_the_student_number_disagrees(term):
    metadata = "".join(
        f"submission_{sid}: {{':submitters': [{{':name': {name}, ':sid': '{sid}'}}]}}\n"
        for name, sid in [("Bob Ray", "555"), ("Ada King", "007")]
    )
    tree = {
        "submission_555/a.py": "",
        "submission_007/a.py": "",
        "submission_metadata.yml": metadata,
    }
    students = term.students(tree, CANVAS)
    assert (students["007"].lms_id, students["555"].roster_id) == ("4021", "")
    assert "could be theirs or a namesake's" in students["raybob_4022"].doubt


def test_moodles_number_outranks_a_name_that_changed_after_the_download(term):
    download, roster = worksheet((1, "Ada Ray", "a@x"), (2, "Bob Li", "b@x"))
    students = term.students(download, roster.replace("Ada Ray", "Eve King"))
    assert (students["Ada Ray_1"].lms_id, students["Ada Ray_1"].doubt) == ("1", "")


def test_a_namesake_with_another_email_gets_neither_the_grade_nor_a_zero(term):
    term.grade("One", *worksheet((1, "Sam Lee", "left@x"), (2, "Bob Li", "b@x")))
    _, now = worksheet((1, "Sam Lee", "joined@x"), (2, "Bob Li", "b@x"))
    assert term.join(now, column="Grade")["Sam Lee_1 (roster)"] == ["unmatched"]
    rows = table(term.root / "term/moodle_worksheet.csv").values()
    assert [row["Grade"] for row in rows] == ["", "6"]


def test_two_who_share_an_email_are_told_apart_by_name(term):
    term.grade("One", *worksheet((1, "Ada", "home@x"), (2, "Bob", "home@x"), (3, "Cy", "c@x")))
    term.grade("Two", *worksheet((4, "Bob", "home@x"), (5, "Cy", "c@x")))
    assert term.join() == {"Ada_1": ["6", "0"], "Bob_4": ["6", "6"], "Cy_5": ["6", "6"]}
    assert list(table(term.root / "term/moodle_import.csv")) == ["c@x"]


@pytest.mark.parametrize("hidden_last", [False, True])
def test_anonymous_work_is_not_missing(term, hidden_last):
    named = "One", *worksheet((1, "Ada", "a@x"))
    blind = "Identifier,Status,Grade,Maximum Grade\nParticipant 7,Submitted for grading,,6.00\n"
    hidden = "Two", ["Participant_7_assignsubmission_file/total.py"], blind
    for each in (named, hidden) if hidden_last else (hidden, named):
        term.grade(*each)
    assert [sorted(cells) for cells in term.join().values()] == [["6", "unmatched"]] * 2


@pytest.mark.parametrize("roster", [None, CANVAS])
@pytest.mark.parametrize("second", ["team_1_4021_998_total.py", "anon_x7_998_total.py"])
def test_unnamed_work_in_a_folder_with_no_roster_is_not_missing(term, roster, second):
    term.grade("One", ["lovelaceada_4021_1_total.py", "raybob_4022_2_total.py"])
    term.grade("Two", [second])
    assert term.join(roster)["raybob_4022"] == ["6", "unmatched"]


def test_a_moodle_group_with_no_worksheet_is_not_missing(term):
    term.grade("One", ["Team A_1_assignsubmission_file/total.py"])
    term.grade("Two", *worksheet((1, "Ada", "a@x")))
    assert term.join()["Ada_1"] == ["unmatched", "6"]


def test_the_gradebook_goes_by_what_the_lms_has_now(term):
    term.grade("One", ["ada.py", "bray.py"], CANVAS.replace("bray,A,", "bray,A,EX"))
    assert term.join() == {"ada": ["6"], "bray": ["excused"], "youngcy_1": ["0"]}
    now = CANVAS.replace("ada,A,", "ada,A,EX").replace("cy,A,", "cy,A,4.5")
    assert list(term.join(now).values()) == [
        ["excused"],
        ["no longer excused"],
        ["graded in the LMS"],
    ]
    rows = table(term.root / "term/canvas_import.csv")
    assert [row["One (5)"] for row in rows.values()] == ["6", "EX"]


def test_an_excusal_from_the_total_is_kept(term):
    term.grade("One", ["ada.py", "bray.py"], CANVAS)
    term.join(CANVAS.replace("ada,A,,", "ada,A,,EX"), column="Two")
    assert "as they are excused there: ada." in term.said
    assert "Lovelace, Ada" not in table(term.root / "term/canvas_import.csv")


def test_a_second_row_for_one_person_is_no_zero(term):
    term.grade("One", ["ada.py", "bray.py"], CANVAS)
    term.grade("Two", ["ada.py", "bray.py", "bray (2).py"], CANVAS)
    assert term.join()["bray (2)"] == ["unmatched", "not graded"]
    assert "Ray, Bob" not in table(term.root / "term/canvas_import.csv")


def test_an_old_rosters_cells_are_not_sent_back(term):
    term.grade("One", ["ada.py", "bray.py"], CANVAS)
    term.grade("Two", ["ada.py", "bobby.py"], CANVAS)
    term.join()
    assert "Ray, Bob" not in table(term.root / "term/canvas_import.csv")
    assert "until you give a new export as --roster" in term.said


def test_marks_follow_when_moodle_reveals_the_names(tmp_path):
    hidden = Student("Participant_7", "Participant", "moodle", "7", roster_id="7")
    week = graded_folder(tmp_path, [(hidden, 6)])
    (week / "marks.csv").write_text("student,item,points\nParticipant_7,Essay,3\n")
    graded_folder(week, [(Student("Ada_7", "Ada", "moodle", "7", email="a@x", roster_id="7"), 6)])
    assert finals(week)["Ada_7"].score == 9


@pytest.mark.parametrize(("number", "found"), [("12", "nora"), ("012", "nora"), ("120", None)])
def test_a_number_without_its_leading_zeros_does_not_outrank_a_name(number, found):
    roster = Directory([("nora", Identity.of("None, Nora", {NUMBER: "0012"}))])
    assert roster.find(Identity.of("Nora None", {NUMBER: number})).certain == found
