"""Extra credit, bonuses and questions, from a class's checks and marks to each of its files."""

import json

import pytest
from graded_folders import SUMS, finals, graded_folder, table

from grader.classroom.outputs.output import write_outputs
from grader.classroom.review.desk import Desk
from grader.classroom.review.sheet import sheet_of
from grader.classroom.storage.folder import open_class
from grader.errors import UsageError

HEADER = "student,item,points,comment\n"


def marked(folder, rows):
    (folder / "marks.csv").write_text(HEADER + rows, encoding="utf-8")
    return finals(folder)


@pytest.fixture
def week(tmp_path):
    return graded_folder(tmp_path / "week", {"ada": 6, "bob": 3, "cy": None})


def test_a_bonus_comes_on_top(week):
    grades = marked(week, "ada,Essay,4,\nada,Bonus,1.5,Found a slip\nbob,total,5,\nbob,bonus,1,\n")
    assert [(each.score, each.out_of) for each in grades.values()][:2] == [(11.5, 10), (6, 10)]
    with open_class(week) as folder:
        write_outputs(folder)
    assert [row["bonus"] for row in table(week / "grades.csv").values()] == ["1.5", "1", ""]
    final = json.loads((week / "results/ada.json").read_bytes())["final"]
    assert final["bonus"] == {"points": 1.5, "comment": "Found a slip"}
    page = (week / "feedback/ada.html").read_text(encoding="utf-8")
    assert "a bonus of 1.5 points" in page and "Found a slip" in page


def test_a_bonus_alone_is_no_grade(week):
    grades = marked(week, "ada,bonus,1,\ncy,bonus,1,\n")
    assert (grades["ada"].state, grades["ada"].so_far) == ("unmarked", 7)
    assert (grades["cy"].state, grades["cy"].score) == ("not_graded", None)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("ada,Essay,5,", "To give more, mark the item `bonus`"),
        ("ada,bonus,15,", "`bonus` takes from 0 to 10 points"),
        ("ada,bonus,-1,", "`bonus` takes from 0 to 10 points"),
    ],
)
def test_a_slip_is_no_bonus(week, row, said):
    with pytest.raises(UsageError, match=said):
        marked(week, row)


def test_a_check_called_bonus_keeps_its_marks(tmp_path):
    week = graded_folder(tmp_path / "week", {"ada": 3}, checks=[SUMS._replace(name="Bonus")])
    assert marked(week, "ada,bonus,4,\n")["ada"].score == 4
    assert marked(week, "ada,bonus,4,\nada,exercise/bonus,1,\n")["ada"].score == 5


def test_a_bonus_on_other_work_waits_to_be_confirmed(tmp_path):
    week = graded_folder(tmp_path / "week", {"ada": 3}, checks=[SUMS])
    marked(week, "ada,bonus,1,\n")
    graded_folder(week, {"ada": 6}, checks=[SUMS], work="second")
    assert (finals(week)["ada"].score, finals(week)["ada"].so_far) == (None, 6)
    with open_class(week) as folder:
        assert sheet_of(folder, Desk(folder.path)).students[0].unmarked == ["exercise/bonus"]
        with folder.editing_marks() as marks:
            marks.confirm_all()
    assert finals(week)["ada"].score == 7


CASES = """
- {name: Two, input: {xs: [1, 2]}, expect: 3, question: Q2}
- {name: One, input: {xs: [1]}, expect: 1, question: Q2}
- {name: Nothing, input: {xs: []}, expect: 0, question: score}
- {name: Three, input: {xs: [1, 2, 3]}, expect: 6, question: =Q1, points: 2, extra: true}
"""
RUBRIC = """
from grader import check

@check(points=4, question="Q2")
def test_share(solution):
    return sum(solution.total([1] * n) == n for n in range(4)) / 4

@check(points=2, question="Essay", criterion="It is clear.")
def test_essay(solution):
    return "An essay"

@check(points=3, question="Essay", criterion="It rhymes.", extra=True)
def test_poem(solution):
    return "A poem"
"""


@pytest.mark.slow
def test_a_class_with_questions_shares_and_extra_credit(room, command):
    (room.exercise / "properties.py").unlink()
    room.write("course/exercises/total/cases.yaml", CASES)
    room.write("course/exercises/total/rubric.py", RUBRIC)
    room.hand_in(ada=room.RIGHT, bob=room.FIRST_ONLY)
    room.grade()
    assert room.grades("Essay") == {"ada": "", "bob": ""}
    marks = "ada,Essay,2,\nada,Poem,3,\nada,bonus,1,\nbob,Essay,1,\nbob,Poem,0,\nbob,Two,0.5,\n"
    room.write("out/marks.csv", HEADER + marks)
    room.grade()
    columns = "final_score", "out_of", "bonus", "'=Q1", "Q2", "question score", "Essay"
    rows = table(room.out / "grades.csv")
    assert [rows["ada"][each] for each in columns] == ["16", "10", "1", "2", "6", "1", "5"]
    assert [rows["bob"][each] for each in columns] == ["5.5", "10", "", "0", "3.5", "1", "1"]
    assert "3.5/6" in (room.out / "feedback/bob.html").read_text(encoding="utf-8")
    assert "mean 4.75 of 6" in room.report_text()

    assert command("gradebook", room.out, "--out", "book", cwd=room.root).code == 0
    totals = table(room.root / "book/gradebook.csv")
    assert [row["total_percent"] for row in totals.values()] == ["160", "55"]

    room.write("course/exercises/total/cases.yaml", CASES.replace("extra: true", "extra: false"))
    room.grade()
    assert room.grades("out_of") == {"ada": "12", "bob": "12"}
