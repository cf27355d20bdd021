"""Folders from 0.1.0 follow what the LMS says in their rosters, with no regrade."""

import csv
import json
import sqlite3
import zipfile
import zlib
from base64 import b64encode
from contextlib import closing
from pathlib import Path
from shutil import copytree

LOVELACE = "lovelaceada_4021"
NOTHING = "Nothing was handed in."


def rewrite(folder, kind, change):
    with closing(sqlite3.connect(folder / "reports.sqlite")) as database, database:
        (value,) = database.execute("SELECT value FROM parts WHERE kind = ?", [kind]).fetchone()
        packed = zlib.compress(json.dumps(change(json.loads(zlib.decompress(value)))).encode())
        database.execute("UPDATE parts SET value = ? WHERE kind = ?", [packed, kind])


def old_folder(tmp_path, roster, lms, students):
    """The released folder with another class. Each student has Ada's 3 points, or no work."""
    folder = copytree(Path(__file__).with_name("marked") / "class", tmp_path / "class")
    (folder / "marks.csv").unlink()
    (folder / "marks.given-on.json").unlink()

    def rows(stored):
        ada = next(row for row in stored if row["student"]["key"] == LOVELACE)
        absent = {"status": "needs_review", "note": NOTHING, "score": None, "report": None}
        absent |= {"work": "", "submission": "", "file": ""}
        for key, has_work in students.items():
            id = key.rpartition("_")[2]
            student = ada["student"] | {"key": key, "lms": lms, "lms_id": id, "roster_id": id}
            student |= {"doubt": "" if has_work else NOTHING}
            yield ada | ({} if has_work else absent) | {"student": student, "page": key}

    kept = {"roster": b64encode(roster.encode()).decode(), "roster_path": "roster.csv"}
    rewrite(folder, "info", lambda info: info | kept)
    rewrite(folder, "rows", lambda stored: list(rows(stored)))
    return folder


def scores(command, folder):
    code, said = command("gradebook", "class", "--out", "t", "--missing-as-zero", cwd=folder.parent)
    assert code == 0, said
    with (folder.parent / "t/gradebook.csv").open(encoding="utf-8") as file:
        return {row["student"]: row["essay"] for row in csv.DictReader(file)}


def test_moodles_due_times_locks_and_reopened_work(tmp_path, command):
    second, fourth = (f"Monday, {day} March 2026, 11:59 PM" for day in (2, 4))
    worksheet = f"""\
Identifier;Full name;Status;Due date;Grade;Maximum grade;Grade can be changed;\
Last modified (submission)
Participant 1;Ada;Submitted for grading;{fourth};;3;Yes;{fourth}
Participant 2;Bob;Submitted for grading - 2 days late;{second};;3;No;{fourth}
Participant 3;Cy;Reopened;{second};;3;Yes;{fourth}
Participant 4;Di;No submission;{second};;3;Yes;-
"""
    students = {"Ada_1": True, "Bob_2": True, "Cy_3": False, "Di_4": False}
    folder = old_folder(tmp_path, worksheet, "moodle", students)
    (folder / "late.yaml").write_text("due: 2026-03-02 23:59\nzone: UTC\npenalty: 1 point\n")
    assert list(scores(command, folder).values()) == ["3", "2", "not graded", "0"]
    assert "overridden there: Bob_2" in command("review", "class", "--write", cwd=tmp_path)[1]


def test_canvass_group_work(tmp_path, command):
    roster = 'Student,ID,Section\n"Lovelace, Ada",1,A\n"Ray, Bob",2,A\n'
    folder = old_folder(tmp_path, roster, "canvas", {"team9_1": True, "raybob_2": False})
    (folder / "marks.csv").write_text("student,item,points,comment\n1,total,,For Ada alone\n")
    assert scores(command, folder) == {"team9_1": "3", "raybob_2": "not graded"}
    assert command("review", "class", "--write", cwd=tmp_path)[0] == 0
    with zipfile.ZipFile(folder / "canvas_feedback.zip") as archive:
        (page,) = map(archive.read, archive.namelist())
    assert b"For Ada alone" not in page and b"Lovelace" not in page
