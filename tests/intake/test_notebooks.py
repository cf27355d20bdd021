import json

import nbformat
import pytest
from nbformat import v3, v4

from grader import UsageError, grade

RIGHT = "def total(xs):\n    return sum(xs)"


def notebook(*cells):
    """The first cell is prose, so code starts at cell 2."""
    cells = [v4.new_markdown_cell("# Not = code"), *map(v4.new_code_cell, cells)]
    return nbformat.writes(v4.new_notebook(cells=cells)).encode()


def test_magics_run_or_are_skipped_and_strings_are_left_alone(course):
    text = 'TEXT = """\n%d\n!x\n"""\n%matplotlib inline'
    code = "%%time\ndef total(xs):\n    return sum(xs) * (TEXT == '\\n%d\\n!x\\n')"
    report = course.grade(notebook("!pip list", text, code), "work.ipynb")
    assert report.passed
    assert report.notes == [
        "`!pip list` at cell 2, line 1 was skipped: only Python is graded.",
        "`%matplotlib inline` at cell 3, line 5 was skipped: only Python is graded.",
    ]


@pytest.mark.parametrize(
    "cells",
    [
        ["%time one = 1", "def total(xs): return sum(xs) * one"],
        ["!pip install \\\n  numpy\n" + RIGHT],
        ["!echo it's (\nfiles = !ls\nsum?\n" + RIGHT],
        ["def total(xs):\n    !ls\n    return (sum(xs)\n      % 1000000)"],
        [RIGHT, "%%bash\ndef total(): pass"],
        [RIGHT, "pip install numpy", "await f()", "x = '\0'", ""],
        ["x = 1", "from __future__ import annotations\ndef total(xs: Later): return sum(xs)"],
        ["  def total(xs):\r\n      return sum(xs)\r\n"],
        ["# coding: latin-1\ndef total(xs): return sum(xs) * len('é')"],
        [RIGHT, "display(total([1]))", "get_ipython().system('ls')"],
    ],
)
def test_what_works_in_jupyter_passes(course, cells):
    assert course.grade(notebook(*cells), "work.ipynb").passed


def test_other_ways_of_saving(course):
    cells = [v3.new_code_cell(RIGHT)]
    old = v3.writes_json(v3.new_notebook(worksheets=[v3.new_worksheet(cells=cells)])).encode()
    for content in (old, b"\xef\xbb\xbf" + notebook(RIGHT).replace(b"\n", b"\r\n")):
        assert course.grade(content, "WORK.IPYNB").passed


def test_errors_name_cell_and_line(course):
    code = "\n%%time\n!ls \\\n -l\ndef total(xs):\n    return 1 / 0"
    report = course.grade(notebook("x = 1", code, "\nif x"), "work.ipynb")
    [frame] = report.checks[0].detail.traceback
    assert (frame.place, frame.code) == ("cell 3, line 6, in total", "return 1 / 0")
    assert "can't read cell 4, line 2, so that cell was skipped. SyntaxError" in report.notes[1]


def test_many_notes_are_counted(course):
    report = course.grade(notebook("!ls\n" * 8 + RIGHT), "work.ipynb")
    assert report.notes[5:] == ["3 more of the notebook's lines or cells were skipped."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RIGHT.encode(), "can't be read as a notebook"),
        (b"", "can't be read as a notebook"),
        (b"[]", "can't be read as a notebook"),
        (json.dumps({"nbformat": 4, "metadata": {}, "cells": [3]}).encode(), "as a notebook"),
        (notebook("#" * (2 << 20)), "more than 1 MB of code"),
        (notebook("!ls\n" * 100 + "#" * 500_000), "too many % and ! lines"),
    ],
    ids=range(6),
)
def test_what_is_refused(course, content, message):
    with pytest.raises(UsageError, match=message):
        course.grade(content, "work.ipynb")


def test_the_notebook_is_graded_until_the_stub_holds_work(course):
    course.visible("helpers.py", "add = sum")
    course.visible("total.ipynb", notebook("import helpers\ndef total(xs): return helpers.add(xs)"))
    report = grade(course.exercise)
    assert (report.file, report.passed) == ("total.ipynb", True)
    course.visible("total.py", "def total(xs): return len(xs)")
    report = grade(course.exercise)
    assert report.file == "total.py"
    assert "To grade total.ipynb instead" in report.notes[0]
    (course.exercise / "total.py").unlink()
    assert grade(course.exercise).passed
