"""A class folder with marks, from before there was a history of them, opens whole."""

import csv
import shutil
from pathlib import Path

import pytest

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
