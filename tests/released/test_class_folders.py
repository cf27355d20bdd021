"""Class folders from before marks.csv take marks, and join a gradebook as they are."""

import csv
import shutil
from pathlib import Path

import pytest

from grader.classroom.storage.folder import open_class
from grader.errors import UsageError

TOTAL = "class", "course/exercises/total", "submissions", "--out", "class", "--jobs", "1"
ESSAY = "class", "../course/exercises/essay", *TOTAL[2:], "--roster", "roster.csv"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """Version 1's files, with those of 682de69 in later/."""
    monkeypatch.delenv("GRADE_MODEL", raising=False)
    folder = shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "old")
    shutil.copytree(Path(__file__).with_name("version_1_later"), folder / "later")
    return folder


def column(path, title):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[title] for row in csv.DictReader(file)]


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def test_one_run_migrates_a_folder_of_version_1(old, command):
    with pytest.raises(UsageError, match="once more"), open_class(old / "class"):
        pass
    (old / "class/marks.csv").write_text("student,item,points,comment\nbob,total,4.5,Appeal\n")

    code, said = command(*TOTAL, cwd=old)

    assert code == 0 and "0 scores changed" in said and "edited" not in said
    assert column(old / "class/grades.csv", "score") == ["5", "4"]
    with open_class(old / "class") as folder:
        assert [(row.final.score, row.final.stale) for row in folder.rows] == [(5, []), (4.5, [])]
        assert "def total" in folder.listings(folder.rows[0])[0].text


def test_the_zeros_for_unmarked_essays_leave_the_import_file(old, command):
    graded = old / "later/class"
    assert column(graded / "canvas_import.csv", "An essay (5)") == ["3", "0", "0"]
    (graded / "marks.csv").write_text("student,item,points\n4021,Argues soundly,2\n")
    code, said = command(*ESSAY, cwd=old / "later")
    assert code == 0 and "edited" not in said
    assert column(graded / "canvas_import.csv", "An essay (5)") == ["3", "2"]


@pytest.mark.slow
@pytest.mark.parametrize("change", [(b"bob,4,", b"bob,5,"), (b"bob.html,", b"bob.html,Was ill")])
def test_edits_to_an_old_grades_csv_are_kept(old, command, change):
    edit(old / "class/grades.csv", *change)
    assert "grades.edited.csv" in command(*TOTAL, cwd=old)[1]
    assert change[1] in (old / "class/grades.edited.csv").read_bytes()


def test_an_old_folder_joins_a_gradebook_unchanged(old, command):
    def contents():
        return {path: path.read_bytes() for path in old.glob("class/**/*.*")}

    before = contents()
    assert command("gradebook", "class", "--out", "term", cwd=old)[0] == 0
    assert column(old / "term/gradebook.csv", "total_percent") == ["100", "80"]
    assert contents() == before

    edit(old / "class/grades.csv", b"bob,4,", b"bob,5,")
    code, said = command("gradebook", "class", "--out", "term", cwd=old)
    assert code == 2 and "was edited: the checks gave bob another score" in said


def test_an_old_folders_unmarked_essays_are_no_zeros_in_a_gradebook(old, command):
    words = "gradebook", "later/class", "--out", "term"
    assert command(*words, cwd=old)[0] == 0
    assert column(old / "term/gradebook.csv", "essay") == ["missing", "unmarked", "unmarked"]
    assert column(old / "term/canvas_import.csv", "Student") == ["Points Possible"]

    # Only the row of the student who handed in nothing told what the essay is out of.
    grades = old / "later/class/grades.csv"
    edit(grades, grades.read_bytes().splitlines(keepends=True)[1], b"")
    code, said = command(*words, cwd=old)
    assert code == 2 and "left to a person" in said
