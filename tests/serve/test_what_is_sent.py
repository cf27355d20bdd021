"""`grade submit` sends what the work needs, so that the server reads it as the student means it."""

import json

import pytest

from grader.classroom.grading.own_work import attachments, read_work
from grader.classroom.records import Student
from grader.course import load_exercise
from grader.student.submit.upload import upload_of
from grader.submission.files import File

MAIN, OLD = "def total(xs): return sum(xs)\n", "def total(xs): return None\n"
ESSAY, PACKAGE, TESTS = "files: [why.md]\n", "files: [shop/]\n", "files: [test_total.py]\n"
CELLS = [("markdown", "# Ada's work"), ("code", "import util\n"), ("code", MAIN)]
NOTEBOOK = json.dumps(
    {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {},
        "cells": [
            {"cell_type": kind, "source": text, "metadata": {}, "outputs": [], "execution_count": 1}
            for kind, text in CELLS
        ],
    }
)


def as_read(course, settings, files, named, has_copy):
    """The files that the server finds, with the code and without the student's diary."""
    course.configure(settings)
    if settings == PACKAGE:
        course.visible("shop/cart.py", "")
    for name, text in (files | {"diary.txt": "Private.", "other.py": OLD}).items():
        course.write(f"home/{name}", text)
    exercise = load_exercise(course.exercise)
    path, copy = course.root / "home" / named, exercise if has_copy else None
    upload = upload_of("total", copy, path, list(exercise.files))
    assert not {"diary.txt", "other.py"} & {*upload.holds}
    student = Student("", files=[File((upload.name,), len(upload.content), lambda: upload.content)])
    _, submission = read_work(exercise, student)
    assert MAIN.encode() in submission.source
    found = {path.rpartition(".zip/")[2]: it for path, it in attachments(exercise, student).items()}
    return {name: content.decode() for name, content in (found | submission.files).items()}


@pytest.mark.parametrize("has_copy", [True, False])
@pytest.mark.parametrize(
    ("settings", "files", "named", "expected"),
    [
        ("", {"total.py": OLD, "v2.py": f"import total\n{MAIN}"}, "v2.py", {}),
        (
            "",
            {"total.py": f"import util\n{MAIN}", "util (1).py": "a = 1"},
            "total.py",
            {"util.py": "a = 1"},
        ),
        ("", {"total.ipynb": NOTEBOOK, "util.py": "a = 1"}, "total.ipynb", {"util.py": "a = 1"}),
        (
            "",
            {"total.py": f"open('data/z.txt')\n{MAIN}", "data/z.txt": "0"},
            "total.py",
            {"data/z.txt": "0"},
        ),
        (ESSAY, {"total.py": MAIN, "why (1).md": "So."}, "total.py", {"why.md": "So."}),
        (
            ESSAY,
            {"total.py": MAIN, "why.md": "Draft.", "final.md": "So."},
            "final.md",
            {"why.md": "So."},
        ),
        (
            ESSAY,
            {"total.py": MAIN, "why.md": "![](fig.png)", "fig.png": "\0"},
            "total.py",
            {"why.md": "![](fig.png)", "fig.png": "\0"},
        ),
        (
            PACKAGE,
            {"total.py": MAIN, "shop/cart.py": "a = 1"},
            "shop/cart.py",
            {"shop/cart.py": "a = 1"},
        ),
        (
            TESTS,
            {"total.py": MAIN, "test_total.py": "old = 1", "test_v2.py": "new = 1"},
            "test_v2.py",
            {"test_total.py": "new = 1"},
        ),
    ],
)
def test_a_file_comes_with_what_it_needs(course, settings, files, named, expected, has_copy):
    assert as_read(course, settings, files, named, has_copy) == expected


def test_a_working_folder_is_read_as_grade_reads_it(course):
    files = {"total.py": MAIN, "total (1).py": OLD, "old/total.py": OLD}
    assert as_read(course, "", files, ".", has_copy=True) == {}
