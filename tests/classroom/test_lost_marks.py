"""No mark, and no file of the instructor's, leaves a class folder unnoticed."""

import random

import pytest
from graded_folders import ESSAY, SUMS, finals, graded_folder, table
from support.commands import run_here

from grader.classroom.records import Student
from grader.classroom.storage.folder import open_class

HEADER = "student,item,points,comment\n"
ADA, BOB = Student("ada_1", "Ada", "canvas", "1"), Student("bob_2", "Bob", "canvas", "2")


@pytest.fixture
def week(tmp_path):
    return graded_folder(tmp_path / "week", [(ADA, 6), (BOB, 0)], checks=[SUMS])


def save(week, rows, *options):
    """Save marks.csv as a spreadsheet would, and update the folder."""
    (week / "marks.csv").write_text(HEADER + rows)
    return run_here("review", week, *options or ["--write"])


def mark(week, *change):
    with open_class(week) as folder, folder.editing_marks() as marks:
        marks.set(*change)


def uploaded(week, name="Bob"):
    return table(week / "canvas_import.csv")[name]["Week"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*.*")}


@pytest.mark.parametrize(
    ("older", "said", "as_edited"),
    [
        ("", "nothing", "0"),
        ("bob_2,Sums,,\n", "nothing", "0"),
        ("bob_2,Sums,,Appeal\n", '"Appeal"', "0"),
        ("bob_2,Sums,5,\n", "5", "5"),
        ("2,sums,2,First try\n", '2 "First try"', "2"),
    ],
)
@pytest.mark.parametrize("restore", [True, False])
def test_an_older_copy_changes_no_file_until_it_is_settled(week, older, said, as_edited, restore):
    save(week, "bob_2,Sums,2,First try\n")
    save(week, "bob_2,Sums,5,Appeal\n")
    (week / "marks.csv").write_text(HEADER + older + "ada_1,Sums,1,New\n")
    before = contents(week)
    for words in (["review", week, "--write"], ["gradebook", week, "--out", week.parent / "term"]):
        result = run_here(*words)
        assert result.code == 2 and f'bob_2, Sums: 5 "Appeal" has become {said}\n' in result.said
    assert contents(week) == before and not (week.parent / "term").exists()

    assert run_here("review", week, "--restore-marks" if restore else "--accept-edits").code == 0
    assert (uploaded(week), uploaded(week, "Ada")) == ("5" if restore else as_edited, "1")
    assert run_here("review", week, "--write").code == 0
    assert '"points":5,"comment":"Appeal"' in (week / "marks.history.jsonl").read_text()


def test_a_deleted_file_is_made_again(week):
    mark(week, "bob_2", "total", "4.5", '=Zoë said,\n"Yes"')
    (week / "marks.csv").unlink()
    assert "bob_2, total: 4.5" in run_here("review", week, "--write").said
    run_here("review", week, "--restore-marks")
    final = finals(week)["bob_2"]
    assert (final.score, final.comments) == (4.5, ['=Zoë said,\n"Yes"'])


def test_a_mark_that_only_a_gradebook_applied_is_missed_too(week):
    (week / "marks.csv").write_text(HEADER + "bob_2,Sums,3,\n")
    assert run_here("gradebook", week, "--out", week.parent / "term").code == 0
    assert save(week, "").code == 2


def test_a_mark_that_was_removed_on_the_page_stays_removed(week):
    save(week, "bob_2,Sums,3,\n")
    mark(week, "bob_2", SUMS.id, "", "")
    assert run_here("review", week, "--write").code == 0
    assert "nothing has become 3" in save(week, "bob_2,Sums,3,\n").said
    run_here("review", week, "--restore-marks")
    assert uploaded(week) == "0"


def test_a_mark_is_missed_under_a_new_name_and_while_its_student_is_away(week):
    rob = Student("rob_2", "Rob", "canvas", "2")
    save(week, "bob_2,Sums,3,\n")
    for students in ([(rob, 0)], [(ADA, 6)]):
        graded_folder(week, students, checks=[SUMS])
        assert "rob_2, Sums: 3 has become nothing" in save(week, "").said
        assert run_here("review", week, "--restore-marks").code == 0
    assert finals(graded_folder(week, [(rob, 0)], checks=[SUMS]))["rob_2"].score == 3


def test_a_renamed_check_keeps_its_marks_and_raises_no_question(week):
    save(week, "bob_2,Sums,3,\n")
    for check in (SUMS._replace(name="Adds", id="visible/case/Adds"), SUMS):
        (week / "marks.csv").write_text(f"{HEADER}bob_2,{check.name},3,\n")
        assert finals(graded_folder(week, [(BOB, 0)], checks=[check]))["bob_2"].score == 3


@pytest.mark.parametrize("seed", range(5))
def test_whichever_older_copy_is_saved_every_mark_comes_back(week, seed):
    chance, given, copies = random.Random(seed), {}, [HEADER.encode()]
    for _ in range(25):
        student, points = chance.choice(["ada_1", "bob_2"]), chance.choice(["", "0", "1.5", "6"])
        mark(week, student, SUMS.id, points, chance.choice(["", "Good", "Poor"]))
        given[student] = points
        copies.append((week / "marks.csv").read_bytes())
        (week / "marks.csv").write_bytes(chance.choice(copies))
        with open_class(week, restore=True) as folder:
            scores = [row.final.score for row in folder.rows]
        assert scores == [float(given.get("ada_1") or 6), float(given.get("bob_2") or 0)]


def test_total_is_refused_where_a_check_has_that_name(tmp_path):
    check = ESSAY._replace(name="Total")
    week = graded_folder(tmp_path / "week", [(BOB, 3)], checks=[SUMS, check])
    result = save(week, "bob_2,total,1,\n")
    assert result.code == 2 and f"`{check.id}` for the check, or `exercise/total`" in result.said
    save(week, f"bob_2,{check.id},1,\n")
    assert uploaded(week) == "4"
    mark(week, "bob_2", "total", "9", "")
    assert "bob_2,exercise/total,9" in (week / "marks.csv").read_text(encoding="utf-8")
    assert finals(week)["bob_2"].score == 9


def test_a_total_given_on_other_work_is_no_grade_until_it_is_confirmed(week):
    save(week, "bob_2,total,0,Nothing works\n")
    graded_folder(week, [(BOB, 6)], checks=[SUMS], work="second")
    assert "bob_2: total (the work has changed)" in run_here("review", week, "--write").out
    assert table(week / "grades.csv")["bob_2"]["final_score"] == ""
    run_here("review", week, "--confirm-marks")
    assert uploaded(week) == "0"


@pytest.mark.parametrize(
    "name",
    ["canvas_import.csv", "results/bob_2.json", "report.html", "feedback/bob_2.html"],
)
@pytest.mark.parametrize("is_first_run", [True, False])
def test_no_file_is_overwritten_without_a_copy(week, name, is_first_run):
    if not is_first_run:
        save(week, "")
    (week / name).parent.mkdir(exist_ok=True)
    (week / name).write_text("Mine")
    copy = name.replace(".", ".edited.")
    assert copy in save(week, "bob_2,Sums,1,\n").out
    assert "edited" not in save(week, "bob_2,Sums,2,\n").out
    assert (week / copy).read_text() == "Mine" and len(list(week.rglob("*.edited*"))) == 1


def test_no_file_is_deleted_without_a_copy(week):
    (week / "moodle_worksheet.csv").write_text("Mine")
    save(week, "")
    (week / "feedback/bob_2.html").write_text("Annotated")
    graded_folder(week, [(ADA, 6)], checks=[SUMS])
    save(week, "")
    assert (week / "moodle_worksheet.csv").read_text() == "Mine"
    assert (week / "feedback/bob_2.edited.html").read_text() == "Annotated"
    assert [path.name for path in week.glob("results/*")] == ["ada_1.json"]


def test_a_gradebooks_folder_keeps_files_too(week):
    term = week.parent / "term"
    term.mkdir()
    for name in ("moodle_worksheet.csv", "canvas_import.csv"):
        (term / name).write_text("Mine")
    assert "canvas_import.edited.csv" in run_here("gradebook", week, "--out", term).out
    kept = {path.name for path in term.iterdir() if path.read_bytes() == b"Mine"}
    assert kept == {"moodle_worksheet.csv", "canvas_import.edited.csv"}
