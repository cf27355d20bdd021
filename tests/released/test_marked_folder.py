"""A class folder with marks, from before there was a history of them, opens whole."""

import csv
import shutil
from pathlib import Path

import pytest

from grader.storage import digest

REGRADE = "class", "course/exercises/essay", "submissions", "--out", "class", "--jobs", "1"
GRADES = {
    "kimjo_4025": ("0", ""),
    "liwei_4024": ("1.5", ""),
    "lovelaceada_4021": ("3", "Argues soundly"),
    "raybob_4023": ("0", "Argues soundly"),
}


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.delenv("GRADE_MODEL", raising=False)
    folder = shutil.copytree(Path(__file__).with_name("marked"), tmp_path / "old")
    shutil.copytree(Path(__file__).with_name("version_1") / "course", folder / "course")
    return folder


def grades(old):
    with (old / "class/grades.csv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {row["student"]: (row["final_score"], row["model_marked"]) for row in rows}


def test_it_gives_the_same_grades_and_loses_no_file(old, command):
    with (old / "class/canvas_import.csv").open("a") as file:
        file.write("Added,9,,,,2\n")
    for _ in range(2):
        assert command("review", "class", "--write", cwd=old)[0] == 0
        assert grades(old) == GRADES
    assert "Added" in (old / "class/before-upgrade/canvas_import.csv").read_text()
    assert not [*old.glob("class/**/*.edited.*"), *old.glob("class/before-upgrade-*")]

    (old / "class/marks.csv").write_text("student,item,points\n")
    assert "liwei_4024, Argues soundly: 1.5" in command("review", "class", "--write", cwd=old)[1]


def test_its_marks_outlive_a_regrade(old, command):
    for _ in range(2):
        assert command(*REGRADE, cwd=old)[0] == 0
        assert grades(old) == GRADES | {"kimjo_4025": ("", "")}  # the PDF now waits for a person


@pytest.mark.parametrize("words", [REGRADE, ("review", "class", "--write")])
def test_a_mark_that_was_lost_before_the_upgrade_can_be_restored(old, command, words):
    (old / "class/marks.csv").write_text("student,item,points\n")
    code, said = command(*words, cwd=old)
    assert code == 2 and "liwei_4024, Argues soundly: 1.5" in said
    assert command("review", "class", "--restore-marks", cwd=old)[0] == 0
    assert grades(old) == GRADES


@pytest.mark.parametrize(("option", "score"), [("--restore-marks", "1.5"), ("--accept-edits", "")])
def test_lost_marks_are_settled_where_only_the_marks_were_backed_up(old, command, option, score):
    command("review", "class", "--write", cwd=old)
    (old / "class/reports.sqlite").unlink()
    (old / "class/marks.csv").write_text("student,item,points\n")
    assert command(*REGRADE, cwd=old)[0] == 2
    assert command(*REGRADE, option, cwd=old)[0] == 0
    assert grades(old)["liwei_4024"][0] == score


def test_whole_points_that_were_lost_before_the_upgrade_are_noticed_too(old, command):
    result, stamps = old / "class/results/liwei_4024.json", old / "class/marks.given-on.json"
    result.write_text(result.read_text().replace("1.5", "2"))
    stamps.write_text(
        stamps.read_text().replace(*(digest(n, "Half of it holds.")[:16] for n in (1.5, 2)))
    )
    (old / "class/marks.csv").write_text("student,item,points\n")
    assert "Argues soundly: 2 " in command("review", "class", "--write", cwd=old)[1]
