"""`grade gradebook`: several exercises in one table and one import file."""

import pytest
from graded_folders import ESSAY, SUMS, graded_folder, table

from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.classroom.term.book import GradebookOptions, write_gradebook
from grader.errors import UsageError


class Term:
    def __init__(self, root):
        self.root, self.folders, self.out = root, [], root / "term"

    def add(self, name, scores, out_of=10, essay=False, **info):
        checks = [SUMS._replace(points=out_of), *([ESSAY] if essay else [])]
        self.folders.append(graded_folder(self.root / name, scores, checks, **info))
        return self.folders[-1]

    def join(self, **options):
        self.said = "\n".join(write_gradebook(GradebookOptions(self.folders, self.out, **options)))
        self.rows = table(self.out / "gradebook.csv")
        return {key: row["total_percent"] for key, row in self.rows.items()}


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def canvas(name, id):
    return Student(f"{name}_{id}", name, "canvas", id)


def moodle(name, id, email=""):
    return Student(f"{name}_{id}", name, "moodle", id, email=email)


@pytest.mark.parametrize(
    ("options", "percent", "dropped"),
    [
        ({}, "50", ""),  # (9 + 6 + 5) / 40
        ({"weights": ["*=1"]}, "58.3333", ""),  # (90 + 60 + 25) / 3
        ({"weights": ["hw*=25%", "exam=50%"]}, "50", ""),  # 22.5 + 15 + 12.5
        ({"weights": ["*=1", "exam=0"]}, "75", ""),
        ({"drop_lowest": 1}, "75", "exam"),
        ({"drop_lowest": 1, "never_drop": ["exam"]}, "46.6667", "hw2"),  # (9 + 5) / 30
        ({"drop_lowest": 9}, "90", "exam; hw2"),
    ],
)
def test_weights_and_drops(term, options, percent, dropped):
    term.add("hw1", {"ada": 9})
    term.add("hw2", {"ada": 6})
    term.add("exam", {"ada": 5}, out_of=20)
    assert term.join(**options) == {"ada": percent}
    assert term.rows["ada"]["dropped"] == dropped


def test_what_has_no_score_is_never_a_silent_zero(term):
    keys = ["absent", "excused", "late", "listed", "unclear", "unmarked"]
    term.add("hw1", dict.fromkeys(keys, 10))
    listed, late = Student("listed", doubt=NOTHING_HANDED_IN), Student("late", late=True)
    scores = [("excused", 0), (late, 6), (listed, None), ("unclear", None), ("unmarked", 6)]
    second = term.add("hw2", scores, out_of=6, essay=True)
    (second / "marks.csv").write_text("student,item,points\nlate,Essay,4\n")
    policy = "due: 2026-03-02\nzone: UTC\npenalty: 10% per day\nexcused: excused\n"
    (second / "late.yaml").write_text(policy)

    assert term.join(drop_lowest=1) == dict.fromkeys(keys, "") | {"excused": "100"}
    assert [row["hw2"] for row in term.rows.values()] == [
        *("missing", "excused", "lateness unknown", "missing", "not graded", "unmarked")
    ]
    assert "hw2, missing: absent, listed\n" in term.said and "--missing-as-zero" in term.said

    (second / "late.yaml").write_text(policy + "assume_late_by: 2 days\n")
    assert list(term.join(missing_as_zero=True).values()) == ["50", "100", "90", "50", "", ""]
    assert [term.rows["late"][f"hw2{part}"] for part in (" raw", " penalty", "")] == [
        *("10", "2", "8")
    ]
    assert term.rows["absent"]["note"] == "Missing, and counted as 0: hw2."


def test_a_penalty_that_could_not_be_applied_is_told(term):
    week = term.add("hw1", [("ada", 9), (Student("bob", late=False), 9)])
    (week / "late.yaml").write_text("due: 2026-03-02\nzone: UTC\npenalty: 10% per day\n")
    term.join()
    assert "no time of handing in is known: ada\n" in term.said
    assert [bool(row["note"]) for row in term.rows.values()] == [True, False]


def test_moodles_ids_are_never_used_across_assignments(term):
    term.add("hw1", [(moodle("Wei Li", "1", "a@x.edu"), 10), (moodle("Wei Li", "2", "b@x.edu"), 0)])
    term.add("hw2", [(moodle("Wei Li", "2", "a@x.edu"), 8), (moodle("Wei Li", "1", "b@x.edu"), 2)])
    term.join()
    totals = {row["email"]: row["total_percent"] for row in term.rows.values()}
    assert totals == {"a@x.edu": "90", "b@x.edu": "10"}


def test_a_name_joins_rows_only_where_it_is_one_persons(term):
    names = ["Ada Lovelace", "Wei Li", "Wei Li", "Participant"]
    for first, name in ((10, "hw1"), (20, "hw2")):
        term.add(name, [(moodle(each, str(id)), 5) for id, each in enumerate(names, first)])
    assert {key for key, percent in term.join().items() if percent} == {"Ada Lovelace_10"}
    assert len(term.rows) == 7 and "Matched by name alone: Ada Lovelace_10" in term.said


def test_namesakes_whom_the_lms_tells_apart_stay_apart(term):
    term.add("hw1", [(canvas("wei", "1"), 10), (canvas("ann", "3"), 10)])
    term.add("hw2", [(canvas("wei", "2"), 0), (canvas("married", "3"), 5)])
    assert term.join() == {"ann_3": "75", "wei_1": "", "wei_2": ""}


ROSTER = """\
Student,ID,Section,Hw1 (1),Hw2 (2),Coursework (3)
Points Possible,,,20,10,50
ada,1,A,,,
bob,2,A,,9.5,
cy,3,A,,,
"""


def test_one_import_file_has_each_exercise_or_the_total(term):
    term.add("hw1", [(canvas("ada", "1"), 8), (canvas("bob", "2"), 5)])
    term.add("hw2", [(canvas("ada", "1"), 6), (canvas("bob", "2"), None)])
    roster = term.root / "roster.csv"
    roster.write_text(ROSTER)

    assert term.join(roster=roster) == {"ada_1": "70", "bob_2": "", "cy_3": ""}
    rows = table(term.out / "canvas_import.csv")
    assert {name: (row["Hw1 (1)"], row["Hw2 (2)"]) for name, row in rows.items()} == {
        **{"Points Possible": ("20", "10"), "ada": ("16", "6"), "bob": ("10", "9.5")}
    }
    term.join(roster=roster, column="Coursework")
    rows = table(term.out / "canvas_import.csv")
    assert {name: row["Coursework (3)"] for name, row in rows.items()} == {
        **{"Points Possible": "50", "ada": "35"}
    }


def test_a_roster_joins_two_names_of_one_person_unless_they_meet(term):
    term.add("hw1", {"al1": 10, "br2": 1, "bob_ray": 2})
    term.add("hw2", {"ada_lovelace": 5, "br2": 3})
    roster = term.root / "roster.csv"
    roster.write_text("Student,ID,SIS Login ID,Section\nAda Lovelace,1,al1,A\nBob Ray,2,br2,A\n")
    assert term.join()["al1"] == "" and "another name there: ada_lovelace, al1" in term.said
    assert term.join(roster=roster) == {"ada_lovelace": "75", "bob_ray": "", "br2": "20"}
    assert "same person" in term.rows["br2"]["note"]
    assert list(table(term.out / "canvas_import.csv")) == ["Points Possible", "Ada Lovelace"]


def test_the_total_goes_to_the_participants_of_the_given_worksheet(term):
    for name in ("hw1", "hw2"):
        term.add(name, [(moodle("Ada", "1", "a@x.edu"), 9), (moodle("Bob", "2", "b@x.edu"), 4)])
    roster = term.root / "worksheet.csv"
    roster.write_text(
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
        "Participant 1,Bob,b@x.edu,,,100.00\nParticipant 2,Ada,a@x.edu,,,100.00\n"
    )
    term.join(roster=roster, column="Grade")
    rows = table(term.out / "moodle_worksheet.csv").values()
    assert {row["Full name"]: row["Grade"] for row in rows} == {"Ada": "90", "Bob": "40"}


def test_an_exercise_that_was_set_twice_goes_by_its_folders(term):
    term.add("first", {"ada": 2}, exercise="total")
    term.add("resit", {"ada": 8}, exercise="total")
    assert term.join(weights=["first=1", "resit=3"]) == {"ada": "65"}


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"weights": ["hw1=2"]}, "no weight for hw2"),
        ({"weights": ["hw3=2"]}, "No exercise is called `hw3`. There are: hw1, hw2"),
        ({"weights": ["hw1=-2"]}, "is not like"),
        ({"weights": ["*=0"]}, "nothing to add up"),
        ({"never_drop": ["exam"]}, "No exercise is called"),
    ],
)
def test_bad_options(term, options, problem):
    term.add("hw1", {"ada": 9})
    term.add("hw2", {"ada": 9})
    with pytest.raises(UsageError, match=problem):
        term.join(**options)
    assert not term.out.exists()


def test_bad_folders(term):
    term.out = term.add("hw1", {"ada": 9})
    with pytest.raises(UsageError, match="Use another --out"):
        term.join()
    term.out = term.root / "empty"
    term.out.mkdir()
    term.folders.append(term.out)
    with pytest.raises(UsageError, match="empty holds no graded class"):
        term.join()


def test_work_that_may_be_a_namesakes_is_not_missing(term):
    term.add("hw1", {"wei li": 8})
    term.add("hw2", [(canvas("Wei Li", "1"), 6), (canvas("Wei Li", "2"), 4)])
    assert term.join(missing_as_zero=True)["Wei Li_1"] == ""
    assert [term.rows[key]["hw1"] for key in ("Wei Li_1", "Wei Li_2")] == ["unmatched"] * 2
    assert "Wei Li" not in (term.out / "canvas_import.csv").read_text()


@pytest.mark.parametrize("name", ["late.yaml", "marks.csv"])
def test_a_policy_beside_the_class_folders_is_not_passed_over(term, course, command, name):
    term.add("week/total", {"ada": 8})
    week = term.root / "week"
    (week / name).touch()
    course.write("exercises/other/exercise.yaml", "title: Other\n")
    course.write("exercises/other/other.py", "")
    course.write("class/ada.py", course.right)
    for words in (
        ["gradebook", week, "--out", term.out],
        ["class", "total", "other", "class", "--out", week],
    ):
        code, said = command(*words)
        assert code == 2 and f"{name} is not read there" in " ".join(said.split())
