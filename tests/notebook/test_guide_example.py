"""The example in docs/write/kinds/notebooks.md, and the template."""

import re
from pathlib import Path

import pytest
from cells import code, markdown, notebook

from grader import grade

PAGE = (Path(__file__).parents[2] / "docs/write/kinds/notebooks.md").read_text("utf-8")


def test_the_example_scores_what_the_page_says(course):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib")
    for name, text in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```", PAGE, re.M | re.S):
        course.write(name, text)
    [cells] = re.findall(r"^```python\n(# %%.*?)^```", PAGE, re.M | re.S)
    parts = [part.partition("\n") for part in cells.split("# %%")[1:]]
    answer = notebook(*((markdown if kind else code)(text) for kind, _, text in parts))
    stub = course.write("exercises/sales/sales.ipynb", notebook("totals = ..."))
    report = grade(stub.parent, course.write("answer.ipynb", answer))
    assert (report.score, report.max_score, report.notes) == (2, 2, [])
    assert report.checks[-1].pending_points == 2
    forms = [exhibit.form for exhibit in report.checks[-1].exhibits]
    assert forms == ["markdown", "text", "png", "markdown"]


def test_a_new_notebook_exercise_is_verified(course, command):
    assert command("new", "marks", "--kind", "notebook")[0] == 0
    assert "process: submission" in (course.root / "exercises/marks/exercise.yaml").read_text()
    status, said = command("verify", "marks")
    assert status == 0 and "Warning" not in said, said
