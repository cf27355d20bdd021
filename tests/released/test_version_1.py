"""What version 1 left on people's disks still works. See version_1/README.md for the files."""

import csv
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from support.commands import run_here

RIGHT = "def total(xs):\n    return sum(xs)\n"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """A copy of version 1's files, with its cache in use."""
    folder = tmp_path / "version_1"
    shutil.copytree(Path(__file__).with_name("version_1"), folder)
    monkeypatch.setenv("GRADE_CACHE", str(folder / "cache"))
    monkeypatch.setenv("GRADE_DATA", str(folder / "data"))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("GRADE_MODEL", raising=False)
    return folder


def grade(*args, cwd):
    return run_here(*args, cwd=cwd).output()


def standings(copy):
    listed = json.loads(grade("list", "--json", cwd=copy))["exercises"]
    return {exercise["name"]: exercise["summary"] for exercise in listed}


def regrade(old):
    return grade("class", "course/exercises/total", "submissions", "--out", "class", cwd=old)


def class_scores(old):
    with (old / "class/grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row["score"] for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    ("returned", "hint"),
    [
        pytest.param("sum(xs) - sum(xs[:1])", "The first number counts too.", id="cases"),
        pytest.param("sum(map(abs, xs))", "Negative numbers count as negative.", id="property"),
        pytest.param("None if not xs else sum(xs)", "An empty list adds up to 0.", id="test fails"),
        pytest.param("sum(xs[1:], xs[0])", "An empty list has no first number.", id="test raises"),
        pytest.param("sum(xs) + 1", None, id="no known mistake"),
    ],
)
def test_a_students_copy_names_the_mistake(old, returned, hint):
    copy = old / "students_copy"
    (copy / "exercises/total/total.py").write_text(f"def total(xs):\n    return {returned}\n")
    report = json.loads(grade("total", "--json", cwd=copy))
    assert report["diagnosis"] == hint
    assert report["hidden_remaining"] == 1


def test_a_students_copy_tells_work_from_what_was_delivered(old):
    copy = old / "students_copy"
    assert standings(copy) == {"total": "not started", "essay": "not started"}
    (copy / "exercises/total/total.py").write_text(RIGHT)
    assert standings(copy) == {"total": "4/4 visible", "essay": "not started"}


@pytest.mark.slow
def test_a_new_release_updates_the_copy_and_keeps_the_work(old):
    source, copy = old / "course/exercises/total", old / "students_copy/exercises/total"
    (copy / "total.py").write_text(RIGHT)
    (source / "README.md").unlink()
    with (source / "cases.yaml").open("a") as cases:
        cases.write("- {name: Zeros, input: {xs: [0, 0]}, expect: 0}\n")

    grade("release", "../students_copy", cwd=old / "course")

    assert (copy / "total.py").read_text() == RIGHT
    assert not (copy / "README.md").exists()
    assert "Zeros" in (copy / "cases.yaml").read_text()
    assert standings(old / "students_copy")["total"] == "5/5 visible"


def test_a_regrade_gives_the_stored_scores(old):
    assert "0 scores changed since the last run." in regrade(old)
    assert class_scores(old) == {"ada": "5", "bob": "4"}


@pytest.mark.slow
def test_a_regrade_reports_changes_against_the_stored_scores(old):
    (old / "submissions/bob.py").write_text(RIGHT)
    assert "1 score changed since the last run:\n  bob: 4 -> 5\n" in regrade(old)
    assert json.loads((old / "class/results/bob.json").read_bytes())["score"] == 5


@pytest.mark.slow
def test_a_regrade_removes_the_pages_of_a_student_who_left(old):
    (old / "submissions/bob.py").unlink()
    regrade(old)
    assert class_scores(old) == {"ada": "5"}
    assert not list(old.glob("class/*/bob.*"))


@pytest.mark.parametrize(("argument", "verdict"), [("sound", "passed"), ("shaky", "failed")])
def test_a_calibrated_model_marks_from_its_cached_replies(old, monkeypatch, argument, verdict):
    monkeypatch.setenv("GRADE_MODEL", "anthropic:tiny")
    monkeypatch.setenv("GRADE_BASE_URL", "http://127.0.0.1:45639")
    # With no key, a reply that isn't found stops the grader before it connects to anything.
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    (old / "course/exercises/essay/essay.md").write_text(f"My argument is {argument}.\n")

    [item] = json.loads(grade("essay", "--json", cwd=old / "course"))["checks"]

    assert (item["verdict"], item["max_score"]) == (verdict, 3)


def test_hints_go_on_from_the_stored_count(old):
    # Version 1's recipe for the file's name, and what it wrote there after one hint.
    folder = str(old.resolve() / "students_copy/exercises/total")
    key = hashlib.blake2b(ascii((folder,)).encode(), digest_size=16).hexdigest()
    (old / f"cache/hints-{key}").write_bytes(b"1")

    shown = grade("hint", "total", cwd=old / "students_copy")

    assert "Hint 2 of 3" in shown
    assert "Hint 3 of 3" not in shown


def test_a_first_grading_empties_the_old_cache_and_keeps_what_was_paid_for(old):
    cache = old / "cache"
    replies = {path.name: path.read_bytes() for path in cache.glob("replies/*")}
    (cache / "hints-abc").write_bytes(b"[0]")
    # An entry as 0.1.0 wrote it, another version's folder, and a user's file of a like name.
    seal = hashlib.blake2b(ascii(("[]",)).encode(), digest_size=16).hexdigest()
    (entry := cache / ("a" * 32)).write_text(f"{seal} []")
    (other := cache / f"results-{'b' * 32}").mkdir()
    (other / entry.name).write_text(f"{seal} []")
    (users := cache / ("c" * 32)).write_text("notes")

    (old / "students_copy/exercises/total/total.py").write_text(RIGHT)
    grade("list", cwd=old / "students_copy")

    assert not entry.exists() and not other.exists() and users.exists()
    assert list(cache.glob("results-*/*"))
    shutil.rmtree(cache)
    assert {path.name: path.read_bytes() for path in old.glob("data/replies/*")} == replies
    assert len(replies) == 2 and (old / "data/hints-abc").read_bytes() == b"[0]"
