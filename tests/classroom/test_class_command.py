"""`grade class`, from the download to the files that it leaves."""

import errno
import json
import re
import resource
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
from support.marks import slow

import grader
from grader.classroom.grading.grade import ClassOptions, grade_class
from grader.classroom.grading.messages import GradingTask, WorkerConfig
from grader.classroom.grading.worker import local_workers
from grader.classroom.outputs.output import OutputWriter
from grader.classroom.storage.store import open_store
from grader.course import load_exercise
from grader.errors import GraderError, UsageError
from grader.report.json import to_json
from grader.sandbox.launchers.native.policy import choose_policy
from grader.submission import Submission


def test_each_student_gets_what_grading_alone_gives(room, monkeypatch):
    sources = {
        "ada": room.RIGHT,
        "Ada": room.RIGHT,
        "random": "open('imported', 'w')\n" + room.RIGHT,
        "leaky": "def total(xs):\n    print(xs)\n    raise ValueError(xs)\n",
        "thief": f"exec(open({str(room.root / 'class/ada.py')!r}).read())\n",
        "crash": "import os\ndef total(xs): os._exit(0)\n",
        "=1+1": room.FIRST_ONLY,
        "huge": "#" * (2 << 20),
    }
    room.hand_in(**sources)
    said = room.grade_in_new_process("--jobs", "2", cwd=room.root / "class")
    assert "Graded 7 of 8 students" in said and "6 distinct submissions" in said
    assert "huge (needs_review): total.py is larger than 1 MB" in said
    assert room.grades() == {
        **{"ada": "4", "Ada": "4", "random": "4", "'=1+1": "2"},
        **{"leaky": "0", "thief": "0", "crash": "0", "huge": ""},
    }
    assert not (room.root / "class/imported").exists()
    results = {path.stem: path.read_text() for path in room.out.glob("results/*")}
    assert len({stem.casefold() for stem in results}) == 8
    assert json.loads(results["huge"]).items() >= {"status": "needs_review", "score": None}.items()
    monkeypatch.setenv("GRADE_CACHE", room.environment["GRADE_CACHE"])
    for student in ("random", "leaky", "crash", "=1+1"):
        alone = json.loads(to_json(grader.grade(room.exercise, room.root / f"class/{student}.py")))
        assert json.loads(results[student]) == alone | {"file": "total.py"}
    for_students = [*room.out.glob("results/*"), *room.out.glob("feedback/*")]
    assert not any("98765" in path.read_text() for path in for_students)
    assert "[1, 2]" in (room.out / "feedback/leaky.html").read_text()
    assert "987650" in room.report_text()


def test_a_regrade_runs_only_the_new_case_and_says_who_changed(room):
    room.hand_in(ada=room.RIGHT, bob=room.FIRST_ONLY, gone=room.RIGHT)
    assert "Ran 8 checks on 2 distinct submissions" in room.grade()
    (room.root / "class/gone.py").unlink()
    room.write("out/results/mine.json", "the instructor's own")
    with (room.root / "course/hidden_tests/total/cases.yaml").open("a") as cases:
        cases.write("- {name: Negative, input: {xs: [-1, -2]}, expect: -3, why: -1 - 2}\n")
    said = room.grade()
    assert "Ran 2 checks" in said
    assert "1 score changed since the last run:\n  ada: 4 -> 5\n" in said
    assert sorted(path.stem for path in room.out.glob("results/*")) == ["ada", "bob", "mine"]
    room.write(room.exercise / "exercise.yaml", "title: T\nfunction: total\nlimits: {seconds: 3}")
    assert "Ran 10 checks" in room.grade()


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["'{'", "NULL", "replace(by_check, 'passed', 'failed')"])
def test_a_damaged_row_of_the_store_is_graded_afresh(room, damage):
    room.hand_in(ada=room.RIGHT)
    room.grade()
    with closing(sqlite3.connect(room.out / "store.sqlite")) as database, database:
        database.execute(f"UPDATE outcomes SET by_check = CAST({damage} AS BLOB)")
    assert "Ran 4 checks" in room.grade()
    assert room.grades() == {"ada": "4"}


def test_from_canvass_zip_to_its_import_file(room):
    with zipfile.ZipFile(room.root / "submissions.zip", "w") as archive:
        archive.writestr("núñezjosé_LATE_7_100_total-1.py", room.FIRST_ONLY)
    roster = 'Student,ID,Section,Total (5)\nPoints Possible,,,10\n"Núñez, José",7,A,\nBob,8,A,\n'
    room.write("roster.csv", roster)
    said = room.grade("--roster", "roster.csv", submissions="submissions.zip")
    assert "bob_8 (needs_review): Nothing was handed in." in said and "out of 10" in said
    assert room.grades("late") == {"bob_8": "", "núñezjosé_7": "yes"}
    lines = (room.out / "canvas_import.csv").read_text(encoding="utf-8").splitlines()
    assert lines[2:] == ['"Núñez, José",7,,,A,5']


@pytest.mark.parametrize("how", [slow(signal.SIGKILL), signal.SIGINT])
def test_a_stopped_run_leaves_no_process_and_resumes(room, how):
    room.hand_in(ada=room.RIGHT, bob=room.FIRST_ONLY, cy=room.HELD)
    room.gate.mkdir()
    process = room.start("--jobs", "1")
    room.held_worker()
    # The second result is stored once the log holds a failure.
    room.wait_for(lambda: b'"failed"' in (room.out / "store.sqlite-wal").read_bytes())
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[0]
    room.wait_for_the_end_of(family)
    assert not (room.out / "grades.csv").exists()
    shutil.rmtree(room.gate)
    assert "Ran 4 checks" in room.grade()
    assert room.grades() == {"ada": "4", "bob": "2", "cy": "4"}


@pytest.mark.slow
def test_a_run_that_cant_write_stops_and_resumes(room):
    room.hand_in(**{f"s{n}": f"{room.RIGHT}# {n}" for n in range(20)})

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, resource.RLIM_INFINITY))

    said = room.grade_in_new_process(code=3, preexec_fn=small_disk)
    assert "run the command again to resume" in said
    done = [json.loads(path.read_text())["score"] for path in room.out.glob("results/*")]
    assert set(done) <= {4}
    ran = int(re.search(r"Ran (\d+) checks", room.grade())[1])
    assert 0 < ran < 4 * 20 and ran <= 4 * (20 - len(done))  # outcomes are stored before pages
    assert list(room.grades().values()) == ["4"] * 20


@pytest.mark.slow
def test_a_killed_worker_is_replaced(room):
    room.hand_in(ada=room.HELD)
    room.gate.mkdir()
    process = room.start("--jobs", "1")
    room.held_worker().kill()
    shutil.rmtree(room.gate)
    process.communicate()
    assert (process.returncode, room.grades()) == (0, {"ada": "4"})


@pytest.mark.slow
def test_a_checker_that_keeps_dying_is_nobodys_zero(room):
    room.hand_in(ada=room.KILLER, bob=room.RIGHT)
    assert "ended early" in room.grade(code=3)
    assert room.grades() == {"ada": "", "bob": "4"}
    assert room.grades("status")["ada"] == "grader_error"


def test_a_broken_check_is_nobodys_zero_and_stays_hidden(room):
    room.write("course/hidden_tests/total/properties.py", "def test_x(solution): secret_name\n")
    room.hand_in(ada=room.RIGHT)
    assert "secret_name" in room.grade(code=2)
    assert not (room.out / "grades.csv").exists()

    (room.root / "course/solutions/total/reference.py").unlink()
    assert "secret_name" in room.grade(code=2)
    assert (room.grades(), room.grades("status")) == ({"ada": ""}, {"ada": "exercise_error"})
    for name in ("results/ada.json", "feedback/ada.html"):
        assert "secret_name" not in (room.out / name).read_text()


def test_it_refuses_where_students_could_read_the_secrets(room, monkeypatch):
    monkeypatch.setenv("GRADE_LANDLOCK_ABI", "0")
    if choose_policy([]).user is not None:
        pytest.skip("root confines students without Landlock")
    room.environment["GRADE_LANDLOCK_ABI"] = "0"
    room.hand_in(ada=room.RIGHT)
    room.write("startup/sitecustomize.py", "import sys; sys.modules['wasmtime'] = None")
    room.environment["PYTHONPATH"] = str(room.root / "startup")  # as if without the extra
    said = room.grade_in_new_process(code=2)
    assert "grade doctor" in said and "`wasm`" in said
    room.grade_in_new_process("--allow-unconfined")
    assert room.grades() == {"ada": "4"}


@pytest.mark.parametrize(
    ("submissions", "out", "message"),
    [
        ("class", "class", "among the submissions"),
        ("empty", "out", "holds no submissions"),
        ("class/ada.py", "out", "is not a zip file"),
        ("class", "class/ada.py/out", "can't be made"),
    ],
)
def test_bad_usage(room, submissions, out, message):
    room.hand_in(ada=room.RIGHT)
    (room.root / "empty").mkdir()
    with pytest.raises(UsageError, match=message):
        grade_class(
            load_exercise(room.exercise), ClassOptions(room.root / submissions, room.root / out)
        )


def test_the_store_refuses_what_it_cant_trust(tmp_path):
    path = tmp_path / "store.sqlite"

    def refusal(exercise="total"):
        with pytest.raises((UsageError, GraderError)) as caught, open_store(path, exercise):
            pass
        return str(caught.value)

    with open_store(path, "total"):
        assert "Another `grade class` is writing" in refusal()
    assert "holds grades for total" in refusal("other")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    assert "newer version" in refusal()
    path.write_text("not a database " * 100)
    assert "Delete it" in refusal()


def test_notebooks_helpers_and_declared_files(room):
    room.write(room.exercise / "exercise.yaml", "title: T\nfunction: total\nfiles: [zero.txt]\n")
    cell = {"cell_type": "code", "source": room.RIGHT, "metadata": {}, "outputs": []}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    room.write("class/ada/work.ipynb", json.dumps(notebook))
    room.write("class/ada/zero.txt", "0")
    room.write("class/bob/total-1.py", "from adding import total\n")
    room.write("class/bob/adding-1.py", "def total(xs): return sum(xs, int(*open('zero.txt')))")
    room.write("class/bob/zero (2).txt", "0")
    room.write("class/cy.ipynb", "not a notebook")
    room.grade()
    assert room.grades().items() >= {"ada": "4", "bob": "4"}.items()
    assert "notebook" in room.grades("note")["cy"]


def test_workers_that_would_grade_differently_are_refused(room):
    with local_workers(WorkerConfig(room.exercise, []), 1) as workers:
        task = GradingTask(
            Submission("total.py", b""), b"", replace(workers.setup, context="elsewhere")
        )
        with pytest.raises(GraderError, match="would not all grade alike"):
            workers.submit(task).result()


def test_a_full_disk_keeps_the_old_file(room):
    def until_full():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    room.write("out/report.html", "old")
    with open_store(room.out / "store.sqlite", "total") as store:
        output = OutputWriter(room.out, [], store)
        with pytest.raises(GraderError, match=r"No space left.*resume"):
            output.finish({"report.html": until_full()}, None)
    assert (room.out / "report.html").read_text() == "old"


def test_the_workers_draw_each_student_and_nothing_is_drawn_again(room, monkeypatch):
    room.hand_in(ada=room.RIGHT, bob=room.FIRST_ONLY)
    for name in ("output.feedback_page", "pages.overview._entry"):
        monkeypatch.setattr(f"grader.classroom.outputs.{name}", None)
    assert "Graded 2 of 2" in room.grade()
